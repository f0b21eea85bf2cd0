"""Writes a still's samples as they are: in full colour, in grey, or as indices that must not be renumbered."""

from collections.abc import Iterator

import deflate
import numpy as np

from vqimage.core.arrays import Array, Bytes, Integers
from vqimage.core.threads import in_parallel
from vqimage.formats.base import CodingEffort
from vqimage.formats.picture import Picture, Stored
from vqimage.formats.png import filter_kernel
from vqimage.formats.png.chunks import HEADER, Chunk, palette_chunks, png_file
from vqimage.formats.png.deflate_writer import zlib_stream
from vqimage.formats.png.parse import parse
from vqimage.formats.png.raster import DEPTHS, GREY, GREY_ALPHA, INDEXED, RGB, RGBA

COLOR_TYPES = {1: GREY, 2: GREY_ALPHA, 3: RGB, 4: RGBA}
NONE, SUB, UP, AVERAGE, PAETH = range(5)
TRIAL_LEVEL = 6
# Filters are tried on about so many bytes of a large image, in bands of so many rows.
TRIAL_BYTES, BAND_ROWS = 1 << 22, 32
# With one sample a pixel the best filter is soon plain, and the effort sets the bytes to try.
SINGLE_TRIAL_FACTOR = 2
# Rows without a filter gain this much more from a slower level than others do.
UNFILTERED_GAIN = 0.95
# Filters whose trial is within this ratio of the best get a full try too, as far as the effort allows.
CLOSE_TRIAL, CLOSE_SINGLE_TRIAL = 1.06, 1.01
# An exact file has only its coding to gain by, so so many times more bytes get the slowest level.
EXACT_DEFLATE_FACTOR = 128


def write_stored(stored: Stored, picture: Picture, effort: CodingEffort) -> bytes:
    """A program reads the same numbers from the file. `picture` gives the metadata."""
    height, width, channels = stored.samples.shape
    body: list[Chunk] = [(b"tRNS", stored.key)] if stored.key else []
    color_type, depths = COLOR_TYPES[channels], [stored.depth]
    if (colors := stored.palette) is not None:
        body = palette_chunks(colors)
        color_type, depths = INDEXED, [depth for depth in DEPTHS[INDEXED] if len(colors) <= 1 << depth]

    depth, stream = _smallest_stream(stored, depths, effort)
    header = HEADER.pack(width, height, depth, color_type, 0, 0, 0)
    tags = [*stored.color, *picture.tags.resolution, *picture.tags.private]
    return png_file(header, [*tags, *body, (b"IDAT", stream)])


def write_true_color_png(picture: Picture) -> bytes:
    """A still with all its colours, quickly."""
    return write_stored(Stored.of_pixels(picture.pixels, picture.tags.color), picture, CodingEffort())


def _smallest_stream(stored: Stored, depths: list[int], effort: CodingEffort) -> tuple[int, bytes]:
    """The bits a sample, and the pixel data."""
    rows = {depth: packed_rows(stored.samples, depth) for depth in depths}
    steps = {depth: max(stored.samples.shape[2] * depth // 8, 1) for depth in depths}
    forms = [(depth, filters) for depth in depths for filters in _filter_choices(rows[depth], steps[depth])]
    height, row_bytes = rows[depths[0]].shape
    every = -(
        -height
        * row_bytes
        // (TRIAL_BYTES if stored.samples.shape[2] > 1 else effort.deflate_bytes * SINGLE_TRIAL_FACTOR)
    )
    tried = np.flatnonzero(np.arange(height) // BAND_ROWS % every == every // 2 % -(-height // BAND_ROWS))

    def stream(form: tuple[int, Bytes], numbers: Integers, level: int) -> bytes:
        depth, filters = form
        return bytes(deflate.zlib_compress(filter_kernel.filtered(rows[depth], steps[depth], filters, numbers), level))

    def trial_size(form: tuple[int, Bytes]) -> int:
        return int(len(stream(form, tried, TRIAL_LEVEL)) * (1 if form[1].any() else UNFILTERED_GAIN))

    sizes = in_parallel(trial_size, forms)
    # The slowest level takes time for each byte that it writes, and little for a long match.
    work = height * row_bytes // 8 + 2 * min(sizes) * height // len(tried)
    budget = effort.deflate_bytes * EXACT_DEFLATE_FACTOR // 8
    ratio = CLOSE_TRIAL if stored.samples.shape[2] > 1 else CLOSE_SINGLE_TRIAL
    close = [forms[place] for place in np.argsort(sizes, kind="stable") if sizes[place] <= ratio * min(sizes)]
    finalists, level = close[: max(budget // 2 // work, 1)], effort.deflate_level(work * 4 // EXACT_DEFLATE_FACTOR)

    def whole(form: tuple[int, Bytes]) -> tuple[int, bytes]:
        depth, filters = form
        if stored.samples.shape[2] > 1:
            return depth, stream(form, np.arange(height), level)
        # With one sample a pixel, runs of pixels are runs of bytes, which our own parse is made for.
        lines = filter_kernel.filtered(rows[depth], steps[depth], filters, np.arange(height))
        return depth, zlib_stream(
            parse(lines, effort.parse._replace(passes=effort.parse.passes + 1)), deflate.adler32(lines)
        )

    streams = in_parallel(whole, finalists)
    return min(streams, key=lambda found: len(found[1]))


def _filter_choices(rows: Bytes, step: int) -> Iterator[Bytes]:
    """Distinct ways to give each row a filter: one for all, or each row's best by a measure."""
    uniform = [np.full(len(rows), kind, np.uint8) for kind in (NONE, SUB, UP, PAETH)]
    adaptive = filter_kernel.row_costs(rows, step).argmin(axis=2).astype(np.uint8)
    yield from {filters.tobytes(): filters for filters in (*uniform, *adaptive)}.values()


def packed_rows(samples: Array, depth: int) -> Bytes:
    values = samples.reshape(len(samples), -1)
    if depth >= 8:
        return np.ascontiguousarray(values, ">u2" if depth == 16 else np.uint8).view(np.uint8)
    per_byte = 8 // depth
    rows = np.zeros((len(values), -(-values.shape[1] // per_byte)), np.uint8)
    for part in range(per_byte):
        column = values[:, part::per_byte]
        rows[:, : column.shape[1]] |= column << (8 - depth - depth * part)
    return rows
