"""Plain measures of how far a result is from its original."""

from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import is_opaque
from vqimage.color.space import LINEAR_LIGHT
from vqimage.core.arrays import Bytes, Floats
from vqimage.core.threads import spans

CHUNK = 1 << 15
# From linear sRGB to X, Y and Z, each as a share of D65 white's.
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
TO_XYZ = (TO_XYZ / TO_XYZ.sum(axis=1, keepdims=True)).astype(np.float32)
TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float32)


class Differences(NamedTuple):
    mse: float
    """The mean squared error of a channel's stored values."""
    delta_e: float
    """The mean distance in CIELAB (ΔE*ab)."""
    delta_e_99: float


def differences(original: Bytes, result: Bytes) -> Differences:
    """With alpha, over black and over white together."""
    backgrounds = (0,) if is_opaque(original) and is_opaque(result) else (0, 255)
    pair = original.reshape(-1, 4), result.reshape(-1, 4)
    squares, distances = 0, np.empty((len(backgrounds), len(pair[0])), np.float32)
    for place, background in enumerate(backgrounds):
        for span in spans(len(pair[0]), CHUNK):
            first, second = (_over(pixels[span], background) for pixels in pair)
            squares += int(np.square(first.astype(np.int32) - second).sum())
            distances[place, span] = np.sqrt(np.square(cielab(first) - cielab(second)).sum(axis=0))
    return Differences(
        squares / (3 * distances.size), float(distances.mean(dtype=float)), float(np.percentile(distances, 99))
    )


def cielab(planes: Bytes) -> Floats:
    """Planes of L*, a* and b*, from planes of red, green and blue."""
    xyz = TO_XYZ @ LINEAR_LIGHT.astype(np.float32).take(planes)
    lab: Floats = TO_LAB @ np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz * (29 / 6) ** 2 / 3 + 4 / 29)
    lab[0] -= 16
    return lab


def _over(pixels: Bytes, background: int) -> Bytes:
    planes = pixels.T.copy()
    if planes[3].min() == 255:
        return planes[:3]
    alpha = planes[3].astype(np.uint16)
    return np.asarray((planes[:3] * alpha + background * (255 - alpha) + 127) // 255, np.uint8)
