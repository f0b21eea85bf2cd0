"""An image as a palette and one index for each pixel."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.core.arrays import Bytes
from vqimage.palette.palette import Palette

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, eq=False)
class IndexedImage:
    """`indices` is (H, W) uint8, into `palette`. `profile` is an ICC profile, if the colours are not sRGB."""

    indices: Bytes
    palette: Palette
    profile: bytes | None = None

    def to_array(self) -> Bytes:
        """The pixels, as (H, W, 4) uint8 RGBA."""
        return unpacked(packed(self.palette.colors)[self.indices])

    def to_pil(self) -> Image:
        """A Pillow image of mode "P"."""
        from PIL.Image import fromarray

        image = fromarray(self.indices)
        image.putpalette(self.palette.colors[:, :3].tobytes())
        if (alpha := self.palette.colors[:, 3]).min() < 255:
            image.info["transparency"] = alpha.tobytes()
        if self.profile:
            image.info["icc_profile"] = self.profile
        return image

    def on(self, palette: Palette) -> IndexedImage:
        """The same picture on a palette that has all its colours, or a transparent entry for those that nobody sees."""
        entries = {color: entry for entry, color in reversed(list(enumerate(packed(palette.colors).tolist())))}
        table = bytes(
            entries.get(color, palette.transparent_entry) or 0 for color in packed(self.palette.colors).tolist()
        )
        indices = np.frombuffer(bytearray(self.indices.tobytes()).translate(table.ljust(256)), np.uint8)
        return IndexedImage(indices.reshape(self.indices.shape), palette, self.profile)

    def __repr__(self) -> str:
        return f"<IndexedImage {self.indices.shape[1]}x{self.indices.shape[0]}, {len(self.palette)} colours>"

    def _repr_png_(self) -> bytes:
        """The picture, for notebooks."""
        file = io.BytesIO()
        self.to_pil().save(file, "PNG", compress_level=1)
        return file.getvalue()
