# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""A distance that is learned: |Ω(x − w)|², with one matrix Ω or several.

The relevance matrix is Λ = ΩᵀΩ, and its trace stays 1. No sum here goes through BLAS, so every CPU learns the same.
"""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.vqimage.learners.array_sizes import LANES

from vqimage.core.arrays import Floats

# How fast the usual size of the gradient follows each batch's.
FORGETTING = cython.declare(cython.double, 0.1)


class Metric:
    """Learns `projection`: a scale for each feature, a (rank, features) matrix, or a stack of such matrices.

    It lowers the rows' mean loss plus `sparsity` times the sum of the lengths of Ω's columns. That penalty, a group
    lasso, takes the relevance from features that only fit noise.
    """

    def __init__(self, projection: Floats, sparsity: float) -> None:
        self.diagonal, self.sparsity = projection.ndim == 1, sparsity
        self.matrices = matrices = np.array(projection, order="C", ndmin=3)
        self.features = matrices.shape[2]
        self.rank = self.features if self.diagonal else matrices.shape[1]
        self.transposes, self.gradients = matrices.transpose(0, 2, 1).copy(), np.zeros(matrices.shape)
        self.mean_squares = np.zeros(len(matrices))
        self.lengths, self.projected_gap = np.empty(self.features), np.empty(self.rank)

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the matrices, and of the gradients that were gathered since the last descent."""
        return np.array(self.matrices), np.array(self.gradients)

    def project(self, matrix: cython.Py_ssize_t, vector: cython.p_const_double, projected: cython.p_double) -> None:
        feature: cython.Py_ssize_t
        if self.diagonal:
            for feature in range(self.features):
                projected[feature] = self.matrices[matrix, 0, feature] * vector[feature]
        else:
            _combine(cython.address(self.transposes[matrix, 0, 0]), vector, self.features, projected, self.rank)

    def pull(
        self, matrix: cython.Py_ssize_t, gap: cython.p_const_double, slope: cython.double, direction: cython.p_double
    ) -> None:
        """Set `direction` to Λ·gap, and gather Ω's gradient. `slope` is the loss's, by the squared distance."""
        projected: cython.p_double = cython.address(self.projected_gap[0])
        axis: cython.Py_ssize_t
        self.project(matrix, gap, projected)
        if self.diagonal:
            self.project(matrix, projected, direction)
            for axis in range(self.rank):
                self.gradients[matrix, 0, axis] += 2 * slope * projected[axis] * gap[axis]
        else:
            _combine(cython.address(self.matrices[matrix, 0, 0]), projected, self.rank, direction, self.features)
            for axis in range(self.rank):
                gradient: cython.p_double = cython.address(self.gradients[matrix, axis, 0])
                add_multiple(gradient, 2 * slope * projected[axis], gap, self.features)

    def descend(self, rate: cython.double, rows: cython.Py_ssize_t) -> None:
        """One step for the last `rows` rows. It is about `rate` long on any table, as in RMSprop."""
        size: cython.Py_ssize_t = self.matrices.shape[1] * self.features
        matrix: cython.Py_ssize_t
        place: cython.Py_ssize_t
        for matrix in range(self.matrices.shape[0]):
            gradient: cython.p_double = cython.address(self.gradients[matrix, 0, 0])
            self._add_penalty(matrix, self.sparsity * rows)
            square: cython.double = squared_length(gradient, size)
            usual: cython.double = self.mean_squares[matrix] or square
            self.mean_squares[matrix] = usual = usual + FORGETTING * (square - usual)
            if usual > 0:
                add_multiple(cython.address(self.matrices[matrix, 0, 0]), -rate / sqrt(usual), gradient, size)
            for place in range(size):
                gradient[place] = 0
            self._normalize(matrix)

    def _add_penalty(self, matrix: cython.Py_ssize_t, weight: cython.double) -> None:
        """The gradient of the sum of the columns' lengths, among matrices of length 1."""
        lengths: cython.p_double = cython.address(self.lengths[0])
        total: cython.double = 0
        feature: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        for feature in range(self.features):
            column: cython.p_double = cython.address(self.transposes[matrix, feature, 0])
            lengths[feature] = sqrt(squared_length(column, self.transposes.shape[2]))
            total += lengths[feature]
        for feature in range(self.features):
            lengths[feature] = weight * (1 / lengths[feature] - total) if lengths[feature] > 0 else 0
        for axis in range(self.matrices.shape[1]):
            gradient: cython.p_double = cython.address(self.gradients[matrix, axis, 0])
            values: cython.p_double = cython.address(self.matrices[matrix, axis, 0])
            for feature in range(self.features):
                gradient[feature] += lengths[feature] * values[feature]

    def _normalize(self, matrix: cython.Py_ssize_t) -> None:
        values: cython.p_double = cython.address(self.matrices[matrix, 0, 0])
        scale: cython.double = 1 / sqrt(squared_length(values, self.matrices.shape[1] * self.features))
        axis: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        place: cython.Py_ssize_t
        for place in range(self.matrices.shape[1] * self.features):
            values[place] *= scale
        for feature in range(self.features):
            column: cython.p_double = cython.address(self.transposes[matrix, feature, 0])
            for axis in range(self.matrices.shape[1]):
                column[axis] = values[axis * self.features + feature]


def add_multiple(
    total: cython.p_double, factor: cython.double, values: cython.p_const_double, count: cython.Py_ssize_t
) -> None:
    place: cython.Py_ssize_t
    for place in range(count):
        total[place] += factor * values[place]


def squared_length(values: cython.p_const_double, count: cython.Py_ssize_t) -> cython.double:
    """In several sums side by side, since the compiler may not reorder one."""
    sums = cython.declare(cython.double[LANES])
    total: cython.double = 0
    turn: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    for lane in range(LANES):
        sums[lane] = 0
    for turn in range(count // LANES):
        for lane in range(LANES):
            sums[lane] += values[turn * LANES + lane] * values[turn * LANES + lane]
    for lane in range(count - count % LANES, count):
        total += values[lane] * values[lane]
    for lane in range(LANES):
        total += sums[lane]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _combine(
    rows: cython.p_const_double,
    factors: cython.p_const_double,
    count: cython.Py_ssize_t,
    total: cython.p_double,
    width: cython.Py_ssize_t,
) -> cython.void:
    """The sum of `count` rows, each times its factor. Four at a time, which spares most trips to `total`."""
    row: cython.Py_ssize_t = 0
    place: cython.Py_ssize_t
    for place in range(width):
        total[place] = 0
    while row + 4 <= count:
        first: cython.p_const_double = rows + row * width
        a: cython.double = factors[row]
        b: cython.double = factors[row + 1]
        c: cython.double = factors[row + 2]
        d: cython.double = factors[row + 3]
        for place in range(width):
            total[place] += (a * first[place] + b * first[width + place]) + (
                c * first[2 * width + place] + d * first[3 * width + place]
            )
        row += 4
    while row < count:
        add_multiple(total, factors[row], rows + row * width, width)
        row += 1
