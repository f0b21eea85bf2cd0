# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Selects entries from a pool by eager swaps, as FasterPAM does (Schubert and Rousseeuw, 2021).

Each point knows its two nearest entries, so one pass over the points prices a candidate against every entry.
"""

import cython
import numpy as np

from vqimage.core.arrays import Floats, Integers

CHANNELS = cython.declare(cython.const[cython.int], 4)
# An opaque pixel may only take an opaque entry: any other costs this much more.
FORBIDDEN = cython.declare(cython.double, 1e7)
NO_ENTRY = cython.declare(cython.double, 1e30)
# A swap must save more than rounding could, or two equal choices would alternate.
LEAST_GAIN_RATIO = cython.declare(cython.double, 1 + 1e-9)


@cython.final
@cython.cclass
class Selection:
    """At most `size` rows of `pool`, of which the first `fixed` stay. No step raises the weighted squared error."""

    points: cython.const[cython.double][:, ::1]
    weights: cython.const[cython.double][::1]
    pool: cython.const[cython.double][:, ::1]
    rows: cython.int[::1]
    count: cython.Py_ssize_t
    fixed: cython.Py_ssize_t
    nearest: cython.int[::1]
    second: cython.int[::1]
    nearest_error: cython.double[::1]
    second_error: cython.double[::1]
    losses: cython.double[::1]

    def __init__(self, points: Floats, weights: Floats, pool: Floats, start: Integers, fixed: int, size: int) -> None:
        self.points, self.weights, self.pool = points, weights, pool
        self.rows, self.count, self.fixed = np.resize(start, size).astype(np.intc), len(start), fixed
        self.nearest, self.second = np.zeros((2, len(points)), np.intc)
        self.nearest_error, self.second_error = np.zeros((2, len(points)))
        self.losses = np.zeros(size)
        for point in range(len(points)):
            self._rank_all(point)

    def chosen(self) -> tuple[Integers, Integers]:
        """The rows of the pool, and each point's place among them."""
        return np.array(self.rows[: self.count]), np.array(self.nearest)

    def offer(self, candidates: cython.const[cython.int][::1]) -> int:
        """Take each row of the pool that lowers the error. Returns how many were taken."""
        taken: cython.Py_ssize_t = 0
        turn: cython.Py_ssize_t
        with cython.nogil:
            for turn in range(candidates.shape[0]):
                entry: cython.Py_ssize_t = self._entry_for(candidates[turn])
                if entry >= 0:
                    self._put(entry, candidates[turn])
                    taken += 1
        return taken

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _entry_for(self, row: cython.int) -> cython.Py_ssize_t:
        """A free entry, or the one that is missed least once `row` is there, or −1 if nothing is gained."""
        gain: cython.double = 0
        entry: cython.Py_ssize_t
        point: cython.Py_ssize_t
        for entry in range(self.count):
            self.losses[entry] = 0
        for point in range(self.points.shape[0]):
            change: cython.double = min(self._error(point, row), self.second_error[point]) - self.nearest_error[point]
            if change < 0:
                gain -= self.weights[point] * change
            else:
                self.losses[self.nearest[point]] += self.weights[point] * change
        if self.count < self.rows.shape[0]:
            return self.count if gain > 0 else -1
        cheapest: cython.Py_ssize_t = -1
        for entry in range(self.fixed, self.count):
            if self.losses[entry] * LEAST_GAIN_RATIO < gain:
                cheapest, gain = entry, self.losses[entry]
        return cheapest

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _put(self, entry: cython.Py_ssize_t, row: cython.int) -> cython.void:
        self.rows[entry], self.count = row, max(self.count, entry + 1)
        point: cython.Py_ssize_t
        for point in range(self.points.shape[0]):
            if self.nearest[point] == entry or self.second[point] == entry:
                self._rank_all(point)
            else:
                self._rank(point, entry)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _rank_all(self, point: cython.Py_ssize_t) -> cython.void:
        self.nearest_error[point] = self.second_error[point] = NO_ENTRY
        entry: cython.Py_ssize_t
        for entry in range(self.count):
            self._rank(point, entry)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _rank(self, point: cython.Py_ssize_t, entry: cython.Py_ssize_t) -> cython.void:
        error: cython.double = self._error(point, self.rows[entry])
        if error < self.nearest_error[point]:
            self.second[point], self.second_error[point] = self.nearest[point], self.nearest_error[point]
            self.nearest[point], self.nearest_error[point] = entry, error
        elif error < self.second_error[point]:
            self.second[point], self.second_error[point] = entry, error

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _error(self, point: cython.Py_ssize_t, row: cython.int) -> cython.double:
        error: cython.double = 0
        channel: cython.Py_ssize_t
        for channel in range(CHANNELS):
            gap: cython.double = self.points[point, channel] - self.pool[row, channel]
            error += gap * gap
        # The last channel is transparency.
        return error + FORBIDDEN * (self.points[point, CHANNELS - 1] == 0 and self.pool[row, CHANNELS - 1] > 0)
