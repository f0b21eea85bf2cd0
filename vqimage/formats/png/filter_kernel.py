# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Applies and undoes PNG's row filters, and estimates which suits a row."""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.vqimage.formats.png.search_sizes import STRETCH

from vqimage.core.arrays import Bytes, Integers
from vqimage.core.errors import FileError

FILTERS = cython.declare(cython.int, 5)
BYTE_VALUES = cython.declare(cython.int, 256)


def filtered(
    rows: cython.const[cython.uchar][:, ::1],
    step: cython.Py_ssize_t,
    filters: cython.const[cython.uchar][::1],
    numbers: cython.const[cython.Py_ssize_t][::1],
) -> Bytes:
    """The rows with these `numbers`, each behind the number of its filter. A pixel has `step` bytes."""
    length: cython.Py_ssize_t = rows.shape[1]
    lines: cython.uchar[:, ::1] = np.empty((numbers.shape[0], 1 + length), np.uint8)
    zeros: cython.const[cython.uchar][::1] = np.zeros(length, np.uint8)
    line: cython.Py_ssize_t
    with cython.nogil:
        for line in range(numbers.shape[0]):
            y: cython.Py_ssize_t = numbers[line]
            above: cython.p_const_uchar = cython.address(rows[y - 1, 0]) if y else cython.address(zeros[0])
            lines[line, 0] = filters[y]
            _filter_row(filters[y], cython.address(rows[y, 0]), above, cython.address(lines[line, 1]), length, step)
    return np.asarray(lines)


def row_costs(rows: cython.const[cython.uchar][:, ::1], step: cython.Py_ssize_t) -> Integers:
    """(measure, row, filter): the entropy of the filtered bytes, and the number of distinct pairs among them.

    The first foretells the cost of literals, as in photos, and the second that of matches, as in graphics.
    """
    length: cython.Py_ssize_t = rows.shape[1]
    costs: cython.longlong[:, :, ::1] = np.zeros((2, rows.shape[0], FILTERS), np.longlong)
    line: cython.uchar[::1] = np.empty(length, np.uint8)
    zeros: cython.const[cython.uchar][::1] = np.zeros(length, np.uint8)
    counts: cython.int[::1] = np.zeros(BYTE_VALUES, np.intc)
    last_seen: cython.int[::1] = np.zeros(BYTE_VALUES * BYTE_VALUES, np.intc)
    # n log n, with the logarithm joined up between powers of two, which every CPU computes alike.
    fractions, exponents = np.frexp(np.arange(length + 1))
    gains: cython.longlong[::1] = (np.arange(length + 1) * (exponents + 2 * fractions) * 16).astype(np.longlong)
    y: cython.Py_ssize_t
    kind: cython.int
    place: cython.Py_ssize_t
    with cython.nogil:
        for y in range(rows.shape[0]):
            above: cython.p_const_uchar = cython.address(rows[y - 1, 0]) if y else cython.address(zeros[0])
            for kind in range(FILTERS):
                _filter_row(kind, cython.address(rows[y, 0]), above, cython.address(line[0]), length, step)
                stamp: cython.int = 1 + FILTERS * y + kind
                pair: cython.ushort = 0
                pairs: cython.int = 0
                for place in range(length):
                    pair = pair << 8 | line[place]
                    counts[line[place]] += 1
                    pairs += last_seen[pair] != stamp
                    last_seen[pair] = stamp
                costs[1, y, kind] = pairs
                for place in range(BYTE_VALUES):
                    costs[0, y, kind] -= gains[counts[place]]
                    counts[place] = 0
    return np.asarray(costs)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _filter_row(
    kind: cython.int,
    row: cython.p_const_uchar,
    above: cython.p_const_uchar,
    line: cython.p_uchar,
    length: cython.Py_ssize_t,
    step: cython.Py_ssize_t,
) -> cython.void:
    byte: cython.Py_ssize_t
    for byte in range(step):
        line[byte] = row[byte] - _guess(kind, 0, above[byte], 0)
    for byte in range(step, length):
        line[byte] = row[byte] - _guess(kind, row[byte - step], above[byte], above[byte - step])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _guess(kind: cython.int, left: cython.int, up: cython.int, corner: cython.int) -> cython.int:
    if kind == 4:
        return _paeth(left, up, corner)
    return (left + up) >> 1 if kind == 3 else up if kind == 2 else left if kind == 1 else 0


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
        pixel = 0
        while pixel < length // step:
            start: cython.Py_ssize_t = pixel * step
            # In flat areas: where the pixel to the left equals its own upper one, Paeth's filter copies from above.
            if kind == 4 and start and start + STRETCH * step <= length and _copies(row + start, above + start, step):
                memcpy(row + start, above + start, STRETCH * step)
                pixel += STRETCH
                for byte in range(step):
                    left[byte] = corner[byte] = above[(pixel - 1) * step + byte]
                continue
            for _ in range(min(STRETCH, length // step - pixel)):
                for byte in range(step):
                    up: cython.int = above[pixel * step + byte]
                    guess: cython.int = left[byte]
                    if kind == 3:
                        guess = (guess + up) >> 1
                    elif kind == 4:
                        guess = _paeth(guess, up, corner[byte])
                    left[byte], corner[byte] = (row[pixel * step + byte] + guess) & 255, up
                    row[pixel * step + byte] = left[byte]
                pixel += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copies(row: cython.p_const_uchar, above: cython.p_const_uchar, step: cython.Py_ssize_t) -> cython.bint:
    unequal: cython.uchar = 0
    byte: cython.Py_ssize_t
    for byte in range(STRETCH * step):
        unequal |= row[byte]
    for byte in range(-step, 0):
        unequal |= row[byte] ^ above[byte]
    return unequal == 0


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
