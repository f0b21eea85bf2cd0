# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Exact nearest-entry search for points of up to four features, through a grid of candidate lists.

A cell lists the entries that can be nearest to some point inside it: typically two or three. Lists are made on
first use, by narrowing the list of the cell's block, so only the space that the points occupy is paid for. The
pruning test is that of Kanungo et al., "An efficient k-means clustering algorithm" (2002).
"""

from math import prod

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.vqimage.core.search_sizes import GRID_AXES, GRID_BATCH, GRID_BLOCK

from vqimage.core.arrays import Array, Floats

Number = cython.fused_type(cython.uchar, cython.float, cython.double)
Real = cython.fused_type(cython.float, cython.double)

# Room for the lists. When it runs out, cells use their block's longer list.
POOL_SLOTS_A_CELL, POOL_SLOTS_AN_ENTRY = 16, 64


class Grid:
    """A search over `entries` that is fast for points between `low` and `high`, and right for all others.

    Searching fills it in, so each thread needs its own. A list is a count in `pool` followed by that many entries
    in rising order, which sends ties to the lowest. The list at 0 has every entry; a cell at 0 is not filled yet.
    """

    def __init__(self, entries: Floats, low: Floats, high: Floats, cells: int) -> None:
        count, features = entries.shape
        padded = np.zeros((count, GRID_AXES))
        padded[:, :features] = entries
        self.entries = padded

        extents = np.zeros(GRID_AXES)
        extents[:features] = high - low
        self.cell_width = _cell_width(extents, cells)
        self.cells_per_unit = 1 / self.cell_width
        along = (extents / self.cell_width).astype(np.intc) + 1
        for axis in range(GRID_AXES):
            self.origin[axis] = low[axis] if axis < features else 0
            self.cells_along[axis] = along[axis]
        self.cell_lists = np.zeros(along.prod(), np.intc)
        self.block_lists = np.zeros(((along + GRID_BLOCK - 1) // GRID_BLOCK).prod(), np.intc)

        pool = np.empty(POOL_SLOTS_A_CELL * cells + POOL_SLOTS_AN_ENTRY * count, np.intc)
        pool[0] = count
        pool[1 : count + 1] = np.arange(count)
        self.pool = pool
        self.pool_used = count + 1

    def nearest(self, point: cython.p_const_double) -> cython.int:
        """The entry nearest to a point of four coordinates. Leaves the distance in `squared_distance`."""
        return self._nearest_among(self._candidates(point), point)

    def _nearest_among(self, first: cython.int, point: cython.p_const_double) -> cython.int:
        best: cython.int = self.pool[first + 1]
        least: cython.double = _squared_distance(point, cython.address(self.entries[best, 0]))
        slot: cython.int
        for slot in range(first + 2, first + 1 + self.pool[first]):
            entry: cython.int = self.pool[slot]
            distance: cython.double = _squared_distance(point, cython.address(self.entries[entry, 0]))
            # Arithmetic, as a branch here could not be predicted.
            best += (entry - best) * (distance < least)
            least = min(least, distance)
        self.squared_distance = least
        return best

    def _candidates(self, point: cython.p_const_double) -> cython.int:
        place = cython.declare(cython.int[GRID_AXES])
        cell: cython.int = 0
        axis: cython.int
        for axis in range(GRID_AXES):
            position: cython.double = (point[axis] - self.origin[axis]) * self.cells_per_unit
            if not 0 <= position < self.cells_along[axis]:  # Also true of NaN.
                return 0
            place[axis] = cython.cast(cython.int, position)
            cell = cell * self.cells_along[axis] + place[axis]
        if self.cell_lists[cell] == 0:
            self.cell_lists[cell] = self._fill_cell(place)
        return self.cell_lists[cell]

    def _fill_cell(self, place: cython.p_const_int) -> cython.int:
        corner = cython.declare(cython.int[GRID_AXES])
        block: cython.int = 0
        axis: cython.int
        for axis in range(GRID_AXES):
            corner[axis] = place[axis] // GRID_BLOCK * GRID_BLOCK
            block = block * ((self.cells_along[axis] + GRID_BLOCK - 1) // GRID_BLOCK) + place[axis] // GRID_BLOCK
        if self.block_lists[block] == 0:
            self.block_lists[block] = self._narrow(0, corner, GRID_BLOCK)
        return self._narrow(self.block_lists[block], place, 1)

    def _narrow(self, parent: cython.int, place: cython.p_const_int, cells_wide: cython.int) -> cython.int:
        """A new list without the entries that the one nearest to a box's centre beats all over that box."""
        count: cython.int = self.pool[parent]
        if count == 1 or self.pool_used + count + 1 > self.pool.shape[0]:
            return parent
        centre = cython.declare(cython.double[GRID_AXES])
        reach = cython.declare(cython.double[GRID_AXES])
        axis: cython.int
        for axis in range(GRID_AXES):
            half: cython.double = 0.5 * min(cells_wide, self.cells_along[axis] - place[axis]) * self.cell_width
            centre[axis] = self.origin[axis] + place[axis] * self.cell_width + half
            # A little more than half, so that rounding never drops an entry that ties.
            reach[axis] = half * 1.000001 + abs(centre[axis]) * 1e-15

        leader: cython.int = 0
        least: cython.double = 1e308
        slot: cython.int
        for slot in range(parent + 1, parent + 1 + count):
            distance: cython.double = _squared_distance(centre, cython.address(self.entries[self.pool[slot], 0]))
            if distance < least:
                least, leader = distance, self.pool[slot]

        start: cython.int = self.pool_used
        end: cython.int = start + 1
        for slot in range(parent + 1, parent + 1 + count):
            entry: cython.int = self.pool[slot]
            swing: cython.double = 0  # How much of the leader's lead the box's best corner takes back.
            for axis in range(GRID_AXES):
                swing += 2 * reach[axis] * abs(self.entries[entry, axis] - self.entries[leader, axis])
            distance = _squared_distance(centre, cython.address(self.entries[entry, 0]))
            self.pool[end] = entry
            end += not distance > (least + swing) * 1.000000001
        self.pool[start] = end - start - 1
        self.pool_used = end
        return start


