# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""The optimal LZ77 parse: the cheapest path through a stream, in literals and in matches from the repeats found.

Only some positions are visited. A match ends where it must, or where a repeat starts that reaches further. A position
is passed over if one further on was reached more cheaply. So the work follows the number of repeats, and not the
stream's length.
"""

import cython
import numpy as np
from cython.cimports.vqimage.formats.png.search_sizes import (
    BIT,
    DISTANCE_SYMBOLS,
    FIRST_LENGTH_VALUE,
    LENGTH_SYMBOLS,
    LONGEST_MATCH,
    NEVER,
    RING,
    RING_GROUP_BITS,
    SHORTEST_MATCH,
)

from vqimage.core.arrays import Integers
from vqimage.formats.png.deflate_symbols import DISTANCES, LENGTHS

# A match may end at so many starts of other repeats.
MOST_ENDS = cython.declare(cython.int, 12)
# A position is passed over unless it is this much cheaper than one further on.
LEAST_LEAD = cython.declare(cython.int, 2 * BIT)
# A greedy match is at least this long, and this much longer than a run.
GREEDY_LEAST = cython.declare(cython.int, 5)
GREEDY_LEAD = cython.declare(cython.int, 3)


def cheapest_parse(
    data: cython.const[cython.uchar][::1],
    start: cython.int,
    repeats: cython.const[cython.int][:, ::1],
    block_ends: cython.const[cython.int][::1],
    prices: cython.const[cython.int][:, ::1],
) -> Integers:
    """Tokens for the data from `start` on. Each block has a row of `prices`: of length symbols, then of distances."""
    path: _Path = _Path(repeats, data.shape[0] - start)
    block: cython.Py_ssize_t = -1
    position: cython.int = start
    with cython.nogil:
        path.reach(start, 0, -1, 0, 0)
        while position < data.shape[0]:
            while block < 0 or position >= block_ends[block]:
                block += 1
                path.set_prices(cython.address(prices[block, 0]))
            path.visit(position, data[position])
            position = path.next_reached(position)
        path.keep(position)
    return path.tokens()


def greedy_parse(
    data: cython.const[cython.uchar][::1], start: cython.int, repeats: cython.const[cython.int][:, ::1]
) -> Integers:
    """Always the longest match, if it is worth its distance. Quick, and good enough for first prices."""
    result = np.empty((data.shape[0] - start, 2), np.uint16)
    tokens: cython.ushort[:, ::1] = result
    count: cython.Py_ssize_t = 0
    repeat: cython.Py_ssize_t = 0
    position: cython.int = start
    end: cython.int = 0
    distance: cython.int = 0
    run_end: cython.int = 0
    with cython.nogil:
        while position < data.shape[0]:
            while repeat < repeats.shape[0] and repeats[repeat, 0] <= position:
                if repeats[repeat, 2] == 1:
                    run_end = repeats[repeat, 1]
                elif repeats[repeat, 1] > end:
                    end, distance = repeats[repeat, 1], repeats[repeat, 2]
                repeat += 1
            run: cython.int = min(run_end - position, LONGEST_MATCH)
            length: cython.int = min(end - position, LONGEST_MATCH)
            if length >= max(run + GREEDY_LEAD, GREEDY_LEAST):
                tokens[count, 0], tokens[count, 1] = FIRST_LENGTH_VALUE + length, distance
            elif run >= SHORTEST_MATCH:
                tokens[count, 0], tokens[count, 1], length = FIRST_LENGTH_VALUE + run, 1, run
            else:
                tokens[count, 0], tokens[count, 1], length = data[position], 0, 1
            position += length
            count += 1
    return result[:count]


class _Path:
    """`ahead` has the best last step to each position that is reached, and `visited` those that paths go on from.

    The *open* repeats are those that cover the position and that no other beats: the longer, the dearer the distance.
    """

    def __init__(self, repeats: object, size: int) -> None:
        self.repeats, self.lengths, self.distances = repeats, LENGTHS.symbols, DISTANCES.symbols
        self.parents, self.visited = np.empty(size + 1, np.intc), np.empty((size + 1, 2), np.uint16)
        self.open_count = self.frontier = self.frontier_cost = 0
        slot: cython.int
        for slot in range(RING):
            self.ahead[slot].cost = NEVER

    def tokens(self) -> Integers:
        """The path that ends at the last position kept."""
        result = np.empty((self.count, 2), np.uint16)
        tokens: cython.ushort[:, ::1] = result
        first: cython.int = self.count
        step: cython.int = self.count - 1
        with cython.nogil:
            while step:
                first -= 1
                tokens[first, 0], tokens[first, 1] = self.visited[step, 0], self.visited[step, 1]
                step = self.parents[step]
        return result[first:].copy()

    def set_prices(self, prices: cython.p_const_int) -> cython.void:
        value: cython.int
        for value in range(self.lengths.shape[0]):
            self.value_prices[value] = prices[self.lengths[value, 0]]
        self.distance_prices = prices + LENGTH_SYMBOLS

    def visit(self, position: cython.int, value: cython.int) -> cython.void:
        cost: cython.int = self.ahead[position & (RING - 1)].cost
        if position >= self.frontier or cost < self.frontier_cost - LEAST_LEAD:
            parent: cython.int = self.keep(position)
            self.reach(position + 1, cost + self.value_prices[value], parent, value, 0)
            while self.next_repeat < self.repeats.shape[0] and self.repeats[self.next_repeat, 0] <= position:
                self._open(position, self.repeats[self.next_repeat, 1], self.repeats[self.next_repeat, 2])
                self.next_repeat += 1
            self._match(position, cost, parent)
        self.ahead[position & (RING - 1)].cost = NEVER

    def keep(self, position: cython.int) -> cython.int:
        step = self.ahead[position & (RING - 1)]
        self.parents[self.count] = step.parent
        self.visited[self.count, 0], self.visited[self.count, 1] = step.value, step.distance
        self.count += 1
        return self.count - 1

    def reach(
        self, position: cython.int, cost: cython.int, parent: cython.int, value: cython.int, distance: cython.int
    ) -> cython.void:
        step = cython.address(self.ahead[position & (RING - 1)])
        if cost < step.cost:
            step.cost, step.parent, step.value, step.distance = cost, parent, value, distance
            self.groups_reached[(position & (RING - 1)) >> RING_GROUP_BITS] = True

    def next_reached(self, position: cython.int) -> cython.int:
        while True:
            position += 1
            if position & (1 << RING_GROUP_BITS) - 1 == 0:
                self.groups_reached[(position - 1 & (RING - 1)) >> RING_GROUP_BITS] = False
                while not self.groups_reached[(position & (RING - 1)) >> RING_GROUP_BITS]:
                    position += 1 << RING_GROUP_BITS
            if self.ahead[position & (RING - 1)].cost < NEVER:
                return position

    def _open(self, position: cython.int, end: cython.int, distance: cython.int) -> cython.void:
        price: cython.int = self.distance_prices[self.distances[distance, 0]]
        slot: cython.int
        for slot in range(self.open_count):
            if (self.open_prices[slot] <= price) & (self.open_ends[slot] >= end):
                return
        kept: cython.int = 0
        for slot in range(self.open_count):
            self._move(slot, kept)
            kept += (self.open_ends[slot] >= position + SHORTEST_MATCH) & (
                (self.open_prices[slot] < price) | (self.open_ends[slot] > end)
            )
        slot = kept = min(kept, DISTANCE_SYMBOLS)
        while slot and self.open_ends[slot - 1] > end:
            self._move(slot - 1, slot)
            slot -= 1
        self.open_ends[slot], self.open_prices[slot], self.open_distances[slot] = end, price, distance
        self.open_count = kept + 1

    def _move(self, source: cython.int, target: cython.int) -> cython.void:
        self.open_ends[target], self.open_prices[target] = self.open_ends[source], self.open_prices[source]
        self.open_distances[target] = self.open_distances[source]

    def _match(self, position: cython.int, cost: cython.int, parent: cython.int) -> cython.void:
        """Reach each end by the cheapest open repeat that gets there."""
        reached: cython.int = position + SHORTEST_MATCH - 1
        later: cython.int = self.next_repeat
        last: cython.int = min(later + MOST_ENDS, self.repeats.shape[0])
        slot: cython.int
        for slot in range(self.open_count):
            end: cython.int = min(self.open_ends[slot], position + LONGEST_MATCH)
            while reached < end:
                while later < last and (self.repeats[later, 0] <= reached or self.repeats[later, 1] <= end):
                    later += 1
                reached = min(self.repeats[later, 0], end) if later < last else end
                value: cython.int = FIRST_LENGTH_VALUE + reached - position
                total: cython.int = cost + self.open_prices[slot] + self.value_prices[value]
                self.reach(reached, total, parent, value, self.open_distances[slot])
                if self.frontier <= position or (reached >= self.frontier and total <= self.frontier_cost):
                    self.frontier, self.frontier_cost = reached, total
