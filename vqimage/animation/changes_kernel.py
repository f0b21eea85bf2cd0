# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Compares frames of packed pixels."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcmp

from vqimage.core.arrays import Bytes, Floats


def changed_box(
    before: cython.const[cython.uint][:, ::1], after: cython.const[cython.uint][:, ::1]
) -> tuple[slice, slice] | None:
    width: cython.int = before.shape[1]
    top: cython.int = before.shape[0]
    left: cython.int = width
    bottom: cython.int = 0
    right: cython.int = 0
    y: cython.int
    x: cython.int
    with cython.nogil:
        for y in range(before.shape[0]):
            old: cython.p_const_uint = cython.address(before[y, 0])
            new: cython.p_const_uint = cython.address(after[y, 0])
            if memcmp(old, new, width * cython.sizeof(cython.uint)):
                top, bottom = min(top, y), y + 1
                for x in range(width):
                    left = min(left, x if old[x] != new[x] else width)
                    right = max(right, x + 1 if old[x] != new[x] else 0)
    return (slice(top, bottom), slice(left, right)) if bottom else None


def gaps(
    before: cython.const[cython.uint][:, ::1],
    crop: cython.const[cython.uint][:, ::1],
    top: cython.Py_ssize_t,
    left: cython.Py_ssize_t,
) -> Bytes:
    """Between a crop and the same place in the frame before: the sums of the channels' differences, up to 255."""
    width: cython.Py_ssize_t = crop.shape[1]
    result = np.empty((crop.shape[0], width), np.uint8)
    sums: cython.uchar[:, ::1] = result
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    shift: cython.int
    with cython.nogil:
        for y in range(crop.shape[0]):
            old: cython.p_const_uint = cython.address(before[top + y, left])
            new: cython.p_const_uint = cython.address(crop[y, 0])
            row: cython.p_uchar = cython.address(sums[y, 0])
            for x in range(width):
                total: cython.int = 0
                for shift in range(0, 32, 8):
                    gap: cython.int = (old[x] >> shift & 255) - (new[x] >> shift & 255)
                    total += max(gap, -gap)
                row[x] = min(total, 255)
    return result


def step_back(
    ends: cython.float[:, ::1],
    gaps: cython.const[cython.uchar][:, ::1],
    top: cython.Py_ssize_t,
    left: cython.Py_ssize_t,
    tolerance: cython.float,
    now: cython.float,
) -> Floats:
    """The weights of a change that comes `now`. `ends` is when each pixel is expected to be drawn again.

    It is given for after the change, and left as for before it. A weight is the pixel's stay to the power of 3/4.
    """
    width: cython.Py_ssize_t = gaps.shape[1]
    result = np.empty((gaps.shape[0], width), np.float32)
    weights: cython.float[:, ::1] = result
    square: cython.float = max(tolerance * tolerance, 0.001)
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for y in range(gaps.shape[0]):
            end: cython.p_float = cython.address(ends[top + y, left])
            gap: cython.p_const_uchar = cython.address(gaps[y, 0])
            weight: cython.p_float = cython.address(weights[y, 0])
            for x in range(width):
                stay: cython.float = end[x] - now
                root: cython.float = sqrtf(stay)
                weight[x] = root * sqrtf(root)
                end[x] = now + stay * square / (square + gap[x] * gap[x])
    return result