def search(grid: Grid, points: cython.const[Number][:, ::1], codes: cython.int[::1], distances: Real[::1]) -> None:
    """Fill in each point's nearest entry and the distance to it."""
    # Each step takes a batch of points, so that their waits for memory overlap.
    batch: cython.double[:, ::1] = np.zeros((GRID_BATCH, GRID_AXES))
    lists = cython.declare(cython.int[GRID_BATCH])
    start: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    axis: cython.Py_ssize_t
    with cython.nogil:
        while start < points.shape[0]:
            rows: cython.Py_ssize_t = min(GRID_BATCH, points.shape[0] - start)
            for axis in range(points.shape[1]):
                for row in range(rows):
                    batch[row, axis] = points[start + row, axis]
            for row in range(rows):
                lists[row] = grid._candidates(cython.address(batch[row, 0]))
            for row in range(rows):
                codes[start + row] = grid._nearest_among(lists[row], cython.address(batch[row, 0]))
                distances[start + row] = sqrt(grid.squared_distance)
            start += rows


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _squared_distance(first: cython.p_const_double, second: cython.p_const_double) -> cython.double:
    total: cython.double = (first[0] - second[0]) * (first[0] - second[0])
    axis: cython.int
    for axis in range(1, GRID_AXES):
        total += (first[axis] - second[axis]) * (first[axis] - second[axis])
    return total


def _cell_width(extents: Array, cells: int) -> float:
    """The smallest width, to within a fifth, at which at most `cells` cubes cover a box."""
    sides = extents.tolist()
    width = max(*sides, 1e-100) * 1.01
    while max(sides) > 1e-100 and prod([side * 1.2 // width + 1 for side in sides]) <= cells:
        width /= 1.2
    return width
