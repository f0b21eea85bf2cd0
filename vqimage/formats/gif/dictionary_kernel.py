# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return, has-type"
"""LZW's dictionary, and the packing of its codes."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.vqimage.formats.bits_kernel import BitWriter
from cython.cimports.vqimage.formats.gif.lzw_sizes import CODES, SLOT_BITS, SLOTS, WIDEST_CODE

from vqimage.core.arrays import Bytes, Integers

GOLDEN_RATIO = cython.declare(cython.uint, 0x9E3779B1)


class Dictionary:
    """The strings that the decoder knows, as a tree, and the codes written so far.

    `open` is the string that is being spelled, or −1. It is written when the next one begins.
    A slot of the hash table holds a string's parent, its last entry and its code, or 0.
    """

    def __init__(self, pixels: int, index_bits: int) -> None:
        self.codes = np.empty(pixels * 17 // 16 + 4, np.uint16)
        self.index_bits, self.roots = index_bits, 1 << index_bits
        code: cython.int
        for code in range(self.roots):
            self.first_entry[code] = self.last_entry[code] = code
        self._empty()

    def finish(self) -> Integers:
        """All the codes, of which the last is a clear code."""
        if self.open >= 0:
            self.clear()
        return np.array(self.codes[: self.written])

    def child(self, code: cython.int, entry: cython.int) -> cython.int:
        """The string that is `code`'s with `entry` added, or 0, which is a root and so nobody's child."""
        return self.slots[self._slot(code << 8 | entry)] & (CODES - 1)

    def spell(self, code: cython.int, end: cython.p_uchar, count: cython.Py_ssize_t) -> cython.void:
        """Put a string's last `count` entries before `end`."""
        back: cython.Py_ssize_t
        for back in range(count):
            end[-1 - back], code = self.last_entry[code], self.parent[code]

    def begin(self, entry: cython.int) -> cython.void:
        """Write the open string, learn it with `entry` added, and open a new one at `entry`."""
        if self.open >= 0:
            self._write(self.open)
            if self.size < CODES:
                self.last_entry[self.size], self.parent[self.size] = entry, self.open
                self.first_entry[self.size] = self.first_entry[self.open]
                key: cython.uint = self.open << 8 | entry
                slot: cython.uint = self._slot(key)
                if not self.slots[slot]:  # Otherwise the decoder learns a string twice.
                    self.slots[slot] = key << WIDEST_CODE | self.size
                self.width += self.size == 1 << self.width
                self.size += 1
        self.open = entry

    def append(self, entry: cython.int) -> cython.void:
        """Plain LZW: lengthen the open string if it can be, and otherwise begin another."""
        longer: cython.int = self.child(self.open, entry) if self.open >= 0 else 0
        if longer:
            self.open = longer
        else:
            self.begin(entry)

    def clear(self) -> cython.void:
        """Write the open string and a clear code."""
        self._write(self.open)
        self._write(self.roots)
        self._empty()

    def _slot(self, key: cython.uint) -> cython.uint:
        slot: cython.uint = key * GOLDEN_RATIO >> (32 - SLOT_BITS)
        while self.slots[slot] and self.slots[slot] >> WIDEST_CODE != key:
            slot = (slot + 1) & (SLOTS - 1)
        return slot

    def _write(self, code: cython.int) -> cython.void:
        self.codes[self.written] = code
        self.written += 1
        self.bits += self.width

    def _empty(self) -> cython.void:
        memset(self.slots, 0, cython.sizeof(self.slots))
        self.size, self.width, self.open = self.roots + 2, self.index_bits + 1, -1
        self.clears += 1


def pack(
    codes: cython.const[cython.ushort][::1], roots: cython.int, indices: Bytes, index_bits: cython.int
) -> bytes | None:
    """The bits of codes that end in a clear code, for a colour table in which entry i has moved to `indices[i]`.

    The strings are numbered anew to follow that table. None if it is so much longer that they no longer fit.
    """
    moved: cython.const[cython.uchar][::1] = indices
    writer: BitWriter = BitWriter(WIDEST_CODE * (codes.shape[0] + 1))
    clear: cython.int = 1 << index_bits
    size: cython.int = clear + 2
    width: cython.int = index_bits + 1
    highest: cython.int = 0
    place: cython.Py_ssize_t
    with cython.nogil:
        writer.put(clear, width)
        for place in range(codes.shape[0] - 1):
            code: cython.int = moved[codes[place]] if codes[place] < roots else codes[place] - roots + clear
            writer.put(code, width)
            highest = max(highest, code)
            width += size == 1 << width and width < WIDEST_CODE
            size += size < CODES
            if code == clear:
                size, width = clear + 2, index_bits + 1
        writer.put(clear + 1, width)
    return writer.finish() if highest < CODES else None
