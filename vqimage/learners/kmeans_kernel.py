"""The loops of k-means: splitting points into clusters, and moving entries to their means."""

from heapq import heappop, heappush

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

from vqimage.core.arrays import Floats

POWER_STEPS = cython.declare(cython.int, 3)


def move_to_means(
    entries: cython.double[:, ::1],
    points: cython.const[cython.double][:, ::1],
    weights: cython.const[cython.double][::1],
    codes: cython.const[cython.int][::1],
    step: cython.double,
) -> None:
    """Move each entry `step` times the way to the weighted mean of its points."""
    pulls: cython.double[:, ::1] = np.zeros((entries.shape[0], entries.shape[1]))
    masses: cython.double[::1] = np.zeros(entries.shape[0])
    row: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    with cython.nogil:
        for row in range(points.shape[0]):
            masses[codes[row]] += weights[row]
            for feature in range(points.shape[1]):
                pulls[codes[row], feature] += weights[row] * (
                    points[row, feature] - entries[codes[row], feature]
                )
        for row in range(entries.shape[0]):
            if masses[row] > 0:
                for feature in range(entries.shape[1]):
                    entries[row, feature] += step * pulls[row, feature] / masses[row]


def split_means(points: Floats, weights: Floats, size: int) -> Floats:
    """The means of up to `size` clusters, made by always splitting the one that gains most."""
    splitter: _Splitter = _Splitter(points, weights)
    clusters = [splitter.plan(0, len(points))]
    while len(clusters) < size and clusters[0][0] < 0:
        _, start, middle, end, _ = heappop(clusters)
        heappush(clusters, splitter.plan(start, middle))
        heappush(clusters, splitter.plan(middle, end))
    return np.array([cluster[4] for cluster in sorted(clusters, key=lambda cluster: cluster[1])])


@cython.final
@cython.cclass
class _Splitter:
    """Keeps a copy of the points in an order in which every cluster is one range of rows."""

    points: cython.double[:, ::1]
    weights: cython.double[::1]
    heights: cython.double[::1]  # Along the axis, from the mean.
    mean: cython.double[::1]
    axis: cython.double[::1]

    def __init__(self, points: Floats, weights: Floats) -> None:
        self.points, self.weights = points.copy(), weights.copy()
        self.heights = np.empty(len(points))
        self.mean, self.axis = np.empty((2, points.shape[1]))

    def plan(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> tuple[float, int, int, int, list[float]]:
        """Arrange a cluster for its best split. Returns (change in error, start, middle, end, mean)."""
        cut: cython.double = 0
        self._find_mean(start, end)
        self._find_axis(start, end)
        gain: cython.double = self._find_cut(start, end, cython.address(cut))
        middle: cython.Py_ssize_t = self._partition(start, end, cut)
        mean = [self.mean[feature] for feature in range(self.mean.shape[0])]
        return -gain if start < middle < end else 0.0, start, middle, end, mean

    @cython.cfunc
    def _find_mean(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        row: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        for feature in range(self.points.shape[1]):
            # Summing offsets from a member gives equal points back exactly.
            offset: cython.double = 0
            mass: cython.double = 0
            for row in range(start, end):
                offset += self.weights[row] * (self.points[row, feature] - self.points[start, feature])
                mass += self.weights[row]
            self.mean[feature] = self.points[start, feature] + offset / mass

    @cython.cfunc
    def _find_axis(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        """Power iteration towards the principal axis, from the feature that varies most."""
        row: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        widest: cython.Py_ssize_t = 0
        for feature in range(self.points.shape[1]):
            spread: cython.double = 0
            for row in range(start, end):
                gap: cython.double = self.points[row, feature] - self.mean[feature]
                spread += self.weights[row] * gap * gap
            self.axis[feature] = spread
            widest = feature if spread > self.axis[widest] else widest
        for row in range(start, end):
            self.heights[row] = self.points[row, widest] - self.mean[widest]

        for _ in range(POWER_STEPS):
            length: cython.double = 0
            for feature in range(self.points.shape[1]):
                pull: cython.double = 0
                for row in range(start, end):
                    pull += (
                        self.weights[row]
                        * self.heights[row]
                        * (self.points[row, feature] - self.mean[feature])
                    )
                self.axis[feature] = pull
                length += pull * pull
            if not 0 < length < 1e300:
                return
            length = 1 / sqrt(length)
            for row in range(start, end):
                height: cython.double = 0
                for feature in range(self.points.shape[1]):
                    height += self.axis[feature] * (self.points[row, feature] - self.mean[feature])
                self.heights[row] = height * length

    @cython.cfunc
    def _find_cut(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, cut: cython.p_double
    ) -> cython.double:
        """Set `cut` to the best of 31 heights, and return by how much it lowers the squared error."""
        masses = cython.declare(cython.double[32])
        moments = cython.declare(cython.double[32])
        low: cython.double = self.heights[start]
        high: cython.double = low
        total: cython.double = 0
        row: cython.Py_ssize_t
        slab: cython.int
        for row in range(start, end):
            low, high = min(low, self.heights[row]), max(high, self.heights[row])
            total += self.weights[row]
        if not 1e-300 < high - low < 1e300:
            return 0
        for slab in range(32):
            masses[slab] = moments[slab] = 0
        slabs_per_unit: cython.double = 31.999 / (high - low)
        for row in range(start, end):
            slab = cython.cast(cython.int, (self.heights[row] - low) * slabs_per_unit) & 31
            masses[slab] += self.weights[row]
            moments[slab] += self.weights[row] * self.heights[row]

        best: cython.double = 0
        mass: cython.double = 0
        moment: cython.double = 0
        for slab in range(31):
            mass += masses[slab]
            moment += moments[slab]
            gain: cython.double = moment * moment * (1 / mass + 1 / max(total - mass, masses[31]))
            if gain > best:
                best, cut[0] = gain, low + (slab + 1) / slabs_per_unit
        return best

    @cython.cfunc
    def _partition(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, cut: cython.double
    ) -> cython.Py_ssize_t:
        """Bring the rows below `cut` to the front, and return where the others begin."""
        row: cython.Py_ssize_t
        feature: cython.Py_ssize_t
        for row in range(start, end):
            # Swapping every row is faster than a branch that cannot be predicted.
            self.weights[row], self.weights[start] = self.weights[start], self.weights[row]
            for feature in range(self.points.shape[1]):
                value: cython.double = self.points[row, feature]
                self.points[row, feature] = self.points[start, feature]
                self.points[start, feature] = value
            start += self.heights[row] < cut
        return start
