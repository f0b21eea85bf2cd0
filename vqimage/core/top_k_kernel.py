# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Keeps each point's k nearest entries, by exact distance and then by index, from whatever candidates it is shown."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.vqimage.core.search_sizes import SIFT_LANES

from vqimage.core.arrays import Floats, Integers


@cython.final
@cython.cclass
class TopK:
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

    def sift(self, bounds: cython.float[:, ::1], first: cython.Py_ssize_t, unit: cython.double) -> None:
        """Rank the entries from `first` on, but for those whose lower bound, in `unit`s, already rules them out.

        Entries are dealt to lanes in turn, and most lanes are ruled out by their least bound. `bounds` is spoilt.
        """
        least = cython.declare(cython.float[SIFT_LANES])
        count: cython.Py_ssize_t = bounds.shape[1]
        last: cython.Py_ssize_t = self.codes.shape[1] - 1
        point: cython.Py_ssize_t
        lane: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        with cython.nogil:
            for point in range(bounds.shape[0]):
                row: cython.p_float = cython.address(bounds[point, 0])
                limit: cython.float = _limit(self.squares[point, last] / unit)
                if not _find_least(row, count, least, limit):
                    continue
                if self.squares[point, last] == INFINITY:
                    self._seed(point, first, row, count, least)
                    limit = _limit(self.squares[point, last] / unit)
                for lane in range(SIFT_LANES):
                    if least[lane] <= limit:
                        slot = lane
                        while slot < count:
                            if row[slot] <= limit:
                                self._rank(point, first + slot)
                                limit = _limit(self.squares[point, last] / unit)
                            slot += SIFT_LANES

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _seed(
        self,
        point: cython.Py_ssize_t,
        first: cython.Py_ssize_t,
        row: cython.p_float,
        count: cython.Py_ssize_t,
        least: cython.p_const_float,
    ) -> cython.void:
        """Rank the best entry of each of the k best lanes first, so that the limit is tight from the start."""
        lane: cython.Py_ssize_t
        other: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        for lane in range(min(count, SIFT_LANES)):
            better: cython.int = 0
            for other in range(SIFT_LANES):
                better += least[other] < least[lane]
            if better < self.codes.shape[1]:
                slot = lane
                while row[slot] != least[lane] and slot + SIFT_LANES < count:
                    slot += SIFT_LANES
                self._rank(point, first + slot)
                row[slot] = INFINITY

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


def factors(
    rows: cython.const[cython.double][:, ::1],
    centre: cython.const[cython.double][::1],
    unit: cython.double,
    are_entries: cython.bint,
) -> Floats:
    """Centred and scaled rows in float32: (p, |p|², 1) for points, and (−2e, 1, |e|²) for entries.

    Their product is a lower bound of the squared distance, since each square is cut by the greatest rounding error.
    """
    features: cython.Py_ssize_t = rows.shape[1]
    result = np.ones((rows.shape[0], features + 2), np.float32)
    extended: cython.float[:, ::1] = result
    cut: cython.double = 1 - 4 * (features + 4) * float(np.finfo(np.float32).eps)
    scale: cython.double = 1 / unit
    sign: cython.double = -2 if are_entries else 1
    row: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    with cython.nogil:
        for row in range(rows.shape[0]):
            square: cython.double = 0
            for feature in range(features):
                value: cython.double = (rows[row, feature] - centre[feature]) * scale
                extended[row, feature] = sign * value
                square += value * value
            extended[row, features + are_entries] = square * cut
    return result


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
def _find_least(
    bounds: cython.p_const_float, count: cython.Py_ssize_t, least: cython.p_float, limit: cython.float
) -> cython.bint:
    """Fill in each lane's least bound, and say whether any is within the limit."""
    whole: cython.Py_ssize_t = count - count % SIFT_LANES
    within: cython.int = 0
    turn: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    for lane in range(SIFT_LANES):
        least[lane] = INFINITY
    for lane in range(count - whole):
        least[lane] = bounds[whole + lane]
    for turn in range(count // SIFT_LANES):
        for lane in range(SIFT_LANES):
            least[lane] = min(least[lane], bounds[turn * SIFT_LANES + lane])
    for lane in range(SIFT_LANES):
        within += least[lane] <= limit
    return within > 0
