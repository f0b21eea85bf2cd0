# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Finds the distinct values of an array in one pass, through a hash table. `np.unique` would sort them."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.string import memset

from vqimage.core.arrays import Integers

Key = cython.fused_type(cython.uint, cython.ulonglong)
Code = cython.fused_type(cython.uchar, cython.int)

# Fibonacci hashing: the top bits of a key times 2⁶⁴ over the golden ratio.
HASH_MULTIPLIER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
HASH_BITS = cython.declare(cython.int, 64)
# The table starts small, so that few values stay in the cache, and grows when a quarter of it is in use.
FIRST_BITS = cython.declare(cython.int, 13)
GROWTH_BITS = cython.declare(cython.int, 2)
SLOTS_A_VALUE, SPARE_SLOTS = 2, 1024


class Distinct(NamedTuple):
    """For each distinct value, in order of appearance."""

    firsts: Integers
    counts: Integers


def find_distinct(keys: cython.const[Key][::1], codes: Code[::1], limit: cython.Py_ssize_t) -> Distinct | None:
    """None as soon as there are more than `limit`. Unless `codes` is empty, it gets the number of each key's value."""
    limit = min(limit, keys.shape[0])
    most_bits: cython.int = int(SLOTS_A_VALUE * limit + SPARE_SLOTS).bit_length()
    bits: cython.int = min(FIRST_BITS, most_bits)
    table: cython.int[::1] = np.empty(1 << most_bits, np.intc)  # A number plus one, or 0 in a free slot.
    values: cython.ulonglong[::1] = np.empty(limit + 1, np.ulonglong)
    found = np.empty((2, limit + 1), np.intp)
    firsts: cython.Py_ssize_t[::1] = found[0]
    counts: cython.Py_ssize_t[::1] = found[1]
    size: cython.int = 0
    start: cython.Py_ssize_t = 0
    place: cython.Py_ssize_t
    with cython.nogil:
        _refill(table, bits, values, 0)
        while start < keys.shape[0] and size <= limit:
            key: cython.ulonglong = keys[start]
            end: cython.Py_ssize_t = start + 1
            while end < keys.shape[0] and keys[end] == key:  # Graphics are mostly runs.
                end += 1
            slot: cython.Py_ssize_t = _slot(key, cython.address(table[0]), bits, cython.address(values[0]))
            number: cython.int = table[slot] - 1
            if number < 0:
                values[size], firsts[size], counts[size] = key, start, 0
                number, size = size, size + 1
                table[slot] = size
                if size >> (bits - GROWTH_BITS) and bits < most_bits:
                    bits = min(bits + GROWTH_BITS, most_bits)
                    _refill(table, bits, values, size)
            counts[number] += end - start
            for place in range(start, min(end, codes.shape[0])):
                codes[place] = number
            start = end
    return Distinct(*found[:, :size]) if size <= limit else None


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _slot(
    key: cython.ulonglong, table: cython.p_int, bits: cython.int, values: cython.p_ulonglong
) -> cython.Py_ssize_t:
    """Where the key is, or else belongs."""
    slot: cython.ulonglong = (key * HASH_MULTIPLIER) >> (HASH_BITS - bits)
    while table[slot] and values[table[slot] - 1] != key:
        slot = (slot + 1) & ((cython.cast(cython.ulonglong, 1) << bits) - 1)
    return slot


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _refill(table: cython.int[::1], bits: cython.int, values: cython.ulonglong[::1], size: cython.int) -> cython.void:
    memset(cython.address(table[0]), 0, cython.sizeof(cython.int) << bits)
    number: cython.int
    for number in range(size):
        table[_slot(values[number], cython.address(table[0]), bits, cython.address(values[0]))] = number + 1
