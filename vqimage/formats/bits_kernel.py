# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Packs codes of any width into bytes, lowest bit first, as deflate and GIF both do."""

import cython
import numpy as np


class BitWriter:
    """Has room for `bits` in all. A *field* is a row of a value and its width, which is at most 32."""

    def __init__(self, bits: int) -> None:
        self.words = np.empty(bits // 32 + 1, "<u4")

    def add(self, fields: cython.const[cython.uint][:, ::1]) -> None:
        place: cython.Py_ssize_t
        with cython.nogil:
            for place in range(fields.shape[0]):
                self.put(fields[place, 0], fields[place, 1])

    def finish(self) -> bytes:
        """The last byte is filled with zeros."""
        self.put(0, 0)
        return np.asarray(self.words).view(np.uint8)[: (self.written + 7) // 8].tobytes()

    def put(self, value: cython.ulonglong, width: cython.uint) -> cython.void:
        used: cython.uint = self.written & 31
        self.pending |= value << used
        self.words[self.written >> 5] = cython.cast(cython.uint, self.pending)
        self.pending >>= (used + width) & 32
        self.written += width
