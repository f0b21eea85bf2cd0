"""Square tiles of thresholds between 0 and 1, for ordered dithering."""

from functools import cache

import numpy as np

from vqimage.core.arrays import Array, Floats

BAYER_SIDE = 8
BLUE_NOISE_SIDE = 64
BLUE_NOISE_SIGMA = 1.5


def bayer() -> Floats:
    ranks = np.zeros((1, 1), int)
    while len(ranks) < BAYER_SIDE:
        ranks = np.block([[4 * ranks, 4 * ranks + 2], [4 * ranks + 3, 4 * ranks + 1]])
    return _thresholds(ranks)


@cache
def blue_noise() -> Floats:
    """Each next dot goes into the largest void, as in Ulichney's "void-and-cluster" method (1993)."""
    side = BLUE_NOISE_SIDE
    gaps = np.minimum(np.arange(side), side - np.arange(side))
    # Whole numbers, so that every CPU finds the same voids. The faint noise keeps the dots off a lattice.
    bump = np.tile((np.exp(-(gaps[:, None] ** 2 + gaps**2) / (2 * BLUE_NOISE_SIGMA**2)) * 2**20).astype(int), (2, 2))
    crowding = np.random.default_rng(0).integers(1 << 12, size=(side, side))
    ranks = np.empty((side, side), int)
    for rank in range(side * side):
        y, x = divmod(int(crowding.argmin()), side)
        ranks[y, x], crowding[y, x] = rank, 1 << 40
        crowding += bump[side - y : 2 * side - y, side - x : 2 * side - x]
    return _thresholds(ranks)


def _thresholds(ranks: Array) -> Floats:
    return np.asarray((ranks + 0.5) / ranks.size, np.float32)
