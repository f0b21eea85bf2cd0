"""Numbers the distinct values of an array in one pass, through a hash table. `np.unique` would sort them."""

import cython
import numpy as np

from vqimage.core.arrays import Integers

Key = cython.fused_type(cython.uint, cython.ulonglong)
Code = cython.fused_type(cython.uchar, cython.int)


def number_distinct(
    keys: cython.const[Key][::1], codes: Code[::1], limit: cython.Py_ssize_t
) -> Integers | None:
    """Give equal keys equal `codes`, counting from 0 in order of appearance.

    Returns where each first appears, or None as soon as there are more than `limit`.
    """
    bits: cython.int = int(2 * min(limit, keys.shape[0]) + 1024).bit_length()
    table: cython.int[::1] = np.zeros(1 << bits, np.intc)  # A code plus one, or 0 in a free slot.
    first_places = np.empty(min(limit, keys.shape[0]), np.intp)
    firsts: cython.Py_ssize_t[::1] = first_places
    golden_ratio: cython.ulonglong = 0x9E3779B97F4A7C15
    count: cython.int = 0
    place: cython.Py_ssize_t
    with cython.nogil:
        for place in range(keys.shape[0]):
            slot: cython.Py_ssize_t = (keys[place] * golden_ratio) >> (64 - bits)
            while table[slot] and keys[firsts[table[slot] - 1]] != keys[place]:
                slot = (slot + 1) & (table.shape[0] - 1)
            if not table[slot]:
                count += 1
                if count > limit:
                    break
                table[slot], firsts[count - 1] = count, place
            codes[place] = table[slot] - 1
    return first_places[:count] if count <= limit else None
