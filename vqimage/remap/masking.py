"""Activity masking: how well the texture around a pixel hides an error there."""

import numpy as np

from vqimage.color.pixels import packed
from vqimage.core.arrays import Bytes, Floats
from vqimage.remap.masking_kernel import block_moments, block_roughness

# Texture of this variance halves a pixel's smoothness.
MASKING_VARIANCE = 32.0
# Second differences of this size halve its evenness.
MASKING_ROUGHNESS = 3.0
# A strip that is textured all over would lose the most, so below this mean smoothness its errors count for more.
BUSY_SMOOTHNESS, BUSY_POWER, LEAST_MASKING = 0.27, 0.41, 0.4
# Grain catches the eye in the smoothest part of a picture, however smooth that is: its share, and the weight there.
SMOOTHEST_SHARE, GRAIN_WEIGHT = 0.23, 2.9


def smoothness(pixels: Bytes) -> Floats:
    """For each square of 4x4 pixels: 1 if the 12x12 around it are even, and towards 0 the more they vary."""
    moments = np.pad(block_moments(packed(pixels)), ((0, 0), (1, 1), (1, 1)))
    moments = moments[:, :-2] + moments[:, 1:-1] + moments[:, 2:]
    counts, sums, squares = moments[..., :-2] + moments[..., 1:-1] + moments[..., 2:]
    variances = np.maximum(squares / counts - (sums / counts) ** 2, 0)
    result: Floats = 1 / (1 + variances / MASKING_VARIANCE)
    return result


def evenness(pixels: Bytes) -> Floats:
    """Like `smoothness`, but a gradient counts as smooth however steep it is, and so do the squares beside an edge."""
    roughness = block_roughness(packed(pixels))
    around = np.pad(roughness, 1, "edge")
    around = around[:-2] + around[1:-1] + around[2:]
    around = (around[:, :-2] + around[:, 1:-1] + around[:, 2:]) / 9
    result: Floats = 1 / (1 + np.square(np.minimum(around, 2 * roughness) / MASKING_ROUGHNESS))
    return result


def error_weights(smooth: Floats) -> Floats:
    """For each square: the weights of the diffused error, of streaks and of grain. Roots are the same on every CPU."""
    root = np.sqrt(np.sqrt(smooth))
    busy = _without_flat(smooth)
    rank = int(busy.size * (1 - SMOOTHEST_SHARE))
    among_smoothest = np.square(np.square(np.minimum(smooth / np.partition(busy, rank)[rank], 1)))
    return np.dstack([root, smooth, GRAIN_WEIGHT * among_smoothest * smooth / root])


def strip_masking(smooth: Floats) -> float:
    """How much of a strip's error is hidden, up to 1."""
    # Rounded, because how NumPy sums depends on the CPU.
    share = min(round(float(_without_flat(smooth).mean(dtype=float)), 3) / BUSY_SMOOTHNESS, 1)
    return float(max(share, LEAST_MASKING) ** BUSY_POWER)


def _without_flat(smooth: Floats) -> Floats:
    """So that flat padding buys no error."""
    busy: Floats = smooth[smooth < 1]
    return busy if busy.size else smooth.ravel()
