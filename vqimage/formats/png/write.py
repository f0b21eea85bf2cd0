"""Writes indexed PNG and APNG files."""

from collections.abc import Iterable
from itertools import chain, count

import deflate
import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Bytes
from vqimage.formats.base import CodingEffort
from vqimage.formats.picture import Picture
from vqimage.formats.png.arrangements import as_grey, in_another_order
from vqimage.formats.png.chunks import ANIMATION_CONTROL, FRAME_CONTROL, HEADER, Chunk, palette_chunks, png_file
from vqimage.formats.png.deflate_writer import zlib_stream
from vqimage.formats.png.parse import NO_HINTS, hints_from, parse
from vqimage.formats.png.raster import DEPTHS, INDEXED
from vqimage.formats.png.true_color import packed_rows, write_stored

REPLACE, DRAW_OVER = 0, 1
# It is quick to parse again, and saves the most, where tokens cover so many bytes each or are so few.
LONG_MATCHES, FEW_TOKENS = 16, 64_000
# A larger image is parsed at both depths only if a quick trial finds their sizes within this ratio.
BOTH_DEPTHS_PIXELS, CLOSE_DEPTHS = 1 << 18, 1.08


def write_png(subframes: Iterable[Subframe], picture: Picture, effort: CodingEffort) -> bytes:
    """The subframes share one palette. The first is the whole image."""
    rest = iter(subframes)
    first = next(rest)
    palette, (height, width) = first.image.palette, first.image.indices.shape
    least_depth = next(depth for depth in DEPTHS[INDEXED] if len(palette) <= 1 << depth)
    # ffmpeg cannot draw one frame over another at fewer than 8 bits.
    depths = {8} if picture.count > 1 and palette.transparent_entry is not None else {least_depth, 8}
    if len(depths) > 1 and first.image.indices.size > BOTH_DEPTHS_PIXELS and not first.tokens:
        depths = _promising(first.image.indices, depths)
    stream, depth = min(
        ((_stream(first, depth, effort), depth) for depth in sorted(depths)), key=lambda form: len(form[0])
    )
    header = HEADER.pack(width, height, depth, INDEXED, 0, 0, 0)
    chunks = [*picture.tags.color, *picture.tags.resolution, *picture.tags.private, *palette_chunks(palette.colors)]
    if picture.count == 1:
        others = chain(
            in_another_order(first.image) if first.any_order and not first.tokens else (),
            as_grey(first.image, picture.tags.color, len(stream)) if first.any_color_type else (),
        )
        files = (write_stored(stored._replace(color=picture.tags.color), picture, effort) for stored in others)
        return min([png_file(header, [*chunks, (b"IDAT", stream)]), *files], key=len)

    numbers = count()
    frames: list[Chunk] = []
    for subframe in chain([first], rest):
        frames.append((b"fcTL", _frame_control(next(numbers), subframe)))
        if subframe is first:
            frames.append((b"IDAT", stream))
        else:
            frames.append((b"fdAT", next(numbers).to_bytes(4) + _stream(subframe, depth, effort)))
    return png_file(header, [*chunks, (b"acTL", ANIMATION_CONTROL.pack(len(frames) // 2, picture.plays)), *frames])


def _promising(indices: Bytes, depths: set[int]) -> set[int]:
    sizes = {depth: len(deflate.zlib_compress(packed_rows(indices, depth), 1)) for depth in depths}
    return {depth for depth in depths if sizes[depth] <= CLOSE_DEPTHS * min(sizes.values())}


def _frame_control(number: int, subframe: Subframe) -> bytes:
    from fractions import Fraction

    height, width = subframe.image.indices.shape
    seconds = Fraction(subframe.milliseconds / 1000)
    seconds = seconds.limit_denominator(0xFFFF // (int(seconds) + 1) or 1)
    place = (width, height, subframe.left, subframe.top)
    blending = DRAW_OVER if number and subframe.blend else REPLACE
    return FRAME_CONTROL.pack(number, *place, *seconds.as_integer_ratio(), subframe.dispose, blending)


def _stream(subframe: Subframe, depth: int, effort: CodingEffort) -> bytes:
    """Rows without filters, which seldom suit indices."""
    rows = packed_rows(subframe.image.indices, depth)
    lines = np.zeros((len(rows), 1 + rows.shape[1]), np.uint8)
    lines[:, 1:] = rows
    if depth == 8 and subframe.tokens:
        tokens = np.concatenate(subframe.tokens)
        if effort.parse.again or len(tokens) < max(lines.size / LONG_MATCHES, FEW_TOKENS):
            tokens = parse(lines, effort.parse, hints_from(tokens, 0))
    else:
        tokens = parse(lines, effort.parse, subframe.hints if depth == 8 and subframe.hints is not None else NO_HINTS)
    return zlib_stream(tokens, deflate.adler32(lines))
