"""Writes indexed PNG and APNG files."""

from collections.abc import Iterable
from itertools import chain, count

import deflate
import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Bytes
from vqimage.formats.base import CodingEffort
from vqimage.formats.picture import Picture, Tags
from vqimage.formats.png.chunks import ANIMATION_CONTROL, FRAME_CONTROL, HEADER, SIGNATURE, Chunk, write_chunk
from vqimage.formats.png.deflate_writer import zlib_stream
from vqimage.formats.png.raster import INDEXED

# Below this, libdeflate may find a shorter parse than the search did.
GRAPHIC_BITS_A_PIXEL = 0.8
# Up to this size, every depth and filter gets a full try.
TRY_EVERY_FORM_PIXELS = 1 << 14
NO_FILTER, UP_FILTER = 0, 2
REPLACE, DRAW_OVER = 0, 1
TRIAL_LEVEL = 4


def write_png(subframes: Iterable[Subframe], picture: Picture, effort: CodingEffort) -> bytes:
    """The subframes share one palette. The first is the whole image."""
    rest = iter(subframes)
    first = next(rest)
    colors = first.image.palette.colors
    height, width = first.image.indices.shape
    least_depth = next(depth for depth in (1, 2, 4, 8) if len(colors) <= 1 << depth)
    # ffmpeg cannot draw one frame over another at fewer than 8 bits.
    blends = picture.count > 1 and first.image.palette.transparent_entry is not None
    depth, stream = _smallest_stream(first, {8} if blends else {least_depth, 8}, effort)

    chunks: list[Chunk] = [(b"PLTE", colors[:, :3].tobytes())]
    if alpha := colors[:, 3].tobytes().rstrip(b"\xff"):
        chunks.append((b"tRNS", alpha))
    if picture.count == 1:
        return _file(HEADER.pack(width, height, depth, INDEXED, 0, 0, 0), picture.tags, [*chunks, (b"IDAT", stream)])

    numbers = count()
    frames: list[Chunk] = []
    for subframe in chain([first], rest):
        frames.append((b"fcTL", _frame_control(next(numbers), subframe)))
        if subframe is first:
            frames.append((b"IDAT", stream))
        else:
            frames.append((b"fdAT", next(numbers).to_bytes(4) + _smallest_stream(subframe, {depth}, effort)[1]))
    chunks += [(b"acTL", ANIMATION_CONTROL.pack(len(frames) // 2, picture.plays)), *frames]
    return _file(HEADER.pack(width, height, depth, INDEXED, 0, 0, 0), picture.tags, chunks)


def _file(header: bytes, tags: Tags, body: list[Chunk]) -> bytes:
    chunks = [(b"IHDR", header), *tags.color, *tags.resolution, *tags.private, *body, (b"IEND", b"")]
    return b"".join([SIGNATURE, *(write_chunk(*chunk) for chunk in chunks)])


def _frame_control(number: int, subframe: Subframe) -> bytes:
    from fractions import Fraction

    height, width = subframe.image.indices.shape
    seconds = Fraction(subframe.milliseconds / 1000)
    seconds = seconds.limit_denominator(0xFFFF // (int(seconds) + 1) or 1)
    place = (width, height, subframe.left, subframe.top)
    blending = DRAW_OVER if number and subframe.blend else REPLACE
    return FRAME_CONTROL.pack(number, *place, *seconds.as_integer_ratio(), subframe.dispose, blending)


def _smallest_stream(subframe: Subframe, depths: set[int], effort: CodingEffort) -> tuple[int, bytes]:
    """The bits a pixel, and the pixel data."""
    indices = subframe.image.indices
    streams = []
    if subframe.tokens and 8 in depths:
        spelled = zlib_stream(subframe.tokens, deflate.adler32(_lines(indices, 8, NO_FILTER)))
        # libdeflate does better only on graphics, whose long copies run across rows.
        if depths == {8} and 8 * len(spelled) > GRAPHIC_BITS_A_PIXEL * indices.size:
            return 8, spelled
        streams.append((8, spelled))
    filters = (NO_FILTER,) if subframe.tokens else (NO_FILTER, UP_FILTER)
    forms = [(depth, _lines(indices, depth, kind)) for depth in sorted(depths) for kind in filters]
    if len(forms) > 1 and indices.size > TRY_EVERY_FORM_PIXELS:
        forms = [min(forms, key=lambda form: len(deflate.zlib_compress(form[1], TRIAL_LEVEL)))]
    streams += [
        (depth, bytes(deflate.zlib_compress(lines, effort.deflate_level(lines.size)))) for depth, lines in forms
    ]
    return min(streams, key=lambda stream: len(stream[1]))


def _lines(values: Bytes, depth: int, kind: int) -> Bytes:
    """Rows of `depth` bits a value, each behind the number of its filter."""
    per_byte = 8 // depth
    lines = np.zeros((len(values), 1 + -(-values.shape[1] // per_byte)), np.uint8)
    lines[:, 1:] = values[:, ::per_byte] << (8 - depth) if depth < 8 else values
    for part in range(1, per_byte):
        column = values[:, part::per_byte]
        lines[:, 1 : 1 + column.shape[1]] |= column << (8 - depth - depth * part)
    if kind == UP_FILTER:
        lines[1:] = lines[1:] - lines[:-1]
        lines[:, 0] = kind
    return lines
