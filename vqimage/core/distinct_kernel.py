# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Finds the distinct values of an array in one pass, through a hash table. `np.unique` would sort them."""

from typing import NamedTuple

import cython
import numpy as np

from vqimage.core.arrays import Integers

Key = cython.fused_type(cython.uint, cython.ulonglong)
Code = cython.fused_type(cython.uchar, cython.int)

# Fibonacci hashing: the top bits of a key times 2⁶⁴ over the golden ratio.
HASH_MULTIPLIER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
HASH_BITS = cython.declare(cython.int, 64)
SLOTS_A_VALUE, SPARE_SLOTS = 2, 1024


class Distinct(NamedTuple):
    """For each distinct value, in order of appearance."""

    firsts: Integers
    counts: Integers


def find_distinct(keys: cython.const[Key][::1], codes: Code[::1], limit: cython.Py_ssize_t) -> Distinct | None:
    """None as soon as there are more than `limit`. Unless `codes` is empty, it gets the number of each key's value."""
    limit = min(limit, keys.shape[0])
    bits: cython.int = int(SLOTS_A_VALUE * limit + SPARE_SLOTS).bit_length()
    table: cython.int[::1] = np.zeros(1 << bits, np.intc)  # A number plus one, or 0 in a free slot.
    slot_mask: cython.Py_ssize_t = table.shape[0] - 1
    values: cython.ulonglong[::1] = np.empty(limit + 1, np.ulonglong)
    found = np.zeros((2, limit + 1), np.intp)
    firsts: cython.Py_ssize_t[::1] = found[0]
    counts: cython.Py_ssize_t[::1] = found[1]
    size: cython.int = 0
    start: cython.Py_ssize_t = 0
    place: cython.Py_ssize_t
    with cython.nogil:
        while start < keys.shape[0] and size <= limit:
            key: cython.ulonglong = keys[start]
            end: cython.Py_ssize_t = start + 1
            while end < keys.shape[0] and keys[end] == key:  # Graphics are mostly runs.
                end += 1
            slot: cython.Py_ssize_t = (key * HASH_MULTIPLIER) >> (HASH_BITS - bits)
            while table[slot] and values[table[slot] - 1] != key:
                slot = (slot + 1) & slot_mask
            if not table[slot]:
                values[size], firsts[size] = key, start
                size += 1
                table[slot] = size
            number: cython.int = table[slot] - 1
            counts[number] += end - start
            for place in range(start, min(end, codes.shape[0])):
                codes[place] = number
            start = end
    return Distinct(*found[:, :size]) if size <= limit else None
