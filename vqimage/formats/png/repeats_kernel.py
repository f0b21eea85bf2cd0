# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Finds the exact LZ77 matches in a stream, working on its runs of equal bytes, so that flat areas cost little.

A *repeat* is a stretch of any length that equals the bytes at some distance before it. Every part of it is a match.
Repeats are looked up where a run ends, in hash chains keyed by the next few runs, and are then extended both ways.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.vqimage.formats.png.search_sizes import HASH_BITS, LONGEST_MATCH, SHORTEST_MATCH, WINDOW_SIZE

from vqimage.core.arrays import Integers

# The chains are keyed by 2, 4 and 8 runs.
CHAINS = cython.declare(cython.int, 3)
MOST_KEY_RUNS = cython.declare(cython.int, 8)
REPEATS_A_RUN = 5
GOLDEN_RATIO = cython.declare(cython.uint, 0x9E3779B1)
LOWEST_BITS = cython.declare(cython.ulonglong, 0x0101010101010101)

Span = cython.struct(start=cython.int, end=cython.int)


def find_repeats(
    data: cython.const[cython.uchar][::1],
    start: cython.int,
    line: cython.int,
    depth: cython.int,
    hints: cython.const[cython.int][:, ::1],
) -> Integers:
    """Rows of (start, end, distance) from `start` on, in order of their starts.

    `line` is the distance to the row above, `depth` the candidates from each chain, and `hints` are rows of
    (position, distance) where matches are known to begin.
    """
    run_starts: cython.int[::1] = np.empty(data.shape[0] + MOST_KEY_RUNS + 2, np.intc)
    with cython.nogil:
        runs: cython.int = _find_runs(cython.address(data[0]), data.shape[0], cython.address(run_starts[0]))
    finder: _Finder = _Finder(data, start, run_starts, runs, REPEATS_A_RUN * runs + hints.shape[0])
    near_end: cython.int = min(2 + depth // 4, MOST_KEY_RUNS)
    hint: cython.Py_ssize_t = 0
    run: cython.int
    with cython.nogil:
        for run in range(runs):
            end: cython.int = run_starts[run + 1]
            while hint < hints.shape[0] and hints[hint, 0] < end:
                finder.add_around(hints[hint, 0], hints[hint, 1])
                hint += 1
            if end > start:
                finder.add(Span(max(run_starts[run] + 1, start), end), 1)
            if run + 1 < runs:
                if end > start:
                    finder.add_around(end - 1, line)
                # Deep inside a repeat, a better one can wait: it is found later, and extended back.
                finder.search(run, depth * (end > start and run_starts[run + near_end] > finder.farthest))
    return np.asarray(finder.repeats)[: finder.count]


@cython.final
@cython.cclass
class _Finder:
    """`latest[distance]` is the last repeat that was found at that distance, so that none is extended twice."""

    data: cython.const[cython.uchar][::1]
    start: cython.int
    run_starts: cython.int[::1]
    head: cython.int[:, ::1]
    prev: cython.int[:, ::1]
    latest: cython.int[:, ::1]
    repeats: cython.int[:, ::1]
    count: cython.int
    farthest: cython.int

    def __init__(self, data: object, start: int, run_starts: object, runs: int, capacity: int) -> None:
        self.data, self.start, self.run_starts = data, start, run_starts
        self.head = np.full((CHAINS, 1 << HASH_BITS), -1, np.intc)
        self.prev = np.empty((CHAINS, runs), np.intc)
        self.latest = np.zeros((WINDOW_SIZE + 1, 2), np.intc)
        self.repeats = np.empty((capacity, 3), np.intc)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def search(self, run: cython.int, depth: cython.int) -> cython.void:
        """Enter a run's end in the chains, and keep the candidates that reach further than all nearer ones do."""
        data: cython.p_const_uchar = cython.address(self.data[0])
        ends: cython.p_int = cython.address(self.run_starts[1])
        position: cython.int = ends[run] - 1
        covered: Span = Span(position, position + 2)
        tried: cython.int = 1
        key: cython.uint = (data[position] << 8 | data[position + 1]) * GOLDEN_RATIO
        keyed: cython.int = run + 1
        chain: cython.int
        for chain in range(CHAINS):
            while keyed < run + (2 << chain) - 1 and ends[keyed] < self.data.shape[0]:
                key = (key + ((ends[keyed] - ends[keyed - 1]) << 8 | data[ends[keyed]])) * GOLDEN_RATIO
                keyed += 1
            slot: cython.uint = key >> (32 - HASH_BITS)
            candidate: cython.int = self.head[chain, slot]
            self.prev[chain, run], self.head[chain, slot] = candidate, run
            left: cython.int = depth
            while left and candidate >= 0 and ends[run] - ends[candidate] <= WINDOW_SIZE:
                distance: cython.int = ends[run] - ends[candidate]
                candidate = self.prev[chain, candidate]
                if distance > tried:
                    tried, left = distance, left - 1
                    if not (self._repeats_at(covered.end, distance) | self._repeats_at(covered.start - 1, distance)):
                        continue
                    known: cython.bint = self.latest[distance, 1] > position
                    repeat: Span = self._around(position, distance)
                    if repeat.start < covered.start or repeat.end > covered.end:
                        covered = Span(min(covered.start, repeat.start), max(covered.end, repeat.end))
                        if not known:
                            self.add(repeat, distance)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _repeats_at(self, position: cython.int, distance: cython.int) -> cython.bint:
        return distance <= position < self.data.shape[0] and self.data[position] == self.data[position - distance]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def add_around(self, position: cython.int, distance: cython.int) -> cython.void:
        if 1 < distance <= min(position, WINDOW_SIZE) and self.latest[distance, 1] <= position:
            self.add(self._around(position, distance), distance)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def add(self, repeat: Span, distance: cython.int) -> cython.void:
        if repeat.end - repeat.start < SHORTEST_MATCH or self.count == self.repeats.shape[0]:
            return
        self.latest[distance, 0], self.latest[distance, 1] = repeat.start, repeat.end
        self.farthest = max(self.farthest, repeat.end)
        rows: cython.p_int = cython.address(self.repeats[0, 0])
        at: cython.Py_ssize_t = 3 * self.count
        while at and rows[at - 3] > repeat.start:
            rows[at], rows[at + 1], rows[at + 2] = rows[at - 3], rows[at - 2], rows[at - 1]
            at -= 3
        rows[at], rows[at + 1], rows[at + 2] = repeat.start, repeat.end, distance
        self.count += 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _around(self, position: cython.int, distance: cython.int) -> Span:
        if self.latest[distance, 1] > position:
            return Span(self.latest[distance, 0], self.latest[distance, 1])
        here: cython.p_const_uchar = cython.address(self.data[position])
        before: cython.int = min(position - max(self.start, distance), LONGEST_MATCH)
        return Span(
            position - _equal_before(here, here - distance, before),
            position + _equal_from(here, here - distance, self.data.shape[0] - position),
        )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_runs(data: cython.p_const_uchar, size: cython.int, starts: cython.p_int) -> cython.int:
    """Fill in where each run starts, then `size` for some more, and return the number of runs."""
    starts[0] = 0
    runs: cython.int = 1
    position: cython.int = 1
    while position < size:
        if position + 8 > size or _word(data + position) != _word(data + position - 1):
            at: cython.int
            for at in range(position, min(position + 8, size)):
                starts[runs] = at
                runs += data[at] != data[at - 1]
        position += 8
    for position in range(runs, runs + MOST_KEY_RUNS + 1):
        starts[position] = size
    return runs


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _equal_from(first: cython.p_const_uchar, second: cython.p_const_uchar, most: cython.int) -> cython.int:
    length: cython.int = 0
    while length + 8 <= most:
        unequal: cython.ulonglong = _word(first + length) ^ _word(second + length)
        if unequal:  # One bit for each byte below the lowest set bit, summed by the product.
            return length + (((unequal - 1 & ~unequal) >> 7 & LOWEST_BITS) * LOWEST_BITS >> 56)
        length += 8
    while length < most and first[length] == second[length]:
        length += 1
    return length


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _equal_before(first: cython.p_const_uchar, second: cython.p_const_uchar, most: cython.int) -> cython.int:
    length: cython.int = 0
    while length + 8 <= most:
        unequal: cython.ulonglong = _word(first - length - 8) ^ _word(second - length - 8)
        if unequal:
            shift: cython.int
            for shift in range(8, 64, 8):
                length += unequal >> shift == 0
            return length
        length += 8
    while length < most and first[-length - 1] == second[-length - 1]:
        length += 1
    return length


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _word(data: cython.p_const_uchar) -> cython.ulonglong:
    word: cython.ulonglong = 0
    memcpy(cython.address(word), data, 8)
    return word
