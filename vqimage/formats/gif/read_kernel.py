# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Decodes GIF's LZW, and paints indices on a canvas.

Every string in the dictionary has been written out before. So a code is a place and a length in the output, and
decoding it is one copy, as in LZ77.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy

from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError

WIDEST_CODE = cython.declare(cython.int, 12)
CODES = cython.declare(cython.int, 1 << WIDEST_CODE)
# Most strings are short, and a copy of a fixed size needs no call. The output has room for it to run over.
SHORT_COPY = cython.declare(cython.int, 16)


def decode(stream: cython.const[cython.uchar][::1], index_bits: cython.int, count: cython.Py_ssize_t) -> Bytes:
    """The first `count` indices. Browsers ignore any that follow."""
    indices = np.empty(count + CODES + SHORT_COPY, np.uint8)
    output: cython.uchar[::1] = indices
    starts: cython.Py_ssize_t[::1] = np.empty(CODES, np.intp)
    lengths: cython.int[::1] = np.empty(CODES, np.intc)
    clear: cython.int = 1 << index_bits
    newest: cython.int = clear + 1  # The entry whose last index is the first of the string to come.
    width: cython.int = index_bits + 1
    bits: cython.uint = 0
    held: cython.int = 0
    taken: cython.Py_ssize_t = 0
    written: cython.Py_ssize_t = 0
    with cython.nogil:
        while written < count:
            while held < width and taken < stream.shape[0]:
                bits |= cython.cast(cython.uint, stream[taken]) << held
                held, taken = held + 8, taken + 1
            code: cython.int = bits & ((1 << width) - 1)
            if held < width or code == clear + 1 or code > newest:
                break
            bits, held = bits >> width, held - width
            if code == clear:
                newest, width = clear + 1, index_bits + 1
                continue
            length: cython.int = 1
            if code < clear:
                output[written] = code
            else:
                length = lengths[code]
                _repeat(cython.address(output[written]), cython.address(output[starts[code]]), length)
            if newest + 1 < CODES:
                newest += 1
                starts[newest], lengths[newest] = written, length + 1
                width += newest >> width
            written += length
    if written < count:
        raise FileError("the GIF file is damaged: a frame's pixel data ends early")
    return indices[:count]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _repeat(target: cython.p_uchar, source: cython.p_const_uchar, length: cython.int) -> cython.void:
    """The last byte goes last, since the newest string ends in the first byte of its own copy."""
    if length <= SHORT_COPY <= target - source:
        memcpy(target, source, SHORT_COPY)
    else:
        memcpy(target, source, length - 1)
        target[length - 1] = source[length - 1]


def paint(
    indices: cython.const[cython.uchar][:, ::1],
    colors: cython.const[cython.uint][::1],
    transparent: cython.int,
    area: cython.uint[:, :],
) -> None:
    """Draw all but the `transparent` index in its packed colour. `area` has contiguous rows, and may be the smaller."""
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    width: cython.Py_ssize_t = area.shape[1]
    table: cython.p_const_uint = cython.address(colors[0])
    with cython.nogil:
        for y in range(area.shape[0]):
            source: cython.p_const_uchar = cython.address(indices[y, 0])
            row: cython.p_uint = cython.address(area[y, 0])
            for x in range(width):
                color: cython.uint = table[source[x]]
                row[x] = row[x] if source[x] == transparent else color
