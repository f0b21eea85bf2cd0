# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""How visible the error in a tile is. `visibility.py` has the model.

A tile's pixels are codes, which index rows of four channels: X, lightness over white, B, and lightness over black.
"""

from functools import reduce

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy
from cython.cimports.vqimage.metrics.tile_sizes import AREA, CHANNELS, SIDE, SUM_PARTS

from vqimage.core.arrays import Floats

# The weights of mean squared errors: in lightness, of single pixels and of 2x2 means; in colour, of single pixels and
# of the whole tile's mean.
LIGHT_PIXEL = cython.declare(cython.float, 0.5)
LIGHT_SQUARE = cython.declare(cython.float, 2.1)
COLOR_PIXEL = cython.declare(cython.float, 0.04)
X_MEAN = cython.declare(cython.float, 0.4)
B_MEAN = cython.declare(cython.float, 0.4)
# Lightness that varies this much hides three tenths of an error.
MASKING_VARIANCE = cython.declare(cython.float, 30)
# The eye is keenest at this lightness, and less so by this much for each squared step away from it.
KEENEST = cython.declare(cython.float, 18)
FALL_OFF = cython.declare(cython.float, 0.00004)


def masks_of(codes: cython.const[cython.int][:, ::1], points: cython.const[cython.float][:, ::1]) -> Floats:
    """For each tile: the share of an error that shows, in lightness over white and over black, and in colour."""
    result = np.ones((codes.shape[0], 3), np.float32)
    masks: cython.float[:, ::1] = result
    moments: cython.float[:, ::1] = np.empty((3, CHANNELS), np.float32)
    tile: cython.Py_ssize_t
    ground: cython.int
    with cython.nogil:
        for tile in range(codes.shape[0]):
            _moments(cython.address(codes[tile, 0]), cython.address(points[0, 0]), cython.address(moments[0, 0]))
            for ground in range(2):
                mean: cython.float = moments[0, 1 + 2 * ground]
                variance: cython.float = max(moments[1, 1 + 2 * ground] - mean * mean, 0)
                keenness: cython.float = 1 - FALL_OFF * (mean - KEENEST) * (mean - KEENEST)
                masks[tile, ground] = keenness / sqrtf(1 + variance / MASKING_VARIANCE)
    return result


def tile_errors(
    codes: cython.const[cython.int][:, ::1],
    misses: cython.const[cython.float][:, ::1],
    masks: cython.const[cython.float][:, ::1],
) -> Floats:
    result = np.empty(codes.shape[0])
    errors: cython.double[::1] = result
    tile: cython.Py_ssize_t
    with cython.nogil:
        for tile in range(codes.shape[0]):
            errors[tile] = tile_error(
                cython.address(codes[tile, 0]), cython.address(misses[0, 0]), cython.address(masks[tile, 0])
            )
    return result


def sums_by_code(
    codes: cython.const[cython.int][:, ::1], values: cython.const[cython.double][::1], size: int
) -> Floats:
    """For each code, the sum of the values of its pixels' tiles."""
    parts = np.zeros((size, SUM_PARTS))  # So that a run of one code need not wait for its own sum.
    sums: cython.double[:, ::1] = parts
    tile: cython.Py_ssize_t
    pixel: cython.int
    with cython.nogil:
        for tile in range(codes.shape[0]):
            value: cython.double = values[tile]
            for pixel in range(AREA):
                sums[codes[tile, pixel], pixel % SUM_PARTS] += value
    return reduce(np.add, parts.T)


def largest_by_code(
    codes: cython.const[cython.int][:, ::1], values: cython.const[cython.double][::1], size: int
) -> Floats:
    """For each code, the largest value of its pixels' tiles, or 0."""
    result = np.zeros(size)
    largest: cython.double[::1] = result
    tile: cython.Py_ssize_t
    pixel: cython.int
    with cython.nogil:
        for tile in range(codes.shape[0]):
            if values[tile]:
                for pixel in range(AREA):
                    largest[codes[tile, pixel]] = max(largest[codes[tile, pixel]], values[tile])
    return result


def tile_error(codes: cython.p_const_int, misses: cython.p_const_float, masks: cython.p_const_float) -> cython.float:
    moments = cython.declare(cython.float[12])
    _moments(codes, misses, moments)
    means: cython.p_float = moments
    pixels: cython.p_float = means + CHANNELS
    squares: cython.p_float = pixels + CHANNELS
    light: cython.float = max(
        masks[0] * (LIGHT_PIXEL * pixels[1] + LIGHT_SQUARE * squares[1]),
        masks[1] * (LIGHT_PIXEL * pixels[3] + LIGHT_SQUARE * squares[3]),
    )
    color: cython.float = X_MEAN * means[0] * means[0] + B_MEAN * means[2] * means[2]
    return light + masks[2] * (color + COLOR_PIXEL * (pixels[0] + pixels[2]))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _moments(codes: cython.p_const_int, values: cython.p_const_float, moments: cython.p_float) -> cython.void:
    """For each channel: the mean, the mean square, and the mean square of the means of 2x2 pixels."""
    plane = cython.declare(cython.float[256])  # AREA * CHANNELS, on the stack, where nothing can overlap it.
    sums = cython.declare(cython.float[96])
    row: cython.int = SIDE * CHANNELS
    at: cython.int
    y: cython.int
    channel: cython.int
    for at in range(AREA):
        memcpy(plane + CHANNELS * at, values + CHANNELS * codes[at], CHANNELS * cython.sizeof(cython.float))
    for at in range(row):
        sums[at] = sums[row + at] = sums[2 * row + at] = 0
        for y in range(SIDE):
            sums[at] += plane[row * y + at]
            sums[row + at] += plane[row * y + at] * plane[row * y + at]
    for at in range(row - CHANNELS):
        for y in range(SIDE - 1):
            upper: cython.float = plane[row * y + at] + plane[row * y + at + CHANNELS]
            lower: cython.float = plane[row * (y + 1) + at] + plane[row * (y + 1) + at + CHANNELS]
            sums[2 * row + at] += (upper + lower) * (upper + lower)
    for y in range(3):
        count: cython.float = AREA if y < 2 else 16 * (SIDE - 1) * (SIDE - 1)
        for channel in range(CHANNELS):
            total: cython.float = 0
            for at in range(SIDE):
                total += sums[row * y + CHANNELS * at + channel]
            moments[CHANNELS * y + channel] = total / count
