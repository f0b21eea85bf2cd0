"""Packs codes of any width into bytes, lowest bit first, as deflate and GIF both do."""

import cython
import numpy as np

from vqimage.core.arrays import Array


def pack_bits(values: Array, widths: Array) -> bytes:
    """Each value must fit its width, which is at most 32. The last byte is filled with zeros."""
    codes: cython.const[cython.uint][::1] = np.ascontiguousarray(values, np.uint32).reshape(-1)
    bits: cython.const[cython.uchar][::1] = np.ascontiguousarray(widths, np.uint8).reshape(codes.shape[0])
    total = int(widths.sum())
    packed = np.zeros(total // 32 + 2, "<u4")
    words: cython.uint[::1] = packed
    pending: cython.ulonglong = 0
    pending_bits: cython.int = 0
    filled: cython.Py_ssize_t = 0
    place: cython.Py_ssize_t
    with cython.nogil:
        for place in range(codes.shape[0]):
            pending |= cython.cast(cython.ulonglong, codes[place]) << pending_bits
            pending_bits += bits[place]
            words[filled] = cython.cast(cython.uint, pending)
            filled += pending_bits >> 5
            pending >>= pending_bits & 32
            pending_bits &= 31
        words[filled] = cython.cast(cython.uint, pending)
    return packed.view(np.uint8)[: (total + 7) // 8].tobytes()
