# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Keeps each point's k nearest entries, by exact distance and then by index, from whatever candidates it is shown."""

import cython
import numpy as np

from vqimage.core.arrays import Floats, Integers


@cython.final
@cython.cclass
class Ranking:
    """`codes` and `squares` are (points, k), nearest first. They start as an impossible index and infinity."""

    points: cython.const[cython.double][:, ::1]
    entries: cython.const[cython.double][:, ::1]
    codes: cython.int[:, ::1]
    squares: cython.double[:, ::1]

    def __init__(self, points: Floats, entries: Floats, codes: Integers, squares: Floats) -> None:
        codes[:], squares[:] = len(entries), np.inf
        self.points, self.entries, self.codes, self.squares = points, entries, codes, squares

    def consider(self, candidates: cython.const[cython.Py_ssize_t][:, ::1]) -> None:
        """Rank a row of distinct entries for each point."""
        point: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        with cython.nogil:
            for point in range(candidates.shape[0]):
                for slot in range(candidates.shape[1]):
                    if candidates[point, slot] < self.entries.shape[0]:
                        self._rank(point, candidates[point, slot])

    def sift(self, bounds: cython.const[cython.float][:, ::1], first: cython.Py_ssize_t, unit: cython.double) -> None:
        """Rank the entries from `first` on, but for those whose lower bound, in `unit`s, already rules them out."""
        last: cython.Py_ssize_t = self.codes.shape[1] - 1
        point: cython.Py_ssize_t
        start: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        with cython.nogil:
            for point in range(bounds.shape[0]):
                row: cython.p_const_float = cython.address(bounds[point, 0])
                limit: cython.float = _limit(self.squares[point, last] / unit)
                for start in range(0, bounds.shape[1], 64):
                    if start + 64 <= bounds.shape[1] and not _any_within(row + start, limit):
                        continue
                    for slot in range(start, min(start + 64, bounds.shape[1])):
                        if row[slot] <= limit:
                            self._rank(point, first + slot)
                            limit = _limit(self.squares[point, last] / unit)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _rank(self, point: cython.Py_ssize_t, entry: cython.Py_ssize_t) -> cython.void:
        square: cython.double = 0
        feature: cython.Py_ssize_t
        for feature in range(self.points.shape[1]):
            gap: cython.double = self.points[point, feature] - self.entries[entry, feature]
            square += gap * gap
        slot: cython.Py_ssize_t = self.codes.shape[1]
        while slot and (
            square < self.squares[point, slot - 1]
            or (square == self.squares[point, slot - 1] and entry < self.codes[point, slot - 1])
        ):
            slot -= 1
            if slot + 1 < self.codes.shape[1]:
                self.codes[point, slot + 1], self.squares[point, slot + 1] = (
                    self.codes[point, slot],
                    self.squares[point, slot],
                )
        if slot < self.codes.shape[1]:
            self.codes[point, slot], self.squares[point, slot] = entry, square


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _limit(square: cython.double) -> cython.float:
    """Rounded up, and past whatever underflowed in the bounds."""
    return cython.cast(cython.float, min(square * 1.000001 + 1e-30, 1e38))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _any_within(bounds: cython.p_const_float, limit: cython.float) -> cython.bint:
    within: cython.int = 0
    slot: cython.int
    for slot in range(64):
        within += bounds[slot] <= limit
    return within > 0
