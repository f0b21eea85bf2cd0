# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Packs codes of any width into bytes, lowest bit first, as deflate and GIF both do, and sizes Huffman codes."""

import cython
import numpy as np

from vqimage.core.arrays import Integers
from vqimage.formats.png.deflate_symbols import DISTANCES, LENGTHS


@cython.final
@cython.cclass
class BitWriter:
    """Has room for `bits` in all. A *field* is a row of a value and its width, which is at most 32."""

    words: cython.uint[::1]
    written: cython.longlong
    pending: cython.ulonglong

    def __init__(self, bits: int) -> None:
        self.words = np.empty(bits // 32 + 1, "<u4")

    def add(self, fields: cython.const[cython.uint][:, ::1]) -> None:
        place: cython.Py_ssize_t
        with cython.nogil:
            for place in range(fields.shape[0]):
                self._put(fields[place, 0], fields[place, 1])

    def add_tokens(
        self, tokens: cython.const[cython.ushort][:, ::1], length_code: Integers, distance_code: Integers
    ) -> None:
        """Deflate's tokens, with codes that have a field for each symbol."""
        lengths: cython.const[cython.uint][:, ::1] = LENGTHS.symbols
        distances: cython.const[cython.uint][:, ::1] = DISTANCES.symbols
        length_fields: cython.const[cython.uint][:, ::1] = length_code
        distance_fields: cython.const[cython.uint][:, ::1] = distance_code
        place: cython.Py_ssize_t
        with cython.nogil:
            for place in range(tokens.shape[0]):
                self._spell(cython.address(lengths[tokens[place, 0], 0]), length_fields)
                self._spell(cython.address(distances[tokens[place, 1], 0]), distance_fields)

    def finish(self) -> bytes:
        """The last byte is filled with zeros."""
        self._put(0, 0)
        return np.asarray(self.words).view(np.uint8)[: (self.written + 7) // 8].tobytes()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _spell(self, tokens: cython.p_const_uint, code: cython.const[cython.uint][:, ::1]) -> cython.void:
        width: cython.uint = code[tokens[0], 1]
        self._put(code[tokens[0], 0] | tokens[1] << width, width + tokens[2])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _put(self, value: cython.ulonglong, width: cython.uint) -> cython.void:
        used: cython.uint = self.written & 31
        self.pending |= value << used
        self.words[self.written >> 5] = cython.cast(cython.uint, self.pending)
        self.pending >>= (used + width) & 32
        self.written += width


def count_symbols(values: cython.const[cython.ushort][:], symbols: cython.const[cython.uint][:, ::1]) -> Integers:
    """How often each symbol occurs, for one column of tokens."""
    counted = np.zeros(286, np.longlong)
    counts: cython.longlong[::1] = counted
    place: cython.Py_ssize_t
    with cython.nogil:
        for place in range(values.shape[0]):
            counts[symbols[values[place], 0]] += 1
    return counted


def code_widths(weights: cython.const[cython.longlong][::1], longest: cython.int) -> Integers:
    """The best widths of at most `longest` bits for two or more rising weights (Larmore and Hirschberg, 1990).

    Each level merges the weights with the sums of pairs from the level before. The cheapest items of the last level
    are taken, with all that they are made of, and each time that a weight is taken its code gets a bit longer.
    """
    count: cython.int = weights.shape[0]
    items: cython.longlong[:, ::1] = np.full((longest + 1, 4 * count + 2), 1 << 56, np.longlong)
    leaves_before: cython.int[:, ::1] = np.zeros((longest + 1, 2 * count + 1), np.intc)
    result = np.zeros(count, np.intc)
    widths: cython.int[::1] = result
    level: cython.int
    place: cython.int
    for level in range(1, longest + 1):
        leaf: cython.int = 0
        for place in range(2 * count - 2):
            pair: cython.longlong = items[level - 1, 2 * (place - leaf)] + items[level - 1, 2 * (place - leaf) + 1]
            is_leaf: cython.bint = leaf < count and weights[leaf] <= pair
            items[level, place] = weights[leaf] if is_leaf else min(pair, 1 << 56)
            leaf += is_leaf
            leaves_before[level, place + 1] = leaf
    taken: cython.int = 2 * count - 2
    for level in range(longest, 0, -1):
        for place in range(leaves_before[level, taken]):
            widths[place] += 1
        taken = 2 * (taken - leaves_before[level, taken])
    return result
