"""A small histogram that leads k-means to the same squared error in sRGB as all the pixels would.

Colours are pooled in the nodes of a tree over the colour cube, and the nodes of most error are split. So cells are
fine where pixels crowd, and far fewer are needed than of an even grid.
"""

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, is_opaque, packed
from vqimage.core.arrays import Bytes, Floats, Integers
from vqimage.palette.histogram import Histogram
from vqimage.palette.pooling_kernel import node_errors, running_moments, z_keys


def pooled_histogram(pixels: Bytes, samples: int, cells: int) -> Histogram:
    """About `cells` mean colours, or all that there are. An image with alpha is not pooled."""
    if not is_opaque(pixels):
        return Histogram.of(pixels, samples)
    keys, counts = _sorted_keys(pixels, samples)
    sums = running_moments(keys, counts)
    errors = node_errors(keys, sums)
    least = np.partition(errors, -cells)[-cells] if len(errors) > cells else -np.inf
    totals = np.diff(sums[np.flatnonzero(np.r_[True, errors >= least, True])], axis=0)
    # A cell is a box, so its rounded mean lies inside it, and no two are equal.
    red, green, blue = (totals.T[1:4] / totals.T[0]).round().astype(np.uint32)
    return Histogram.counted(LEAST_OPAQUE | red | green << 8 | blue << 16, totals[:, 0])


def _sorted_keys(pixels: Bytes, samples: int) -> tuple[Integers, Floats]:
    """The distinct keys, and their counts."""
    if pixels.shape[0] * pixels.shape[1] > 2 * samples:
        histogram = Histogram.of(pixels, samples)
        keys = z_keys(histogram.colors)
        order = np.argsort(keys)
        return keys[order], histogram.counts[order].astype(float)
    keys = z_keys(packed(pixels).ravel())
    keys.sort()
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
    return keys[starts[:-1]], np.diff(starts).astype(float)
