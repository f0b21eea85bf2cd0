# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return, has-type"
"""The dictionary's tree once more, laid out so that a search can weigh all of a string's children at once."""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.vqimage.formats.gif.dictionary_kernel import Dictionary
from cython.cimports.vqimage.formats.gif.lzw_sizes import CODES, ENTRIES, STARTS

from vqimage.core.arrays import Bytes, Floats


class Branches:
    """A string's children lie side by side from `first`, with the colour of their last entry in planes of `points`.

    The fourth plane is 1 for the transparent entry, whose colour is whatever shows through.
    `CODES + entry` is the empty string, whose children are the roots in `starts[entry]`.
    """

    def __init__(self, dictionary: Dictionary, entry_points: Floats, starts: Bytes) -> None:
        points: cython.const[cython.float][:, ::1] = entry_points
        roots: cython.const[cython.uchar][:, ::1] = starts
        self.dictionary = dictionary
        entry: cython.int
        place: cython.int
        for entry in range(points.shape[0]):
            for place in range(4):
                self.entry_points[entry][place] = points[entry, place]
        for entry in range(roots.shape[0]):
            self.first[CODES + entry], self.count[CODES + entry] = entry * STARTS, min(roots.shape[1], STARTS)
            for place in range(self.count[CODES + entry]):
                self._put(entry * STARTS + place, roots[entry, place])

    def update(self) -> cython.void:
        """Catch up with the dictionary."""
        if self.clears != self.dictionary.clears:
            memset(self.count, 0, CODES * cython.sizeof(cython.short))
            self.clears, self.known, self.used = self.dictionary.clears, self.dictionary.roots + 2, ENTRIES * STARTS
        while self.known < self.dictionary.size:
            parent: cython.int = self.dictionary.parent[self.known]
            if self.dictionary.child(parent, self.dictionary.last_entry[self.known]) == self.known:
                self._add(parent, self.known)
            self.known += 1

    def _add(self, parent: cython.int, code: cython.int) -> cython.void:
        count: cython.int = self.count[parent]
        place: cython.int
        if count & (count - 1) == 0:
            for place in range(count):
                self._put(self.used + place, self.codes[self.first[parent] + place])
            self.first[parent] = self.used
            self.used += max(2 * count, 1)
        self._put(self.first[parent] + count, code)
        self.count[parent] += 1

    def _put(self, place: cython.int, code: cython.int) -> cython.void:
        self.codes[place] = code
        plane: cython.int
        for plane in range(4):
            self.points[plane][place] = self.entry_points[self.dictionary.last_entry[code]][plane]
