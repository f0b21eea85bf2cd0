"""Colour spaces in which squared Euclidean distance is the error to lower.

A point has three colour channels, measured from mid-grey and multiplied by alpha, and a fourth that grows with
transparency. The squared distance is then the mean of the squared errors over black and over white, and an opaque
image simply has a fourth channel of zeros.
"""

import math
from functools import cache

import numpy as np

from vqimage.color.pixels import packed
from vqimage.color.space_kernel import Converter
from vqimage.core.arrays import Bytes, Floats

# The scales of X, Y and B − Y, which make a step about one 8-bit grey level.
PERCEPTUAL_SCALES = (8.5 * 255, 255.0, 1.05 * 255)
# Where remapping trades error for bits, it mixes colour more freely than lightness, so the palette must supply it...
PHOTO_SCALES = (12.4 * 255, 255.0, 1.6 * 255)
# ...and each kind of coding weighs it in its own way.
LZ77_SCALES = (5.5 * 255, 255.0, 0.78 * 255)
LZW_SCALES = (5.2 * 255, 255.0, 0.77 * 255)
# For coarse palettes and linear light, of R − Y, Y and B − Y.
COARSE_SCALES = (0.7, 1.0, 0.55)

STORED = np.arange(256.0)
LINEAR_LIGHT = np.array([v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in (STORED / 255).tolist()])
IDENTITY = np.eye(3, 4)
# R − Y, Y and B − Y.
LUMA_AND_CHROMA = np.array([[0.701, -0.587, -0.114], [0.299, 0.587, 0.114], [-0.299, -0.587, 0.886]])
LUMA_AND_CHROMA *= np.array(COARSE_SCALES)[:, None]

# JPEG XL's XYB: linear light to three cone responses, their cube roots, then X, Y and B − Y.
CONE_BIAS = 0.0037930732552754493
CONES = np.array(
    [
        [0.30, 0.622, 0.078, CONE_BIAS],
        [0.23, 0.692, 0.078, CONE_BIAS],
        [0.24342268924547819, 0.20476744424496821, 0.55180986650955360, CONE_BIAS],
    ]
)
OPPONENTS = np.array([[0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, -0.5, 1]])


class Space:
    """Stored values become `levels`, then pass the affine map `first`, perhaps a cube root, and `axes`."""

    def __init__(self, levels: Floats, first: Floats, axes: Floats, *, cube_root: bool) -> None:
        ends = np.array([first[:, :3].sum(axis=1) * level + first[:, 3] for level in (levels[0], levels[-1])])
        black, white = _apply(axes, ends ** (1 / 3) if cube_root else ends)
        self.levels, self.first, self.cube_root = levels, first, cube_root
        self.second = np.column_stack([axes, -(black + white) / 2])
        self.clear = math.dist(black, white) / 2
        self.converter = Converter(levels, first, self.second, cube_root, self.clear)

    def points(self, colors: Bytes) -> Floats:
        """The (N, 4) points of (N, 4) RGBA colours."""
        points: Floats = self.converter.points(packed(colors))
        return points

    def colors(self, points: Floats) -> Bytes:
        """The RGBA colours nearest to points. Points of three channels are opaque."""
        alpha = np.clip(1 - points[:, 3:].sum(axis=1, keepdims=True) / self.clear, 0, 1)
        mixed = _undo(self.second, points[:, :3] / np.maximum(alpha, 1e-6))
        levels = _undo(self.first, mixed * mixed * mixed if self.cube_root else mixed)
        return np.column_stack([np.interp(levels, self.levels, STORED), alpha * 255]).round().astype(np.uint8)


@cache
def space_named(name: str) -> Space:
    match name:
        case "perceptual":
            return xyb(PERCEPTUAL_SCALES)
        case "photo":
            return xyb(PHOTO_SCALES)
        case "lz77":
            return xyb(LZ77_SCALES)
        case "lzw":
            return xyb(LZW_SCALES)
        case "srgb":
            return Space(STORED, IDENTITY, np.eye(3), cube_root=False)
        case "coarse":
            return Space(STORED, IDENTITY, LUMA_AND_CHROMA, cube_root=False)
        case "linear":
            return Space(255 * LINEAR_LIGHT, IDENTITY, LUMA_AND_CHROMA, cube_root=False)
    raise KeyError(name)


def xyb(scales: tuple[float, float, float]) -> Space:
    """X, Y and B − Y, each times its scale."""
    return Space(LINEAR_LIGHT, CONES, OPPONENTS * np.array(scales)[:, None], cube_root=True)


def squared_gaps(points: Floats) -> Floats:
    """Between every two of a few points."""
    return np.asarray(sum((plane[:, None] - plane) ** 2 for plane in points.T))


def _apply(matrix: Floats, rows: Floats) -> Floats:
    # Not `@`: how BLAS rounds depends on the CPU.
    return np.asarray((rows[:, None, :] * matrix).sum(axis=2))


def _undo(affine: Floats, rows: Floats) -> Floats:
    return _apply(np.linalg.inv(affine[:, :3]).round(12), rows - affine[:, 3])
