# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""LZW for pixels that are settled, but of which some may be spelled in two ways: drawn again, or left as they are."""

import cython
import numpy as np
from cython.cimports.vqimage.formats.gif.dictionary_kernel import Dictionary
from cython.cimports.vqimage.formats.gif.lzw_sizes import BEAM, CODES, WIDEST_CODE

from vqimage.core.arrays import Bytes, Integers

HASH_BITS = cython.declare(cython.int, 14)
GOLDEN_RATIO = cython.declare(cython.uint, 0x9E3779B1)


def choices(
    indices: cython.const[cython.uchar][::1],
    shown: cython.const[cython.uint][::1],
    colors: cython.const[cython.uint][::1],
    transparent: cython.int,
) -> Bytes:
    """Two entries for each pixel: if it shows its colour already, the transparent one and that colour's."""
    result = np.empty((2, indices.shape[0]), np.uint8)
    both: cython.uchar[:, ::1] = result
    # The entry of each colour, by its hash. Where two collide, a choice is lost and no more.
    hashed: cython.uchar[::1] = np.full(1 << HASH_BITS, transparent, np.uint8)
    place: cython.Py_ssize_t
    with cython.nogil:
        for place in range(colors.shape[0]):
            hashed[colors[place] * GOLDEN_RATIO >> (32 - HASH_BITS)] = place
        for place in range(indices.shape[0]):
            entry: cython.int = indices[place]
            if entry == transparent:
                entry = hashed[shown[place] * GOLDEN_RATIO >> (32 - HASH_BITS)]
                both[0, place], both[1, place] = transparent, entry if colors[entry] == shown[place] else transparent
            else:
                both[0, place], both[1, place] = transparent if colors[entry] == shown[place] else entry, entry
    return result


def parse(
    preferred: cython.const[cython.uchar][::1], other: cython.const[cython.uchar][::1], index_bits: int
) -> Integers:
    """The codes of the longest strings that have, at each pixel, one of its two entries.

    A full dictionary is kept for as long as it does better than a new one would.
    """
    length: cython.Py_ssize_t = preferred.shape[0]
    dictionary: Dictionary = Dictionary(length, index_bits)
    start: cython.Py_ssize_t = _parse_until(dictionary, preferred, other, 0, length)
    parts = []
    while start < length:
        fresh: Dictionary = Dictionary(length - start, index_bits)
        end: cython.Py_ssize_t = _parse_until(fresh, preferred, other, start, length)
        written, open = dictionary.written, dictionary.open
        budget: cython.Py_ssize_t = written + fresh.bits // WIDEST_CODE
        reached: cython.Py_ssize_t = start
        with cython.nogil:
            while reached < end and dictionary.written <= budget:
                reached += _next_string(
                    dictionary, cython.address(preferred[reached]), cython.address(other[reached]), end - reached
                )
        if dictionary.written > budget:
            dictionary.written, dictionary.open = written, open
            parts.append(dictionary.finish())
            dictionary = fresh
        start = end
    return np.concatenate([*parts, dictionary.finish()])


@cython.cfunc
def _parse_until(
    dictionary: Dictionary,
    preferred: cython.const[cython.uchar][::1],
    other: cython.const[cython.uchar][::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """Until the dictionary is full, or to the `end`. Returns where it has come to."""
    with cython.nogil:
        while start < end and dictionary.size < CODES:
            start += _next_string(
                dictionary, cython.address(preferred[start]), cython.address(other[start]), end - start
            )
    return start


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _next_string(
    dictionary: Dictionary, preferred: cython.p_const_uchar, other: cython.p_const_uchar, left: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Opens the longest string, and returns its length. All strings that fit so far advance together."""
    strings = cython.declare(cython.int[BEAM][2])  # Two rows: Cython reads the sizes backwards.
    strings[1][0], strings[1][1] = preferred[0], other[0]
    count: cython.int = 1 + (preferred[0] != other[0])
    length: cython.Py_ssize_t = 1
    place: cython.int
    while length < left:
        shorter: cython.p_int = strings[length & 1]
        longer: cython.p_int = strings[~length & 1]
        found: cython.int = 0
        for place in range(count):
            longer[found] = dictionary.child(shorter[place], preferred[length])
            found += longer[found] > 0
            if other[length] != preferred[length]:
                longer[found] = dictionary.child(shorter[place], other[length])
                found += longer[found] > 0
            if found > BEAM - 2:
                break
        if not found:
            break
        count, length = found, length + 1

    best: cython.int = strings[length & 1][0]
    first: cython.int = dictionary.first_entry[best]
    repeats: cython.bint = best == dictionary.open and dictionary.size < CODES
    dictionary.begin(first)
    if repeats and length < left and first in (preferred[length], other[length]):
        best, length = dictionary.size - 1, length + 1  # The string that was just learned. That is how runs grow.
    dictionary.open = best
    return length
