# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Samples an image, and tells flat areas from gradients, whose steps look flat from close by."""

import cython
import numpy as np

from vqimage.core.arrays import Floats, Integers

REACH = cython.declare(cython.int, 12)
FLAT_LEAST_SIDE = cython.declare(cython.int, 4)
NEARBY = cython.declare(cython.int, 3)
SOFT_STEP = cython.declare(cython.int, 4)


def sample(pixels: cython.const[cython.uint][:, ::1], step: cython.Py_ssize_t) -> tuple[Integers, Integers, Floats]:
    """One pixel in `step`², if it is visible, with its vote and the variance around it.

    The slanted lattice meets every row and every column.
    The vote is 1 from inside a flat area with sharp borders, −1 from beside a soft step, and otherwise 0.
    """
    height: cython.Py_ssize_t = pixels.shape[0]
    width: cython.Py_ssize_t = pixels.shape[1]
    stride: cython.Py_ssize_t = step * step
    most: cython.Py_ssize_t = height * (width // stride + 1)
    sampled, voted, varied = np.empty(most, np.uint32), np.empty(most, np.int8), np.empty(most, np.float32)
    variances: cython.float[::1] = varied
    colors: cython.uint[::1] = sampled
    votes: cython.schar[::1] = voted
    count: cython.Py_ssize_t = 0
    y: cython.Py_ssize_t
    column: cython.Py_ssize_t
    with cython.nogil:
        for y in range(height):
            shift: cython.Py_ssize_t = (y * step + y // step) % stride
            for column in range((width - shift + stride - 1) // stride):
                x: cython.Py_ssize_t = column * stride + shift
                if pixels[y, x] >> 24:
                    colors[count], votes[count] = pixels[y, x], _vote(pixels, y, x)
                    variances[count] = _variance(pixels, y, x)
                    count += 1
    return sampled[:count], voted[:count], varied[:count]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _variance(pixels: cython.const[cython.uint][:, ::1], y: cython.Py_ssize_t, x: cython.Py_ssize_t) -> cython.float:
    """Of green and alpha, estimated from four pixels nearby."""
    squares: cython.int = 0
    side: cython.int
    shift: cython.int
    for side in range(-1, 2, 2):
        across: cython.uint = pixels[y, max(0, min(x + NEARBY * side, pixels.shape[1] - 1))]
        down: cython.uint = pixels[max(0, min(y + NEARBY * side, pixels.shape[0] - 1)), x]
        for shift in range(8, 32, 16):
            own: cython.int = pixels[y, x] >> shift & 255
            first: cython.int = cython.cast(cython.int, across >> shift & 255) - own
            second: cython.int = cython.cast(cython.int, down >> shift & 255) - own
            squares += first * first + second * second
    return squares * 0.125


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _vote(pixels: cython.const[cython.uint][:, ::1], y: cython.Py_ssize_t, x: cython.Py_ssize_t) -> cython.int:
    here: cython.p_const_uint = cython.address(pixels[y, x])
    width: cython.Py_ssize_t = pixels.shape[1]
    across: cython.int = _extent(here, 1, x, width - 1 - x)
    down: cython.int = _extent(here, width, y, pixels.shape[0] - 1 - y) if across >= 0 else 0
    return -1 if min(across, down) < 0 else min(across, down) >= FLAT_LEAST_SIDE


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _extent(
    here: cython.p_const_uint, stride: cython.Py_ssize_t, before: cython.Py_ssize_t, after: cython.Py_ssize_t
) -> cython.int:
    """How many pixels in a line have this one's colour, or −1 if the line ends in a soft step."""
    extent: cython.int = 1
    for _ in range(2):
        steps: cython.Py_ssize_t
        for steps in range(1, min(after, REACH) + 1):
            if here[steps * stride] != here[0]:
                if _is_soft(here[0], here[steps * stride]):
                    return -1
                break
            extent += 1
        stride, after = -stride, before
    return extent


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_soft(first: cython.uint, second: cython.uint) -> cython.bint:
    widest: cython.int = 0
    shift: cython.int
    for shift in range(0, 32, 8):
        gap: cython.int = cython.cast(cython.int, first >> shift & 255) - cython.cast(cython.int, second >> shift & 255)
        widest = max(widest, abs(gap))
    return widest <= SOFT_STEP
