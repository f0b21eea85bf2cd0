"""Other ways to store the same indexed image, in which PNG's row filters or the lack of a palette may pay."""

from collections.abc import Iterator

import deflate
import numpy as np

from vqimage.color.pixels import is_opaque
from vqimage.core.arrays import Bytes
from vqimage.formats.picture import Stored
from vqimage.formats.png import filter_kernel
from vqimage.formats.png.color_chunks import ColorTags
from vqimage.formats.png.true_color import NONE, PAETH, SUB, TRIAL_LEVEL
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette

LUMA = (3, 6, 1)
# Filters are tried quickly, on about so many pixels in bands of so many rows, and must save this much there.
TRIAL_PIXELS, BAND_ROWS, PROMISING = 1 << 15, 16, 0.96
# A smaller palette costs less than the deeper samples of a grey file do.
LEAST_ENTRIES_FOR_GREY = 17
# With alpha, a pixel takes two bytes, which can only pay if the palette is this much of the file.
GREY_ALPHA_PALETTE_SHARE = 0.12


def in_another_order(image: IndexedImage) -> Iterator[Stored]:
    """Nothing, unless a quick trial finds the picture smooth enough for filters."""
    colors, indices = image.palette.colors, image.indices
    every = -(-indices.size // TRIAL_PIXELS)
    bands = np.arange(len(indices)) // BAND_ROWS
    sample = IndexedImage(indices[bands % every == min(every // 2, bands[-1])], image.palette)

    def size(rows: Bytes, kind: int) -> int:
        lines = filter_kernel.filtered(rows, 1, np.full(len(rows), kind, np.uint8), np.arange(len(rows)))
        return len(deflate.zlib_compress(lines, TRIAL_LEVEL))

    by_lightness = Palette(colors[np.lexsort([colors[:, :3] @ LUMA, colors[:, 3]])])
    rows = sample.on(by_lightness).indices
    if min(size(rows, SUB), size(rows, PAETH)) < PROMISING * size(rows, NONE):
        orders = by_lightness, Palette(colors[_by_adjacency(sample.indices, len(colors))])
        yield Stored.of(image.on(min(orders, key=lambda palette: size(sample.on(palette).indices, PAETH))))


def as_grey(image: IndexedImage, color: ColorTags, indexed_bytes: int) -> Iterator[Stored]:
    colors = image.palette.colors
    may_pay = is_opaque(colors) or colors.size > GREY_ALPHA_PALETTE_SHARE * indexed_bytes
    if len(colors) >= LEAST_ENTRIES_FOR_GREY and may_pay and Stored.of_pixels(colors[None], color).is_grey:
        yield Stored.of_pixels(image.to_array(), color)


def _by_adjacency(indices: Bytes, size: int) -> list[int]:
    """Entries that often touch get near numbers: each next one joins the end of the list that it touches more.

    The idea is that of Zeng, Li and Lei, "An efficient color re-indexing scheme" (2000).
    """
    pairs = [indices[:, 1:].astype(int) * size + indices[:, :-1], indices[1:].astype(int) * size + indices[:-1]]
    touches = np.bincount(np.concatenate(pairs, axis=None), minlength=size * size).reshape(size, size)
    touches = touches + touches.T
    np.fill_diagonal(touches, 0)
    order = [int(touches.sum(axis=1).argmax())]
    pull = touches[order[0]].astype(float)
    while len(order) < size:
        pull[order] = -np.inf
        entry = int(pull.argmax())
        towards_start = touches[entry, order] @ (len(order) - 1 - 2 * np.arange(len(order))) > 0
        order.insert(0 if towards_start else len(order), entry)
        pull += touches[entry]
    return order
