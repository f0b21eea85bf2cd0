# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""The one loop of online learning. The rules differ only in which two entries move, and how far."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp

from vqimage.core.arrays import Floats, Integers

RULE_NAMES = ("competitive", "lvq1", "olvq1", "lvq2.1", "lvq3", "glvq")
COMPETITIVE = cython.declare(cython.int, RULE_NAMES.index("competitive"))
LVQ1 = cython.declare(cython.int, RULE_NAMES.index("lvq1"))
OLVQ1 = cython.declare(cython.int, RULE_NAMES.index("olvq1"))
LVQ3 = cython.declare(cython.int, RULE_NAMES.index("lvq3"))
GLVQ = cython.declare(cython.int, RULE_NAMES.index("glvq"))
NONE = cython.declare(cython.Py_ssize_t, -1)

# An entry, its squared distance from the row, and the share of the way to the row that it moves: less than 0 repels.
Move = cython.struct(entry=cython.Py_ssize_t, square=cython.double, step=cython.double)


class Settings(NamedTuple):
    rule: str
    first_rate: float
    window: float
    epsilon: float
    steepness: float


@cython.final
@cython.cclass
class Trainer:
    """Trains entries of the given classes. They are held as columns, so that distances are found side by side."""

    rule: cython.int
    classes: cython.const[cython.Py_ssize_t][::1]
    columns: cython.double[:, ::1]
    squares: cython.double[::1]
    own_rates: cython.double[::1]
    first_rate: cython.double
    window_ratio: cython.double
    epsilon: cython.double
    steepness: cython.double

    def __init__(self, classes: Integers, settings: Settings) -> None:
        self.classes = classes
        self.rule = RULE_NAMES.index(settings.rule)
        self.first_rate, self.epsilon, self.steepness = settings.first_rate, settings.epsilon, settings.steepness
        self.window_ratio = ((1 - settings.window) / (1 + settings.window)) ** 2
        self.squares, self.own_rates = np.empty(len(classes)), np.full(len(classes), self.first_rate)

    def train(
        self,
        vectors: Floats,
        rows: cython.const[cython.double][:, ::1],
        row_classes: cython.const[cython.Py_ssize_t][::1],
        rate: cython.double,
        measured: cython.Py_ssize_t,
    ) -> tuple[float, Integers, Floats]:
        """Move `vectors` by one step for each row. Only the first `measured` features count in the distance.

        Returns the sum of the errors, and for each row the two entries that were picked and their steps.
        """
        self.columns = columns = vectors.T.copy()
        moved, stepped = np.empty((rows.shape[0], 2), np.intp), np.empty((rows.shape[0], 2))
        entries: cython.Py_ssize_t[:, ::1] = moved
        steps: cython.double[:, ::1] = stepped
        moves = cython.declare(Move[2])
        error: cython.double = 0
        row: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        which: cython.int
        with cython.nogil:
            for row in range(rows.shape[0]):
                self._measure(cython.address(rows[row, 0]), measured)
                error += self._decide(row_classes[row], rate, moves)
                for which in range(2):
                    entry: cython.Py_ssize_t = moves[which].entry
                    entries[row, which], steps[row, which] = entry, moves[which].step
                    for feature in range(self.columns.shape[0] if moves[which].step else 0):
                        self.columns[feature, entry] += moves[which].step * (
                            rows[row, feature] - self.columns[feature, entry]
                        )
        vectors[:] = columns.T
        return error, moved, stepped

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _measure(self, row: cython.p_const_double, measured: cython.Py_ssize_t) -> cython.void:
        squares: cython.p_double = cython.address(self.squares[0])
        count: cython.Py_ssize_t = self.squares.shape[0]
        entry: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        for entry in range(count):
            squares[entry] = 0
        for feature in range(measured):
            column: cython.p_double = cython.address(self.columns[feature, 0])
            value: cython.double = row[feature]
            for entry in range(count):
                squares[entry] += (value - column[entry]) * (value - column[entry])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _decide(self, label: cython.Py_ssize_t, rate: cython.double, moves: cython.pointer[Move]) -> cython.double:
        """Fill in the two moves for a row of class `label`, and return its error."""
        if self.rule == GLVQ:
            return self._decide_by_margin(label, rate, moves)
        moves[0] = self._nearest(NONE, NONE, True)
        moves[1] = Move(0, 0, 0)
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
        return moves[0].square > moves[1].square

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _nearest(self, skipped: cython.Py_ssize_t, label: cython.Py_ssize_t, others: cython.bint) -> Move:
        """Of class `label`, or of the `others`, but not the `skipped` entry. At infinity if there is none."""
        best: Move = Move(0, INFINITY, 0)
        entry: cython.Py_ssize_t
        for entry in range(self.squares.shape[0]):
            if self.squares[entry] < best.square and entry != skipped and (self.classes[entry] != label) == others:
                best.entry, best.square = entry, self.squares[entry]
        return best
