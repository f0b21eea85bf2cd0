"""Decodes the pixels of every kind of PNG, with libdeflate doing the inflating.

Pillow takes twice as long, drops the low byte that a 16-bit tRNS key is matched on, and misreads keys of 2 and 4 bits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import deflate
import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.color.raster import eight_bits, to_rgba
from vqimage.core.arrays import Array, Bytes
from vqimage.core.errors import FileError
from vqimage.formats.picture import Stored
from vqimage.formats.png.filter_kernel import unfilter
from vqimage.palette.palette import MOST_COLORS

GREY, RGB, INDEXED, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, INDEXED: 1, GREY_ALPHA: 2, RGBA: 4}
DEPTHS = {GREY: (1, 2, 4, 8, 16), RGB: (8, 16), INDEXED: (1, 2, 4, 8), GREY_ALPHA: (8, 16), RGBA: (8, 16)}
# The first row, the first column and the steps of each Adam7 pass.
PASSES = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
# Some encoders leave bytes after the last row, and decoders let them pass.
SPARE_BYTES = 1 << 16


class Layout(NamedTuple):
    """How a file stores its pixels."""

    depth: int
    color_type: int
    interlaced: bool
    palette: bytes
    transparency: bytes
    curve: Bytes | None = None
    """The 8-bit value for each 16-bit colour value, where plain scaling won't do."""

    def pixels(self, samples: Array) -> Bytes:
        if self.color_type == INDEXED:
            return unpacked(packed(self.colors(MOST_COLORS))[samples[..., 0]])
        colors = 3 if self.color_type & RGB else 1
        values = eight_bits(samples, self.depth)
        if self.curve is not None:
            values[..., :colors] = self.curve[samples[..., :colors]]
        pixels = to_rgba(values)
        if key := self._key():
            pixels[(samples == np.frombuffer(key, ">u2")).all(axis=2), 3] = 0
        return pixels

    def stored(self, samples: Array) -> Stored:
        palette = self.colors(int(samples.max()) + 1)[: 1 << self.depth] if self.color_type == INDEXED else None
        return Stored(samples, self.depth, palette, self._key())

    def samples(self, stream: Sequence[memoryview], width: int, height: int) -> Array:
        """(H, W, channels), as the file has them."""
        channels = CHANNELS[self.color_type]
        passes = [
            (np.s_[top::down, left::across], len(range(top, height, down)), len(range(left, width, across)))
            for top, left, down, across in (PASSES if self.interlaced else [(0, 0, 1, 1)])
            if top < height and left < width
        ]
        sizes = [rows * (1 + (columns * channels * self.depth + 7) // 8) for _, rows, columns in passes]
        try:
            inflated = np.frombuffer(deflate.zlib_decompress(b"".join(stream), sum(sizes) + SPARE_BYTES), np.uint8)
        except (deflate.DeflateError, ValueError) as error:
            raise FileError("the PNG file is damaged: its pixel data does not inflate") from error
        if len(inflated) < sum(sizes):
            raise FileError("the PNG file is cut off: its pixel data ends early")

        parts = []
        for (_, rows, columns), part in zip(passes, np.split(inflated, np.cumsum(sizes)), strict=False):
            lines: Bytes = part.reshape(rows, -1)
            unfilter(lines, max(1, channels * self.depth // 8))
            parts.append(self._unpack(lines[:, 1:])[:, : columns * channels].reshape(rows, columns, channels))
        if len(parts) == 1:
            return parts[0]
        samples: Array = np.empty((height, width, channels), parts[0].dtype)
        for (where, _, _), values in zip(passes, parts, strict=True):
            samples[where] = values
        return samples

    def _unpack(self, lines: Bytes) -> Array:
        if self.depth >= 8:
            return lines.view(">u2") if self.depth == 16 else lines
        shifts = np.arange(8 - self.depth, -1, -self.depth, dtype=np.uint8)
        return (lines[..., None] >> shifts & ((1 << self.depth) - 1)).reshape(len(lines), -1)

    def _key(self) -> bytes:
        """The samples that stand for a transparent pixel."""
        if self.color_type not in (GREY, RGB) or len(self.transparency) != 2 * CHANNELS[self.color_type]:
            return b""
        return bytes((np.frombuffer(self.transparency, ">u2") & ((1 << self.depth) - 1)).astype(">u2").data)

    def colors(self, least: int = 0) -> Bytes:
        """The palette as RGBA, filled up to `least` entries with opaque black, which an index past its end means."""
        count = min(len(self.palette) // 3, MOST_COLORS)
        colors = np.zeros((max(count, least), 4), np.uint8)
        colors[:count, :3] = np.frombuffer(self.palette, np.uint8, 3 * count).reshape(-1, 3)
        colors[:, 3] = np.frombuffer(self.transparency[:count].ljust(len(colors), b"\xff"), np.uint8)
        return colors
