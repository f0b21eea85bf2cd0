# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Opaque colours in Z-order, in which every node of the binary tree over the colour cube is one run."""

import cython
import numpy as np

from vqimage.core.arrays import Floats, Integers

# A run has a count of pixels, their sums of red, green and blue, and their sum of squares.
MOMENTS = cython.declare(cython.const[cython.int], 5)
KEY_BITS = cython.declare(cython.const[cython.int], 24)
# Each byte, with two zero bits between every two of its own.
SPREAD_BITS = np.array([int("00".join(f"{value:08b}"), 2) for value in range(256)], np.uint32)


def z_keys(colors: cython.const[cython.uint][::1]) -> Integers:
    """The bits of red, green and blue of packed colours, interleaved."""
    spread: cython.const[cython.uint][::1] = SPREAD_BITS
    result = np.empty(colors.shape[0], np.uint32)
    keys: cython.uint[::1] = result
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(colors.shape[0]):
            color: cython.uint = colors[row]
            keys[row] = spread[color & 255] | spread[color >> 8 & 255] << 1 | spread[color >> 16 & 255] << 2
    return result


def running_moments(keys: cython.const[cython.uint][::1], counts: cython.const[cython.double][::1]) -> Floats:
    """Row n has the moments of the first n colours, so that a run's are the difference of two rows."""
    result = np.zeros((keys.shape[0] + 1, MOMENTS))
    sums: cython.double[:, ::1] = result
    row: cython.Py_ssize_t
    channel: cython.int
    bit: cython.int
    with cython.nogil:
        for row in range(keys.shape[0]):
            squares: cython.uint = 0
            for channel in range(3):
                value: cython.uint = 0
                for bit in range(8):
                    value |= keys[row] >> (2 * bit + channel) & 1 << bit
                sums[row + 1, 1 + channel] = sums[row, 1 + channel] + counts[row] * value
                squares += value * value
            sums[row + 1, 0] = sums[row, 0] + counts[row]
            sums[row + 1, MOMENTS - 1] = sums[row, MOMENTS - 1] + counts[row] * squares
    return result


def node_errors(keys: cython.const[cython.uint][::1], sums: cython.const[cython.double][:, ::1]) -> Floats:
    """For the gap before each key but the first, the squared error of the node that is split there.

    The keys are distinct and sorted. A node reaches to the nearest gaps at which a higher bit differs.
    """
    result = np.empty(keys.shape[0] - 1)
    errors: cython.double[::1] = result
    # The gaps whose nodes are still open, above a 0 for the start. Their bits fall, so there is one a bit at most.
    open_gaps: cython.Py_ssize_t[::1] = np.zeros(KEY_BITS + 1, np.intp)
    depth: cython.int = 0
    gap: cython.Py_ssize_t
    with cython.nogil:
        for gap in range(1, keys.shape[0] + 1):
            while depth and (gap == keys.shape[0] or _differing(keys, open_gaps[depth]) < _differing(keys, gap)):
                errors[open_gaps[depth] - 1] = _error(sums, open_gaps[depth - 1], gap)
                depth -= 1
            depth += 1
            open_gaps[depth] = gap
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _differing(keys: cython.const[cython.uint][::1], gap: cython.Py_ssize_t) -> cython.uint:
    return keys[gap - 1] ^ keys[gap]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _error(
    sums: cython.const[cython.double][:, ::1], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.double:
    explained: cython.double = 0
    channel: cython.int
    for channel in range(1, MOMENTS - 1):
        total: cython.double = sums[end, channel] - sums[start, channel]
        explained += total * total
    return sums[end, MOMENTS - 1] - sums[start, MOMENTS - 1] - explained / (sums[end, 0] - sums[start, 0])
