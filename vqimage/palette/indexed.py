"""An image as a palette and one index for each pixel."""

from __future__ import annotations

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.core.arrays import Bytes
from vqimage.palette.palette import Palette

if TYPE_CHECKING:
    from PIL.Image import Image

# What each format needs so that Pillow changes nothing.
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"compress_level": 9},
    "gif": {"optimize": False, "interlace": False},
    "webp": {"lossless": True, "exact": True},
    "bmp": {},
    "tiff": {},
}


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

    def save(self, path: str | os.PathLike[str] | BinaryIO, format: str | None = None) -> None:
        """Write these very indices through Pillow. The `format` follows a path's suffix, and is otherwise PNG."""
        suffix = Path(path).suffix[1:] if isinstance(path, str | os.PathLike) else ""
        image, format = self.to_pil(), (format or suffix or "png").lower()
        if format not in SAVE_OPTIONS:
            raise ValueError(f"format must be one of {', '.join(SAVE_OPTIONS)}, not {format!r}")
        see_through = int((self.palette.colors[:, 3] < 255).sum())
        if format not in ("png", "webp") and (self.palette.has_soft_alpha or see_through > (format == "gif")):
            raise ValueError(f"a {format.upper()} file cannot hold this palette's transparency")
        if see_through == 1 and not self.palette.has_soft_alpha:
            image.info["transparency"] = self.palette.transparent_entry
        image.save(path, format, **SAVE_OPTIONS[format], **({"icc_profile": self.profile} if self.profile else {}))

    def on(self, palette: Palette) -> IndexedImage:
        """The same picture on a palette that has all its colours, or a transparent entry for those that nobody sees."""
        entries = {color: entry for entry, color in reversed(list(enumerate(packed(palette.colors).tolist())))}
        unseen = palette.transparent_entry or 0
        table = bytes([entries.get(color, unseen) for color in packed(self.palette.colors).tolist()])
        indices = np.frombuffer(bytearray(self.indices.tobytes()).translate(table.ljust(256)), np.uint8)
        return IndexedImage(indices.reshape(self.indices.shape), palette, self.profile)

    def __repr__(self) -> str:
        (height, width), count = self.indices.shape, len(self.palette)
        return f"<IndexedImage {width}x{height}, {count} colour{'s' * (count != 1)}>"

    def _repr_png_(self) -> bytes:
        """The picture, for notebooks."""
        file = io.BytesIO()
        self.to_pil().save(file, "PNG", compress_level=1)
        return file.getvalue()
