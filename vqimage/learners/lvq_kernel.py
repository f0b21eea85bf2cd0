# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""The one loop of online learning. The rules differ only in which two entries move, and how far."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.vqimage.learners.metric_kernel import Metric, add_multiple, squared_length

from vqimage.core.arrays import Floats, Integers

RULE_NAMES = ("competitive", "lvq1", "olvq1", "lvq2.1", "lvq3", "glvq")
COMPETITIVE = cython.declare(cython.int, RULE_NAMES.index("competitive"))
LVQ1 = cython.declare(cython.int, RULE_NAMES.index("lvq1"))
OLVQ1 = cython.declare(cython.int, RULE_NAMES.index("olvq1"))
LVQ3 = cython.declare(cython.int, RULE_NAMES.index("lvq3"))
GLVQ = cython.declare(cython.int, RULE_NAMES.index("glvq"))
NONE = cython.declare(cython.Py_ssize_t, -1)

# Under a learned metric a move costs far more than a distance, so one of less than this share of the rate is skipped.
LEAST_STEP = cython.declare(cython.double, 1e-3)

# An entry, its squared distance from the row, the share of the way to the row that it moves (less than 0 repels),
# and the slope of the loss by that squared distance.
Move = cython.struct(entry=cython.Py_ssize_t, square=cython.double, step=cython.double, slope=cython.double)


class Settings(NamedTuple):
    rule: str
    first_rate: float
    window: float
    epsilon: float
    steepness: float


