# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Undoes PNG's row filters."""

import cython
import numpy as np

from vqimage.core.errors import FileError


def unfilter(rows: cython.uchar[:, ::1], step: cython.Py_ssize_t) -> None:
    """Undo PNG's filters in place. A row is its filter's number, then pixels of `step` bytes."""
    length: cython.Py_ssize_t = rows.shape[1] - 1
    zeros: cython.uchar[::1] = np.zeros(length, np.uint8)
    above: cython.p_const_uchar = cython.address(zeros[0])
    y: cython.Py_ssize_t
    if np.asarray(rows)[:, 0].max() > 4:
        raise FileError("the PNG file is damaged: a row has an unknown filter")
    with cython.nogil:
        for y in range(rows.shape[0]):
            row: cython.p_uchar = cython.address(rows[y, 1])
            # With a constant step the compiler keeps the pixel to the left in registers.
            if step == 3:
                _unfilter_row(rows[y, 0], row, above, length, 3)
            elif step == 4:
                _unfilter_row(rows[y, 0], row, above, length, 4)
            else:
                _unfilter_row(rows[y, 0], row, above, length, step)
            above = row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _unfilter_row(
    kind: cython.int,
    row: cython.p_uchar,
    above: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    step: cython.Py_ssize_t,
) -> cython.void:
    left = cython.declare(cython.int[8])
    corner = cython.declare(cython.int[8])
    pixel: cython.Py_ssize_t
    byte: cython.Py_ssize_t
    if kind == 2:
        for byte in range(length):
            row[byte] += above[byte]
    elif kind:
        for byte in range(8):
            left[byte] = corner[byte] = 0
        for pixel in range(length // step):
            for byte in range(step):
                up: cython.int = above[pixel * step + byte]
                guess: cython.int = left[byte]
                if kind == 3:
                    guess = (guess + up) >> 1
                elif kind == 4:
                    guess = _paeth(guess, up, corner[byte])
                left[byte], corner[byte] = (row[pixel * step + byte] + guess) & 255, up
                row[pixel * step + byte] = left[byte]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _paeth(left: cython.int, up: cython.int, corner: cython.int) -> cython.int:
    """Whichever neighbour is nearest to left + up − corner, found by thresholds, which need no branch."""
    threshold: cython.int = 3 * corner - left - up
    low: cython.int = min(left, up)
    high: cython.int = max(left, up)
    guess: cython.int = low if high <= threshold else corner
    return high if threshold <= low else guess
