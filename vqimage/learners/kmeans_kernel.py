# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""The loops of k-means: splitting points into clusters, merging clusters, and moving entries to their means."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, sqrt
from cython.cimports.vqimage.learners.array_sizes import LAST_SLAB, SLABS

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
                pulls[codes[row], feature] += weights[row] * (points[row, feature] - entries[codes[row], feature])
        for row in range(entries.shape[0]):
            if masses[row] > 0:
                for feature in range(entries.shape[1]):
                    entries[row, feature] += step * pulls[row, feature] / masses[row]


def merge_means(means: Floats, masses: Floats, size: cython.Py_ssize_t) -> Floats:
    """Merge clusters until `size` are left, always the two whose merging adds the least error (Ward, 1963)."""
    columns: cython.double[:, ::1] = means.T.copy()
    weights: cython.double[::1] = masses + 1e-300
    costs: cython.double[::1] = np.empty(len(means))
    least: cython.double[::1] = np.empty(len(means))
    partners: cython.Py_ssize_t[::1] = np.empty(len(means), np.intp)
    count: cython.Py_ssize_t = len(means)
    cluster: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    with cython.nogil:
        for cluster in range(count):
            partners[cluster] = _partner(columns, weights, count, cluster, costs)
            least[cluster] = costs[partners[cluster]]
        while count > size:
            cheapest: cython.Py_ssize_t = _lowest(least, count)
            kept: cython.Py_ssize_t = min(cheapest, partners[cheapest])
            gone: cython.Py_ssize_t = max(cheapest, partners[cheapest])
            weights[kept] += weights[gone]
            count -= 1  # The last cluster moves into the gap.
            for feature in range(columns.shape[0]):
                columns[feature, kept] += (columns[feature, gone] - columns[feature, kept]) * (
                    weights[gone] / weights[kept]
                )
                columns[feature, gone] = columns[feature, count]
            weights[gone], partners[gone], least[gone] = weights[count], partners[count], least[count]
            for cluster in range(count):
                if cluster == kept or partners[cluster] == kept or partners[cluster] == gone:
                    partners[cluster] = _partner(columns, weights, count, cluster, costs)
                    least[cluster] = costs[partners[cluster]]
                elif partners[cluster] == count:
                    partners[cluster] = gone
    return np.asarray(columns)[:, :count].T.copy()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _partner(
    columns: cython.double[:, ::1],
    weights: cython.double[::1],
    count: cython.Py_ssize_t,
    cluster: cython.Py_ssize_t,
    costs: cython.double[::1],
) -> cython.Py_ssize_t:
    """Fill in what merging `cluster` with each other costs, and return the cheapest."""
    other: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    costs[:count] = 0
    for feature in range(columns.shape[0]):
        own: cython.double = columns[feature, cluster]
        for other in range(count):
            costs[other] += (columns[feature, other] - own) * (columns[feature, other] - own)
    own = weights[cluster]
    for other in range(count):
        costs[other] = min(costs[other] * own * (weights[other] / (own + weights[other])), 1e308)
    costs[cluster] = INFINITY
    return _lowest(costs, count)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _lowest(values: cython.double[::1], count: cython.Py_ssize_t) -> cython.Py_ssize_t:
    lowest: cython.Py_ssize_t = 0
    value: cython.double = values[0]
    place: cython.Py_ssize_t
    for place in range(1, count):
        if values[place] < value:
            lowest, value = place, values[place]
    return lowest


def split_means(points: Floats, weights: Floats, size: cython.Py_ssize_t) -> Floats:
    """The means of up to `size` clusters, made by always splitting the one that gains most."""
    splitter: _Splitter = _Splitter(points, weights, size)
    count: cython.Py_ssize_t = 1
    with cython.nogil:
        splitter.plan(0, 0, splitter.points.shape[0])
        while count < size:
            best: cython.Py_ssize_t = _lowest(splitter.changes, count)
            if splitter.changes[best] >= 0:
                break
            splitter.plan(count, splitter.middles[best], splitter.ends[best])
            splitter.plan(best, splitter.starts[best], splitter.middles[best])
            count += 1
    return np.asarray(splitter.means)[np.argsort(splitter.starts[:count])]


@cython.final
@cython.cclass
class _Splitter:
    """Keeps a copy of the points in an order in which every cluster is one range of rows.

    A cluster's best split is at its middle, and changes the squared error by so much.
    """

    points: cython.double[:, ::1]
    weights: cython.double[::1]
    heights: cython.double[::1]  # Along the axis, from the mean.
    mean: cython.double[::1]
    axis: cython.double[::1]
    starts: cython.Py_ssize_t[::1]
    middles: cython.Py_ssize_t[::1]
    ends: cython.Py_ssize_t[::1]
    changes: cython.double[::1]
    means: cython.double[:, ::1]

    def __init__(self, points: Floats, weights: Floats, size: int) -> None:
        self.points, self.weights = points.copy(), weights.copy()
        self.heights = np.empty(len(points))
        self.mean, self.axis = np.empty((2, points.shape[1]))
        self.starts, self.middles, self.ends = np.empty((3, size), np.intp)
        self.changes, self.means = np.empty(size), np.empty((size, points.shape[1]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def plan(self, cluster: cython.Py_ssize_t, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        """Give a cluster these rows, and arrange them for its best split."""
        cut: cython.double = 0
        self._find_mean(start, end)
        self._find_axis(start, end)
        gain: cython.double = self._find_cut(start, end, cython.address(cut))
        middle: cython.Py_ssize_t = self._partition(start, end, cut)
        self.starts[cluster], self.middles[cluster], self.ends[cluster] = start, middle, end
        self.changes[cluster] = -gain if start < middle < end else 0
        feature: cython.Py_ssize_t
        for feature in range(self.mean.shape[0]):
            self.means[cluster, feature] = self.mean[feature]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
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
    @cython.nogil
    @cython.exceptval(check=False)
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
                    pull += self.weights[row] * self.heights[row] * (self.points[row, feature] - self.mean[feature])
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
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_cut(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, cut: cython.p_double) -> cython.double:
        """Set `cut` to the best height between two slabs, and return by how much it lowers the squared error."""
        masses = cython.declare(cython.double[SLABS])
        moments = cython.declare(cython.double[SLABS])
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
        for slab in range(SLABS):
            masses[slab] = moments[slab] = 0
        slabs_per_unit: cython.double = (SLABS - 0.001) / (high - low)
        for row in range(start, end):
            slab = cython.cast(cython.int, (self.heights[row] - low) * slabs_per_unit) & LAST_SLAB
            masses[slab] += self.weights[row]
            moments[slab] += self.weights[row] * self.heights[row]

        best: cython.double = 0
        mass: cython.double = 0
        moment: cython.double = 0
        for slab in range(LAST_SLAB):
            mass += masses[slab]
            moment += moments[slab]
            gain: cython.double = moment * moment * (1 / mass + 1 / max(total - mass, masses[LAST_SLAB]))
            if gain > best:
                best, cut[0] = gain, low + (slab + 1) / slabs_per_unit
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _partition(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, cut: cython.double) -> cython.Py_ssize_t:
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
