# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""The loops over a picture's tiles of 8x8 pixels. `tiles.py` says what the numbers are for."""

import cython
import numpy as np
from cython.cimports.vqimage.metrics.tile_sizes import AREA, CHANNELS, SIDE

from vqimage.core.arrays import Integers

# The largest step between neighbours, in any channel, that is soft.
SOFT_STEP = cython.declare(cython.int, 4)


def count_steps(pixels: cython.const[cython.uint][:, ::1]) -> Integers:
    """For each tile: how many pixels differ softly from the one above or to the left, and how many sharply."""
    height: cython.Py_ssize_t = pixels.shape[0]
    width: cython.Py_ssize_t = pixels.shape[1]
    result = np.zeros((2, (height + SIDE - 1) // SIDE, (width + SIDE - 1) // SIDE), np.uint8)
    counts: cython.uchar[:, :, ::1] = result
    columns: cython.uint[::1] = np.zeros(width + SIDE, np.uint32)
    steps: cython.p_uint = cython.address(columns[0])
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    tile: cython.Py_ssize_t
    with cython.nogil:
        for y in range(height):
            row: cython.p_const_uint = cython.address(pixels[y, 0])
            above: cython.p_const_uint = cython.address(pixels[max(y - 1, 0), 0])
            steps[0] += _step(row[0], row[0], above[0])
            for x in range(1, width):
                steps[x] += _step(row[x], row[x - 1], above[x])
            if y % SIDE == SIDE - 1 or y == height - 1:
                for tile in range(counts.shape[2]):
                    total: cython.uint = 0
                    for x in range(SIDE * tile, SIDE * tile + SIDE):
                        total += steps[x]
                        steps[x] = 0
                    counts[0, y // SIDE, tile], counts[1, y // SIDE, tile] = total & 255, total >> 8
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _step(pixel: cython.uint, left: cython.uint, above: cython.uint) -> cython.uint:
    """0 for none, 1 for a soft one and 256 for a sharp one."""
    widest: cython.int = max(_gap(pixel, left), _gap(pixel, above))
    return (widest > 0) + 255 * (widest > SOFT_STEP)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _gap(first: cython.uint, second: cython.uint) -> cython.int:
    widest: cython.int = 0
    channel: cython.int
    for channel in range(CHANNELS):
        one: cython.int = first >> 8 * channel & 255
        other: cython.int = second >> 8 * channel & 255
        widest = max(widest, abs(one - other))
    return widest & -((first | second) >> 24 != 0)


def gather(pixels: cython.const[cython.uint][:, ::1], numbers: cython.const[cython.Py_ssize_t][::1]) -> Integers:
    """The pixels of some tiles, which are numbered row by row. Those that nobody sees are 0, and edges repeat."""
    result = np.empty((numbers.shape[0], AREA), np.uint32)
    tiles: cython.uint[:, ::1] = result
    across: cython.Py_ssize_t = (pixels.shape[1] + SIDE - 1) // SIDE
    tile: cython.Py_ssize_t
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for tile in range(numbers.shape[0]):
            top: cython.Py_ssize_t = numbers[tile] // across * SIDE
            left: cython.Py_ssize_t = numbers[tile] % across * SIDE
            for y in range(SIDE):
                row: cython.p_const_uint = cython.address(pixels[min(top + y, pixels.shape[0] - 1), 0])
                for x in range(SIDE):
                    pixel: cython.uint = row[min(left + x, pixels.shape[1] - 1)]
                    tiles[tile, SIDE * y + x] = pixel if pixel >> 24 else 0
    return result