@cython.final
@cython.cclass
class Trainer:
    """Trains a copy of `vectors`, which are entries of the given classes.

    `columns` holds the entries as distances see them, side by side: projected, if there is a metric.
    """

    rule: cython.int
    classes: cython.const[cython.Py_ssize_t][::1]
    entries: cython.double[:, ::1]
    columns: cython.double[:, ::1]
    squares: cython.double[::1]
    own_rates: cython.double[::1]
    first_rate: cython.double
    window_ratio: cython.double
    epsilon: cython.double
    steepness: cython.double
    metric: Metric
    owners: cython.const[cython.Py_ssize_t][::1]
    batch: cython.Py_ssize_t
    gap: cython.double[::1]
    direction: cython.double[::1]
    projected: cython.double[::1]

    def __init__(self, vectors: Floats, classes: Integers, settings: Settings) -> None:
        self.entries, self.columns, self.classes = vectors.copy(), vectors.T.copy(), classes
        self.rule = RULE_NAMES.index(settings.rule)
        self.first_rate, self.epsilon, self.steepness = settings.first_rate, settings.epsilon, settings.steepness
        self.window_ratio = ((1 - settings.window) / (1 + settings.window)) ** 2
        self.squares, self.own_rates = np.empty(len(classes)), np.full(len(classes), self.first_rate)

    def use_metric(self, metric: Metric, owners: Integers, batch: int) -> None:
        """Measure each entry by the matrix that `owners` names, and let the matrices descend after each batch."""
        self.metric, self.owners, self.batch = metric, owners, batch
        self.columns, self.projected = np.empty((metric.rank, len(owners))), np.empty(metric.rank)
        self.gap, self.direction = np.empty((2, metric.features))
        self._project_entries(0, len(owners))

    def vectors(self) -> Floats:
        return np.array(np.asarray(self.columns).T if self.metric is None else self.entries, order="C")

    def train(
        self,
        rows: cython.const[cython.double][:, ::1],
        row_classes: cython.const[cython.Py_ssize_t][::1],
        rate: cython.double,
        metric_rate: cython.double,
    ) -> float:
        """Take one step for each row, and return the sum of the errors."""
        moves = cython.declare(Move[2])
        error: cython.double = 0
        number: cython.Py_ssize_t
        with cython.nogil:
            for number in range(rows.shape[0]):
                row: cython.p_const_double = cython.address(rows[number, 0])
                if self.metric is None:
                    self._measure(row, 0, self.squares.shape[0])
                    error += self._decide(row_classes[number], rate, moves)
                    self._move(moves[0], row)
                    self._move(moves[1], row)
                else:
                    self._measure_by_metric(row)
                    error += self._decide(row_classes[number], rate, moves)
                    if moves[0].step - moves[1].step > LEAST_STEP * rate:
                        self._move_by_metric(moves[0], row)
                        self._move_by_metric(moves[1], row)
                    if (number + 1) % self.batch == 0:
                        self.metric.descend(metric_rate, self.batch)
                        self._project_entries(0, self.squares.shape[0])
        return error

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _measure(self, row: cython.p_const_double, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        squares: cython.p_double = cython.address(self.squares[0])
        entry: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        for entry in range(start, end):
            squares[entry] = 0
        for feature in range(self.columns.shape[0]):
            column: cython.p_double = cython.address(self.columns[feature, 0])
            value: cython.double = row[feature]
            for entry in range(start, end):
                squares[entry] += (value - column[entry]) * (value - column[entry])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _measure_by_metric(self, row: cython.p_const_double) -> cython.void:
        """The row is projected once for each run of entries that share a matrix."""
        start: cython.Py_ssize_t = 0
        end: cython.Py_ssize_t
        for end in range(1, self.owners.shape[0] + 1):
            if end == self.owners.shape[0] or self.owners[end] != self.owners[start]:
                self.metric.project(self.owners[start], row, cython.address(self.projected[0]))
                self._measure(cython.address(self.projected[0]), start, end)
                start = end

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _move(self, move: Move, row: cython.p_const_double) -> cython.void:
        feature: cython.Py_ssize_t
        for feature in range(self.columns.shape[0] if move.step else 0):
            self.columns[feature, move.entry] += move.step * (row[feature] - self.columns[feature, move.entry])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _move_by_metric(self, move: Move, row: cython.p_const_double) -> cython.void:
        """Along Λ(x − w). A step of 1 would reach the point of that line that is nearest to the row."""
        entry: cython.p_double = cython.address(self.entries[move.entry, 0])
        direction: cython.p_double = cython.address(self.direction[0])
        feature: cython.Py_ssize_t
        for feature in range(self.gap.shape[0]):
            self.gap[feature] = row[feature] - entry[feature]
        self.metric.pull(self.owners[move.entry], cython.address(self.gap[0]), move.slope, direction)
        length: cython.double = squared_length(direction, self.gap.shape[0])
        if length > 0:
            add_multiple(entry, move.step * move.square / length, direction, self.gap.shape[0])
            self._project_entries(move.entry, move.entry + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _project_entries(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        projected: cython.p_double = cython.address(self.projected[0])
        entry: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        for entry in range(start, end):
            self.metric.project(self.owners[entry], cython.address(self.entries[entry, 0]), projected)
            for axis in range(self.columns.shape[0]):
                self.columns[axis, entry] = projected[axis]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _decide(self, label: cython.Py_ssize_t, rate: cython.double, moves: cython.pointer[Move]) -> cython.double:
        """Fill in the two moves for a row of class `label`, and return its error."""
        if self.rule == GLVQ:
            return self._decide_by_margin(label, rate, moves)
        moves[0] = self._nearest(NONE, NONE, True)
        moves[1] = Move(0, 0, 0, 0)
        right: cython.bint = self.classes[moves[0].entry] == label
        if self.rule == COMPETITIVE:
            moves[0].step = rate
            return moves[0].square
        if self.rule == LVQ1:
            moves[0].step = rate if right else -rate
        elif self.rule == OLVQ1:
            own: cython.double = self.own_rates[moves[0].entry]
            moves[0].step = own if right else -own
            self.own_rates[moves[0].entry] = min(own / (1 + moves[0].step), self.first_rate)
        else:  # LVQ2.1 and LVQ3.
            moves[1] = self._nearest(moves[0].entry, NONE, True)
            second_right: cython.bint = self.classes[moves[1].entry] == label
            if right != second_right and moves[0].square > self.window_ratio * moves[1].square:
                moves[0].step = rate if right else -rate
                moves[1].step = -moves[0].step
            elif right and second_right and self.rule == LVQ3 and moves[1].square < INFINITY:
                moves[0].step = moves[1].step = self.epsilon * rate
        return not right

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _decide_by_margin(
        self, label: cython.Py_ssize_t, rate: cython.double, moves: cython.pointer[Move]
    ) -> cython.double:
        moves[0], moves[1] = self._nearest(NONE, label, False), self._nearest(NONE, label, True)
        total: cython.double = moves[0].square + moves[1].square
        if 0 < total < INFINITY:
            loss: cython.double = 1 / (1 + exp(self.steepness * (moves[1].square - moves[0].square) / total))
            pull: cython.double = rate * 4 * loss * (1 - loss) / total
            moves[0].step, moves[1].step = pull * moves[1].square, -pull * moves[0].square
            slope: cython.double = 2 * self.steepness * loss * (1 - loss) / total
            moves[0].slope, moves[1].slope = slope * (moves[1].square / total), -slope * (moves[0].square / total)
        return moves[0].square > moves[1].square

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _nearest(self, skipped: cython.Py_ssize_t, label: cython.Py_ssize_t, others: cython.bint) -> Move:
        """Of class `label`, or of the `others`, but not the `skipped` entry. At infinity if there is none."""
        best: Move = Move(0, INFINITY, 0, 0)
        entry: cython.Py_ssize_t
        for entry in range(self.squares.shape[0]):
            if self.squares[entry] < best.square and entry != skipped and (self.classes[entry] != label) == others:
                best.entry, best.square = entry, self.squares[entry]
        return best
