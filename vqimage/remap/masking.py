"""Activity masking: how well the texture around a pixel hides an error there."""

import numpy as np

from vqimage.color.pixels import packed
from vqimage.core.arrays import Bytes, Floats
from vqimage.remap.masking_kernel import block_moments

# Texture of this variance halves a pixel's smoothness.
MASKING_VARIANCE = 32.0
# A strip that is textured all over would lose the most, so below this mean smoothness its errors count for more.
BUSY_SMOOTHNESS, BUSY_POWER, LEAST_MASKING = 0.25, 0.35, 0.4


def smoothness(pixels: Bytes) -> Floats:
    """For each square of 4x4 pixels: 1 if the 12x12 around it are even, and towards 0 the more they vary."""
    moments = np.pad(block_moments(packed(pixels)), ((0, 0), (1, 1), (1, 1)))
    moments = moments[:, :-2] + moments[:, 1:-1] + moments[:, 2:]
    counts, sums, squares = moments[..., :-2] + moments[..., 1:-1] + moments[..., 2:]
    variances = np.maximum(squares / counts - (sums / counts) ** 2, 0)
    result: Floats = 1 / (1 + variances / MASKING_VARIANCE)
    return result


def strip_masking(smooth: Floats) -> float:
    """How much of a strip's error is hidden, up to 1."""
    # Rounded, because how NumPy sums depends on the CPU.
    share = min(round(float(smooth.mean(dtype=float)), 3) / BUSY_SMOOTHNESS, 1)
    return float(max(share, LEAST_MASKING) ** BUSY_POWER)
