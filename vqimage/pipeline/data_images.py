"""Tells images that hold numbers for a program from pictures for the eye."""

import math
from collections.abc import Iterator

import numpy as np

from vqimage.color.pixels import LEAST_VISIBLE, packed, union, unpacked
from vqimage.core.arrays import Bytes
from vqimage.formats.picture import Picture

SAMPLES_A_SIDE = 48
LEAST_NORMALS = 12
# So many of a normal map's distinct colours are vectors whose length is this near to 1.
UNIT_SHARE, UNIT_SLACK = 0.8, 0.08
# A map that was never normalised still centres this near to "straight up", which is (0, 0, 1).
UPRIGHT_SLACK = 0.06
# A lookup table's entries a side. Along each side, the colour moves by so many levels, with at most this detour.
LEAST_TABLE_SIDE, LEAST_TRAVEL, MOST_DETOUR = 8, 8, 2.5
SAMPLES_A_TABLE_SIDE = 16


def kind_of_data(picture: Picture) -> str | None:
    """What the image is, if it is no picture."""
    if picture.stored and picture.stored.is_grey and picture.stored.depth == 16:
        return "16-bit grey"
    if picture.count > 1:
        return None
    if any(map(_is_color_cube, _as_cubes(picture.pixels))):
        return "a colour lookup table"
    return "a normal map" if _is_normal_map(picture.pixels) else None


def _is_normal_map(pixels: Bytes) -> bool:
    """Distinct colours count once, so that neither a flat background nor unused space decides."""
    rows, columns = (np.linspace(0, side - 1, min(side, SAMPLES_A_SIDE)).astype(int) for side in pixels.shape[:2])
    sample = packed(pixels[np.ix_(rows, columns)]).ravel()
    vectors = unpacked(union(sample[sample >= LEAST_VISIBLE] % LEAST_VISIBLE))[:, :3] / 127.5 - 1
    if len(vectors) < LEAST_NORMALS:
        return False
    low, middle, high = np.sort(vectors, axis=0)[[len(vectors) // 10, len(vectors) // 2, -1 - len(vectors) // 10]]
    if not ((low < 0) & (high > 0))[:2].any():  # A surface tilts both ways.
        return False
    if np.mean(np.abs(np.sqrt(np.square(vectors).sum(axis=1)) - 1) < UNIT_SLACK) > UNIT_SHARE:
        return bool((low[:2] < UPRIGHT_SLACK).all() and (high[:2] > -UPRIGHT_SLACK).all())
    return bool(np.abs(middle[:2]).max() < UPRIGHT_SLACK and low[2] > 0.5)


def _as_cubes(pixels: Bytes) -> Iterator[Bytes]:
    """The pixels as (slice, row, column, channel), in each layout of a lookup table that their size allows."""
    height, width, _ = pixels.shape
    side = round(math.cbrt(height * width))
    if side >= LEAST_TABLE_SIDE and side**3 == height * width and width % side == 0:
        yield pixels.reshape(side, side, side, 4)  # A Hald image, or a column of slices.
        if height % side == 0:  # A row or a grid of slices.
            yield pixels.reshape(-1, side, width // side, side, 4).swapaxes(1, 2).reshape(side, side, side, 4)
    elif (side := math.isqrt(width)) >= LEAST_TABLE_SIDE and side**2 == width and height % side == 0:
        yield pixels[:side].reshape(side, side, side, 4).swapaxes(0, 1)  # The first of several rows of slices.


def _is_color_cube(cube: Bytes) -> bool:
    """Whatever its look, a table's colour moves steadily along all three sides, and jumps back between slices."""
    places = np.linspace(0, len(cube) - 1, min(len(cube), SAMPLES_A_TABLE_SIDE)).round().astype(int)
    colors = cube[np.ix_(places, places, places)][..., :3].astype(np.float32)
    for axis in range(3):
        steps = np.diff(colors, axis=axis)
        travel, way = np.abs(steps.sum(axis=axis)).mean(), np.abs(steps).sum(axis=axis).mean()
        if travel < LEAST_TRAVEL or way > MOST_DETOUR * travel:
            return False
    jumps = [
        colors[1:, :, 0] - colors[:-1, :, -1],
        colors[1:, 0] - colors[:-1, -1],
        colors[:, 1:, 0] - colors[:, :-1, -1],
    ]
    return bool(min(np.abs(jump).mean() for jump in jumps) >= LEAST_TRAVEL / 2)
