"""Writes GIF files, as the GIF89a specification lays them out."""

import struct
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import LEAST_VISIBLE, packed, unpacked
from vqimage.core.arrays import Integers
from vqimage.formats.base import CodingEffort
from vqimage.formats.gif.dictionary_kernel import pack
from vqimage.formats.picture import Picture
from vqimage.palette.palette import MOST_COLORS, Palette

HAS_TABLE, EIGHT_BITS_A_PRIMARY = 0x80, 0x70
LEAVE, CLEAR = 1, 2
# Browsers slow a frame of fewer hundredths of a second down to ten.
BRIEFEST = 2
LEAST_INDEX_BITS = 2
LONGEST_BLOCK = 255


class _Coded(NamedTuple):
    """A subframe without its indices, so that waiting for the global table takes no more memory than the file."""

    place: tuple[int, int, int, int]
    milliseconds: float
    dispose: bool
    palette: Palette
    codes: Integers
    used: list[int]
    """The entries that it draws with, and its transparent one."""

    @classmethod
    def of(cls, subframe: Subframe) -> "_Coded":
        palette, (height, width) = subframe.image.palette, subframe.image.indices.shape
        codes = np.concatenate(subframe.tokens or [])
        occurs = np.bincount(codes, minlength=len(palette))[: len(palette)] > 0
        if palette.transparent_entry is not None:
            occurs[palette.transparent_entry] = True  # Without one, Pillow would not clear a frame.
        place = subframe.left, subframe.top, width, height
        return cls(place, subframe.milliseconds, subframe.dispose, palette, codes, np.flatnonzero(occurs).tolist())

    @property
    def colors(self) -> list[int]:
        return _colors(self.palette, self.used)


def write_gif(subframes: Iterable[Subframe], picture: Picture, effort: CodingEffort) -> bytes:
    """The subframes come with their LZW codes. The first is the whole image."""
    frames = [_Coded.of(subframe) for subframe in subframes]
    first = frames[0].palette.colors
    # A palette that frames share stays whole and in its order, since it may have been given.
    shares_palette = len(frames) == 1 or np.array_equal(first, frames[1].palette.colors)
    table = packed(first).tolist() if shares_palette else _most_used(frames)
    background = next((index for index, color in enumerate(table) if color < LEAST_VISIBLE), 0)
    flags = HAS_TABLE | EIGHT_BITS_A_PRIMARY | _bits(len(table)) - 1
    parts = [b"GIF89a", struct.pack("<HHBBB", *frames[0].place[2:], flags, background, 0), _table_bytes(table)]
    if picture.count > 1 and picture.plays != 1:
        repeats = min(max(picture.plays - 1, 0), 0xFFFF)
        parts.append(b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<HB", repeats, 0))

    index_of = {color * (color >= LEAST_VISIBLE): index for index, color in enumerate(table)}
    due = shown = 0.0
    for frame in frames:
        # Rounding the running time, and not each frame's, keeps the speed true.
        due += frame.milliseconds / 10
        delay = min(max(round(due - shown), BRIEFEST), 0xFFFF) if picture.count > 1 else 0
        shown = min(shown + delay, due + 1)
        if shares_palette and np.array_equal(frame.palette.colors, first):
            forms = [_image(frame, delay, frame.used, None)]
        else:
            forms = [_image(frame, delay, list(range(len(frame.used))), frame.colors)]
            if all(color in index_of for color in frame.colors):
                forms.append(_image(frame, delay, [index_of[color] for color in frame.colors], None))
        parts.append(min(filter(None, forms), key=len))
    return b"".join([*parts, b";"])


def _most_used(frames: list[_Coded]) -> list[int]:
    """A global table that spares frames their own. The smaller a frame's indices, the shorter its codes."""
    votes: Counter[int] = Counter()
    for frame in frames:
        votes.update(dict.fromkeys(frame.colors, MOST_COLORS // len(frame.used)))
    ranked = [color for color, _ in votes.most_common()]
    if len(ranked) <= MOST_COLORS:
        return ranked
    # A frame gains only if all its colours are there, so frames are admitted whole, those with common colours first.
    rank = {color: place for place, color in enumerate(ranked)}
    admitted: set[int] = set()
    for colors in sorted((frame.colors for frame in frames), key=lambda colors: max(map(rank.__getitem__, colors))):
        if len(admitted.union(colors)) <= MOST_COLORS:
            admitted.update(colors)
    return [color for color in ranked if color in admitted]


def _image(frame: _Coded, delay: int, indices: list[int], local_table: list[int] | None) -> bytes | None:
    """A frame whose used entries have these indices. None if its codes do not fit beside them."""
    moved = np.zeros(MOST_COLORS, np.uint8)
    moved[frame.used] = indices
    index_bits = max(_bits(max(indices) + 1), LEAST_INDEX_BITS)
    if (data := pack(frame.codes, frame.codes[-1], moved, index_bits)) is None:
        return None
    parts = []
    transparent = frame.palette.transparent_entry
    if delay or transparent is not None:
        flags = (CLEAR if frame.dispose else LEAVE) << 2 | (transparent is not None)
        parts.append(b"!\xf9\x04" + struct.pack("<BHBB", flags, delay, moved[transparent or 0], 0))
    parts += [b",", struct.pack("<HHHH", *frame.place)]
    parts += [bytes([HAS_TABLE | _bits(len(local_table)) - 1]), _table_bytes(local_table)] if local_table else [b"\0"]
    blocks = (data[start : start + LONGEST_BLOCK] for start in range(0, len(data), LONGEST_BLOCK))
    return b"".join([*parts, bytes([index_bits]), *(bytes([len(block)]) + block for block in blocks), b"\0"])


def _colors(palette: Palette, entries: list[int]) -> list[int]:
    """Packed, and 0 for a transparent one."""
    colors = packed(palette.colors)[entries]
    return list((colors * (colors >= LEAST_VISIBLE)).tolist())


def _bits(entries: int) -> int:
    return max((entries - 1).bit_length(), 1)


def _table_bytes(colors: list[int]) -> bytes:
    return unpacked(np.array(colors))[:, :3].tobytes().ljust(3 << _bits(len(colors)), b"\0")
