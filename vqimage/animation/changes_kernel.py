# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Compares frames of packed pixels."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcmp

from vqimage.core.arrays import Bytes, Floats

# A pixel has settled if it stays just as it is for so long.
SETTLED_MILLISECONDS = 300


def changed_box(
    before: cython.const[cython.uint][:, ::1], after: cython.const[cython.uint][:, ::1]
) -> tuple[slice, slice] | None:
    width: cython.int = before.shape[1]
    top: cython.int = before.shape[0]
    left: cython.int = width
    bottom: cython.int = 0
    right: cython.int = 0
    y: cython.int
    with cython.nogil:
        for y in range(before.shape[0]):
            old: cython.p_const_uint = cython.address(before[y, 0])
            new: cython.p_const_uint = cython.address(after[y, 0])
            if memcmp(old, new, width * cython.sizeof(cython.uint)):
                top, bottom = min(top, y), y + 1
                if memcmp(old, new, left * cython.sizeof(cython.uint)):
                    left = 0
                    while old[left] == new[left]:
                        left += 1
                if memcmp(old + right, new + right, (width - right) * cython.sizeof(cython.uint)):
                    right = width
                    while old[right - 1] == new[right - 1]:
                        right -= 1
    return (slice(top, bottom), slice(left, right)) if bottom else None


def gaps(
    before: cython.const[cython.uint][:, ::1],
    crop: cython.const[cython.uint][:, ::1],
    top: cython.Py_ssize_t,
    left: cython.Py_ssize_t,
) -> Bytes:
    """Between a crop and the same place in the frame before, up to 255."""
    width: cython.Py_ssize_t = crop.shape[1]
    result = np.empty((crop.shape[0], width), np.uint8)
    sums: cython.uchar[:, ::1] = result
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for y in range(crop.shape[0]):
            old: cython.p_const_uint = cython.address(before[top + y, left])
            new: cython.p_const_uint = cython.address(crop[y, 0])
            row: cython.p_uchar = cython.address(sums[y, 0])
            for x in range(width):
                row[x] = min(gap(old[x], new[x]), 255)
    return result


def gap(first: cython.uint, second: cython.uint) -> cython.int:
    """The sum of the channels' differences."""
    total: cython.int = 0
    shift: cython.int
    for shift in range(0, 32, 8):
        difference: cython.int = (first >> shift & 255) - (second >> shift & 255)
        total += max(difference, -difference)
    return total


@cython.final
@cython.cclass
class Future:
    """For each pixel of an area: the frame in which it is expected to be drawn again, and the time of its next change.

    A pixel that moves by a gap of `tolerance` is as likely to be left as it is as to be drawn again.
    """

    redrawn: cython.float[:, ::1]
    changed: cython.float[:, ::1]
    tolerance: cython.float

    def __init__(self, shape: tuple[int, int], last_frame: float, last_time: float, tolerance: float) -> None:
        self.redrawn, self.changed = np.full(shape, last_frame, np.float32), np.full(shape, last_time, np.float32)
        self.tolerance = tolerance

    def step_back(
        self,
        gaps: cython.const[cython.uchar][:, ::1],
        top: cython.Py_ssize_t,
        left: cython.Py_ssize_t,
        now: cython.float,
        time: cython.float,
    ) -> tuple[Floats, Bytes]:
        """Go to before a change that comes `now`. Returns its pixels' stays to the power of 3/4, and which settle."""
        width: cython.Py_ssize_t = gaps.shape[1]
        weights: cython.float[:, ::1] = np.empty((gaps.shape[0], width), np.float32)
        settled: cython.uchar[:, ::1] = np.empty((gaps.shape[0], width), np.uint8)
        square: cython.float = max(self.tolerance * self.tolerance, 0.001)
        long_after: cython.float = time + SETTLED_MILLISECONDS
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        with cython.nogil:
            for y in range(gaps.shape[0]):
                moves: cython.p_const_uchar = cython.address(gaps[y, 0])
                redrawn: cython.p_float = cython.address(self.redrawn[top + y, left])
                weight: cython.p_float = cython.address(weights[y, 0])
                for x in range(width):
                    stay: cython.float = redrawn[x] - now
                    weight[x] = sqrtf(stay) * sqrtf(sqrtf(stay))
                    redrawn[x] = now + stay * square / (square + moves[x] * moves[x])
                changed: cython.p_float = cython.address(self.changed[top + y, left])
                settles: cython.p_uchar = cython.address(settled[y, 0])
                for x in range(width):
                    settles[x] = (moves[x] > 0) & (changed[x] >= long_after)
                    changed[x] = time if moves[x] else changed[x]
        return np.asarray(weights), np.asarray(settled)
