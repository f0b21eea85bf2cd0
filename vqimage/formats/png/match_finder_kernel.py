# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Finds LZ77 matches in the rows chosen so far.

A match need only look like the pixels that it stands for. So the hash tables are keyed by coarsely rounded colours over
3, 6 and 12 pixels, and candidates are ranked by the sum of absolute differences of their coarse colours.
"""

import cython
import numpy as np
from cython.cimports.libc.string import memmove, memset
from cython.cimports.vqimage.formats.png.search_sizes import (
    BIT,
    HASH_BITS,
    RUN_POSITIONS,
    RUNS_END,
    TENTATIVE_EVERY,
    TENTATIVE_LAG,
    WINDOW_SIZE,
)
from cython.cimports.vqimage.remap.diffusion_kernel import DiffusionState

from vqimage.formats.base import MatchSearch
from vqimage.formats.png.deflate_symbols import DISTANCES
from vqimage.formats.png.packed_colors import PackedColors

# In units of √λ: the sum of absolute differences that a bit is worth...
DIFFERENCE_PER_BIT = 0.25
# ...and how coarsely the tables of 3, 6 and 12 pixels round colours.
HASH_LIGHT_STEPS = (3.6, 2.2, 1.35)
HASH_COLOR_STEPS = (5.8, 3.8, 2.8)
# Rows up and pixels to the left, best first.
NEARBY = sorted(((up, left) for up in range(1, 5) for left in range(-8, 9)), key=lambda at: 1.6 * at[0] + abs(at[1]))
POSITION_MASK = cython.declare(cython.int, 0x7FFFFFFF)
NOTHING = cython.declare(cython.longlong, 1 << 62)


class MatchFinder:
    """A *position* is an index into `fine_colors` and `coarse_colors`: what each byte of the stream looks like.

    The first positions repeat each palette entry, and stand for runs of it. The stream follows from `RUNS_END`, and
    slides back when it is full. The current row is blank but for what the beam has committed tentatively.
    After `find` for a span, `candidates[x, group]` is where that group of lanes might start a match at `x`. Only the
    *spots* have one: every pixel, or every so many from the start of the span.
    """

    def __init__(self, state: DiffusionState, packed: PackedColors, lambda_: float, search: MatchSearch) -> None:
        self.width, self.line = state.width, state.width + 1
        self.groups, self.group_of = max(search.groups) + 1, search.groups
        self.depth, self.neighbours, self.spacing_bits = (
            search.depth,
            search.neighbours,
            search.spacing.bit_length() - 1,
        )
        self.origin, self.coarse_scale = packed.origin, packed.coarse_scale
        self.difference_per_bit = DIFFERENCE_PER_BIT * packed.coarse_scale * lambda_**0.5 / BIT
        self.light_steps = [1 / (step * lambda_**0.5) for step in HASH_LIGHT_STEPS]
        self.color_steps = [1 / (step * lambda_**0.5) for step in HASH_COLOR_STEPS]

        positions = RUNS_END + 2 * WINDOW_SIZE + 2 * self.line + 8
        fine_colors, coarse_colors = np.zeros((positions, 2), np.uint32), np.zeros(positions, np.uint32)
        fine_colors[: RUN_POSITIONS * len(packed.fine_colors)] = packed.fine_colors.repeat(RUN_POSITIONS, axis=0)
        coarse_colors[: RUN_POSITIONS * len(packed.fine_colors)] = packed.coarse_colors.repeat(RUN_POSITIONS)
        self.fine_colors, self.coarse_colors = fine_colors.reshape(-1), coarse_colors
        self.row_start, self.slid = RUNS_END - self.width, 0

        self.wanted = np.zeros(self.width + 8, np.uint32)
        self.chosen_planes = np.zeros_like(state.targets)
        self.keys = np.zeros((3, self.width), np.intc)
        self.head = np.full((3, 1 << HASH_BITS), -WINDOW_SIZE, np.intc)
        self.repeat_heads = np.full(1 << HASH_BITS, -WINDOW_SIZE, np.intc)
        self.repeat_distances = np.zeros(self.width, np.intc)
        self.prev = np.zeros((3, WINDOW_SIZE if search.depth > 1 else 1), np.intc)
        self.candidates = np.zeros((self.width + 1, self.groups), np.intc)
        self.candidate_bits = np.zeros((self.width, self.groups), np.intc)
        self.ranks = np.zeros((self.groups, self.width), np.longlong)
        self.runs, self.distances, self.distances_above = np.zeros((3, self.width), np.intc)
        nearby = np.array([up * self.line + left for up, left in NEARBY[: search.nearby]], np.intc)
        self.nearby = nearby[
            (np.arange(self.width) * self.neighbours + np.arange(self.neighbours)[:, None]) % len(nearby)
        ]
        self.distance_symbols = DISTANCES.symbols[:, 0].astype(np.uint8)

    def find(self, state: DiffusionState, start: cython.int, end: cython.int) -> cython.void:
        self.start, self.end = start, end
        self.spots = (end - start - 1 >> self.spacing_bits) + 1
        self._find_runs(state)
        if self.group_of[5] >= 0:
            self._find_repeats(state)
        self._pack_targets(cython.address(state.targets[0, 0]), state.targets.shape[1])
        self._hash(cython.address(state.targets[0, 0]), state.targets.shape[1])
        distances: cython.p_int = cython.address(self.distances[0])
        here: cython.int = self.row_start + self.slid
        x: cython.int
        group: cython.int
        table: cython.int
        neighbour: cython.int
        spot: cython.int
        for group in range(self.groups):
            for x in range(start, end):
                self.ranks[group, x] = NOTHING
        self._weigh_runs(self.group_of[0])
        self._weigh_matches(self.group_of[1], cython.address(self.distances_above[0]))
        for neighbour in range(self.neighbours):
            self._weigh_matches(self.group_of[1], cython.address(self.nearby[neighbour, 0]))
        if self.group_of[5] >= 0:
            self._weigh_matches(self.group_of[5], cython.address(self.repeat_distances[0]))
        for table in range(3):
            group = self.group_of[2 + table]
            if group < 0:
                continue
            for spot in range(self.spots):
                x = start + (spot << self.spacing_bits)
                distances[x] = here + x - self.head[table, self.keys[table, x]]
            self._weigh_matches(group, distances)
            for _ in range(1, self.depth):
                for x in range(start, end):
                    if distances[x] <= WINDOW_SIZE:
                        distances[x] = here + x - self.prev[table, (here + x - distances[x]) % WINDOW_SIZE]
                self._weigh_matches(group, distances)
        for group in range(1, self.groups):  # The next pixel's best match may well begin at this one.
            for x in range(start, end - 1):
                distances[x] = self.row_start + x + 1 - (self.ranks[group, x + 1] & POSITION_MASK)
            self._weigh_matches(group, distances)
        for group in range(self.groups):
            self._choose(group)

    def fill(self, chosen: cython.p_const_uchar, start: cython.int, end: cython.int) -> cython.void:
        """Note what a span of this row has come to look like."""
        fine_colors: cython.p_ulonglong = cython.cast(cython.p_ulonglong, cython.address(self.fine_colors[0]))
        coarse_colors: cython.p_uint = cython.address(self.coarse_colors[0])
        row_start: cython.int = self.row_start
        x: cython.int
        for x in range(start, end):
            fine_colors[row_start + x], coarse_colors[row_start + x] = (
                fine_colors[RUN_POSITIONS * chosen[x]],
                coarse_colors[RUN_POSITIONS * chosen[x]],
            )

    def index(
        self, state: DiffusionState, chosen: cython.p_const_uchar, start: cython.int, end: cython.int
    ) -> cython.void:
        """Let later rows find a span of this one."""
        self.start, self.end = start, end
        x: cython.int
        channel: cython.int
        table: cython.int
        for x in range(start, end):
            for channel in range(3):
                self.chosen_planes[channel, x] = state.entries[chosen[x], channel]
        self._hash(cython.address(self.chosen_planes[0, 0]), self.chosen_planes.shape[1])
        here: cython.int = self.row_start + self.slid
        for table in range(3):
            if self.group_of[2 + table] < 0:
                continue
            head: cython.p_int = cython.address(self.head[table, 0])
            keys: cython.p_int = cython.address(self.keys[table, 0])
            for x in range(start, end - 2):
                key: cython.int = keys[x]
                if self.depth > 1:
                    self.prev[table, (here + x) % WINDOW_SIZE] = head[key]
                head[key] = here + x

    def next_row(self) -> cython.void:
        self.row_start += self.width
        if self.row_start + self.line + 8 > self.coarse_colors.shape[0]:
            kept: cython.int = self.row_start - WINDOW_SIZE
            memmove(
                cython.address(self.fine_colors[2 * RUNS_END]),
                cython.address(self.fine_colors[2 * kept]),
                8 * WINDOW_SIZE,
            )
            memmove(
                cython.address(self.coarse_colors[RUNS_END]), cython.address(self.coarse_colors[kept]), 4 * WINDOW_SIZE
            )
            self.slid += kept - RUNS_END
            self.row_start = RUNS_END + WINDOW_SIZE
        # PNG begins each row with its filter's number, 0, which copies like entry 0.
        self.fine_colors[2 * self.row_start], self.fine_colors[2 * self.row_start + 1] = (
            self.fine_colors[0],
            self.fine_colors[1],
        )
        self.coarse_colors[self.row_start] = self.coarse_colors[0]
        self.row_start += 1
        memset(cython.address(self.fine_colors[2 * self.row_start]), 0, 8 * self.width)

    def _find_repeats(self, state: DiffusionState) -> cython.void:
        """How far back the source has the same eight pixels, as letters, icons and tiles do. It may be this row."""
        pixels: cython.p_const_uint = cython.address(state.pixels[state.y, 0])
        keys: cython.p_int = cython.address(self.keys[0, 0])
        here: cython.int = self.row_start + self.slid
        lag: cython.int = TENTATIVE_EVERY + TENTATIVE_LAG
        last: cython.int = self.end - 8
        x: cython.int
        step: cython.int
        for x in range(self.start, last + 1):
            key: cython.uint = 0
            for step in range(8):
                key = _mixed(key, pixels[x + step])
            keys[x] = key >> (32 - HASH_BITS)
        self.repeats = False
        for x in range(self.start, last + 1 + lag):
            if x >= self.start + lag:
                self.repeat_heads[keys[x - lag]] = here + x - lag
            if x <= last:
                distance: cython.int = here + x - self.repeat_heads[keys[x]]
                if distance <= x:
                    if pixels[x - distance] == pixels[x] != pixels[x + 1]:
                        self.repeats = True
                    else:
                        distance = 0
                self.repeat_distances[x] = distance

    def _find_runs(self, state: DiffusionState) -> cython.void:
        """The entry for a run from each pixel: the nearest to the mean of four."""
        means = cython.declare(cython.float[256])
        quarter: cython.float = 0.25
        spot: cython.int
        start: cython.int
        x: cython.int
        channel: cython.int
        for start in range(self.start, self.end, 64):
            count: cython.int = min(64, self.end - start)
            for channel in range(4):
                targets: cython.p_float = cython.address(state.targets[channel, start])
                for x in range(count):
                    means[64 * channel + x] = _sum(targets + x, 4) * quarter
            for spot in range((count - 1 >> self.spacing_bits) + 1):
                x = spot << self.spacing_bits
                self.runs[start + x] = state.about_nearest(
                    start + x, means[x], means[64 + x], means[128 + x], means[192 + x]
                )

    def _pack_targets(self, planes: cython.p_const_float, stride: cython.Py_ssize_t) -> cython.void:
        wanted: cython.p_uint = cython.address(self.wanted[0])
        x: cython.Py_ssize_t
        channel: cython.int
        for x in range(self.start, self.end + 8):
            coarse: cython.uint = 0
            for channel in range(4):
                level: cython.float = (planes[channel * stride + x] - self.origin[channel]) * self.coarse_scale
                coarse |= max(0, min(cython.cast(cython.int, level + level + 1) >> 1, 255)) << (8 * channel)
            wanted[x] = coarse
        # Until it is chosen, the row is best guessed to look as it should.
        memmove(
            cython.address(self.coarse_colors[self.row_start + self.start]),
            wanted + self.start,
            4 * (self.end - self.start),
        )

    def _hash(self, planes: cython.p_const_float, stride: cython.Py_ssize_t) -> cython.void:
        # Written out, so that each is compiled for its own length.
        _hash_stretches(self, planes, stride, 0, 1)
        _hash_stretches(self, planes, stride, 1, 2)
        _hash_stretches(self, planes, stride, 2, 4)

    def _weigh_runs(self, group: cython.int) -> cython.void:
        spot: cython.int
        for spot in range(self.spots):
            x: cython.int = self.start + (spot << self.spacing_bits)
            entry: cython.int = self.runs[x]
            score: cython.int = _sum_of_absolute_differences(
                cython.address(self.wanted[x]), cython.address(self.coarse_colors[RUN_POSITIONS * entry])
            )
            score += cython.cast(cython.int, self.run_bits[entry] * self.difference_per_bit)
            self.ranks[group, x] = cython.cast(cython.longlong, score) << 32 | RUN_POSITIONS * entry

    def _weigh_matches(self, group: cython.int, distances: cython.p_const_int) -> cython.void:
        """Let one candidate for each pixel compete for a group. A rank is a score with the position below it."""
        wanted: cython.p_uint = cython.address(self.wanted[0])
        coarse_colors: cython.p_uint = cython.address(self.coarse_colors[0])
        ranks: cython.p_longlong = cython.address(self.ranks[group, 0])
        row_start: cython.int = self.row_start
        nearest: cython.int = TENTATIVE_EVERY + TENTATIVE_LAG if self.repeats else WINDOW_SIZE + 1
        spot: cython.int
        for spot in range(self.spots):
            x: cython.int = self.start + (spot << self.spacing_bits)
            distance: cython.int = distances[x]
            usable: cython.int = -(
                (min(x + 1, nearest) <= distance) & (distance <= min(WINDOW_SIZE, row_start + x - RUNS_END))
            )
            distance &= usable
            position: cython.int = row_start + x - distance
            score: cython.int = _sum_of_absolute_differences(wanted + x, coarse_colors + position) + (~usable & 1 << 30)
            score += cython.cast(
                cython.int, self.distance_bits[self.distance_symbols[distance]] * self.difference_per_bit
            )
            ranks[x] = min(ranks[x], cython.cast(cython.longlong, score) << 32 | position)

    def _choose(self, group: cython.int) -> cython.void:
        spot: cython.int
        for spot in range(self.spots):
            x: cython.int = self.start + (spot << self.spacing_bits)
            rank: cython.longlong = self.ranks[group, x]
            position: cython.int = rank & POSITION_MASK if rank < NOTHING else RUN_POSITIONS * self.runs[x]
            is_match: cython.int = -(position >= RUNS_END)
            distance: cython.int = self.row_start + x - position & is_match
            self.candidates[x, group] = position
            self.candidate_bits[x, group] = self.distance_bits[self.distance_symbols[distance]] + (
                self.run_bits[cython.cast(cython.uchar, cython.cast(cython.uint, position) // RUN_POSITIONS)]
                & ~is_match
            )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sum_of_absolute_differences(wanted: cython.p_const_uint, found: cython.p_const_uint) -> cython.int:
    """The sum of absolute differences between two stretches of eight colours: one instruction on most CPUs."""
    first: cython.p_const_uchar = cython.cast(cython.p_const_uchar, wanted)
    second: cython.p_const_uchar = cython.cast(cython.p_const_uchar, found)
    total: cython.int = 0
    byte: cython.int
    for byte in range(32):
        total += abs(cython.cast(cython.int, first[byte]) - cython.cast(cython.int, second[byte]))
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hash_stretches(
    finder: MatchFinder, planes: cython.p_const_float, stride: cython.Py_ssize_t, table: cython.int, third: cython.int
) -> cython.void:
    """Key each stretch of 3 * `third` pixels by the lightness of its thirds and the colour of the whole."""
    if finder.group_of[2 + table] < 0:
        return
    keys: cython.p_int = cython.address(finder.keys[table, 0])
    light_step: cython.float = finder.light_steps[table] / third
    color_step: cython.float = finder.color_steps[table] / (3 * third)
    offset: cython.float = 100_000  # Makes the cast round down on both sides of zero.
    x: cython.Py_ssize_t
    part: cython.int
    for x in range(finder.start, finder.end):
        key: cython.uint = 0
        red_green: cython.float = 0
        blue_yellow: cython.float = 0
        for part in range(3):
            red_green += _sum(planes + x + part * third, third)
            blue_yellow += _sum(planes + 2 * stride + x + part * third, third)
            key = _mixed(
                key, cython.cast(cython.int, _sum(planes + stride + x + part * third, third) * light_step + offset)
            )
        key = _mixed(key, cython.cast(cython.int, red_green * color_step + offset))
        key = _mixed(key, cython.cast(cython.int, blue_yellow * color_step + offset))
        keys[x] = key >> (32 - HASH_BITS)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sum(values: cython.p_const_float, count: cython.int) -> cython.float:
    total: cython.float = values[0]
    position: cython.int
    for position in range(1, count):
        total += values[position]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mixed(key: cython.uint, value: cython.uint) -> cython.uint:
    golden_ratio: cython.uint = 0x9E3779B1
    return (key + value) * golden_ratio
