"""Writes GIF files, as the GIF89a specification lays them out."""

import struct
from collections.abc import Iterable

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Integers
from vqimage.formats.base import CodingEffort
from vqimage.formats.bits_kernel import BitWriter
from vqimage.formats.picture import Picture
from vqimage.palette.palette import Palette

HAS_TABLE, EIGHT_BITS_A_PRIMARY = 0x80, 0x70
LEAVE, CLEAR = 1, 2
# Browsers slow a frame of fewer hundredths of a second down to ten.
BRIEFEST = 2


def write_gif(subframes: Iterable[Subframe], picture: Picture, effort: CodingEffort) -> bytes:
    """The subframes are those of `picture`'s frames, with their LZW codes. The first is the whole image."""
    parts: list[bytes] = []
    due = shown = 0.0
    for subframe in subframes:
        palette, (height, width) = subframe.image.palette, subframe.image.indices.shape
        table = _table(palette)
        transparent = np.flatnonzero(palette.colors[:, 3] == 0)[:1].tolist()
        size_field = HAS_TABLE | palette.index_bits - 1
        if not parts:
            shared = table
            parts += [
                b"GIF89a",
                struct.pack("<HHBBB", width, height, size_field | EIGHT_BITS_A_PRIMARY, sum(transparent), 0),
                table,
            ]
            if picture.count > 1 and picture.plays != 1:
                parts.append(
                    b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<HB", min(max(picture.plays - 1, 0), 0xFFFF), 0)
                )

        # Rounding the running time, and not each frame's, keeps the speed true.
        due += subframe.milliseconds / 10
        delay = min(max(round(due - shown), BRIEFEST), 0xFFFF) if picture.count > 1 else 0
        shown = min(shown + delay, due + 1)
        if delay or transparent:
            flags = (CLEAR if subframe.dispose else LEAVE) << 2 | len(transparent)
            parts.append(b"!\xf9\x04" + struct.pack("<BHBB", flags, delay, sum(transparent), 0))
        place = struct.pack("<HHHH", subframe.left, subframe.top, width, height)
        parts += [b",", place, b"\0" if table == shared else bytes([size_field]) + table]
        parts.append(_pixel_data(subframe.tokens or [], max(palette.index_bits, 2)))
    return b"".join([*parts, b";"])


def _table(palette: Palette) -> bytes:
    return palette.colors[:, :3].tobytes().ljust(3 << palette.index_bits, b"\0")


def _pixel_data(tokens: list[Integers], index_bits: int) -> bytes:
    """Each strip ends in a clear code. One more must come first, and the last becomes the end code."""
    codes = np.concatenate([np.array([[1 << index_bits, index_bits + 1]], np.uint32), *tokens])
    codes[-1, 0] += 1
    writer = BitWriter(12 * len(codes))
    writer.add(codes)
    data = writer.finish()
    blocks = (data[start : start + 255] for start in range(0, len(data), 255))
    return b"".join([bytes([index_bits]), *(bytes([len(block)]) + block for block in blocks), b"\0"])
