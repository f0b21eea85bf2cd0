"""A device that is sent one colour and shows another, as e-ink and printers do."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.core.arrays import Bytes
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette


class Inks(NamedTuple):
    """The device shows each `measured` colour when it is sent the `device` colour in the same row."""

    measured: Bytes
    device: Bytes

    @classmethod
    def of(cls, measured: Palette, device: Palette) -> "Inks":
        if len(device) != len(measured):
            raise ValueError(f"write_as needs a colour for each of palette's {len(measured)}, but has {len(device)}")
        return cls(measured.colors, np.column_stack([device.colors[:, :3], measured.colors[:, 3]]))

    def written(self, image: IndexedImage) -> IndexedImage:
        """The same indices, into the device's colours."""
        palette, count = image.palette, len(self.measured)
        colors = _translated(palette.colors, self.measured, self.device)
        if np.array_equal(palette.colors[:count], self.measured):  # Even where two inks were measured alike.
            colors[:count] = self.device
        return replace(image, palette=Palette(colors, palette.shares, palette.labels))

    def shown(self, pixels: Bytes) -> Bytes:
        """What the device makes of pixels that were `written`."""
        return _translated(pixels, self.device, self.measured)


def _translated(colors: Bytes, old: Bytes, new: Bytes) -> Bytes:
    """A colour that is not among the `old` stays."""
    order = np.argsort(packed(old), kind="stable")
    rows = order.take(np.searchsorted(packed(old)[order], packed(colors)), mode="clip")
    return unpacked(np.where(packed(old)[rows] == packed(colors), packed(new)[rows], packed(colors)))
