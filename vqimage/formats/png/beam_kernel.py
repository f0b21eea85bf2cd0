# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Finds a cheap way through a span of one row: the LZ77 literals and matches with the least sum of bits and error.

This is a beam search. A *lane* is a match under way, with the cost of the row so far. At each pixel, each group of
eight lanes swaps its worst for the finder's candidate, all lanes move on together, and the cheapest lane that is long
enough to end, or else a literal, becomes the best path to that pixel. New lanes branch off that path. Each lane
diffuses its own error, so its cost is that of the dithered result. Costs count from the best path's.
"""

import cython
import numpy as np
from cython.cimports.vqimage.formats.png.match_finder_kernel import MatchFinder
from cython.cimports.vqimage.formats.png.search_sizes import (
    B_BITS,
    B_SHIFT,
    BIT,
    DEAD,
    ENTRY_MASK,
    LANE_BITS,
    LANE_MASK,
    LANES,
    LITERAL,
    LONGEST_MATCH,
    NEVER,
    OPAQUE,
    RUN_POSITIONS,
    RUNS_END,
    SHORTEST_MATCH,
    TENTATIVE_EVERY,
    TENTATIVE_LAG,
    USABLE,
    X_BITS,
)
from cython.cimports.vqimage.remap.diffusion_kernel import DiffusionState

from vqimage.formats.png.packed_colors import PackedColors

# The weight of the fourth power of an error in lightness, which keeps specks out.
OUTLIER_WEIGHT = 0.045
# The running sum of errors along a row, which keeps streaks out: its weight, decay and colour's share.
DRIFT_WEIGHT, DRIFT_MEMORY, COLOR_DRIFT = 0.25, 0.77, 0.72
# How much more grain counts in colour than in lightness.
COLOR_GRAIN = 1.75
# Over a background, errors in a translucent pixel's alpha and lightness add up.
TRANSLUCENT_WEIGHT = 2.5


class Beam:
    """After `parse`, the best path's last token before pixel `x` began at `starts[x]` and ended at `sources[x]`.

    Lanes keep each quantity side by side, so that a group is one vector. Colours are those of `PackedColors`.
    `carry` is the diffused error. `drift` is a slow running sum of the plain error, and its cost is what keeps runs of
    a wrong colour, which would show as streaks, out of smooth areas. The cost of the plain
    error keeps grain out of them.
    """

    def __init__(self, state: DiffusionState, packed: PackedColors, lambda_: float) -> None:
        self.origin, self.scale, self.unit = packed.origin, packed.scale, 1 / packed.scale
        self.unit_weight = BIT / (lambda_ * packed.scale**2)
        self.drift_memory, self.color_drift = DRIFT_MEMORY, COLOR_DRIFT
        self.outlier_weight = OUTLIER_WEIGHT / BIT
        self.streak_weight, self.most_error = DRIFT_WEIGHT, DEAD // 2
        self.translucent_weight, self.color_grain = TRANSLUCENT_WEIGHT, COLOR_GRAIN
        self.starts, self.sources = np.zeros((2, state.width + 1), np.intc)

    def parse(self, state: DiffusionState, finder: MatchFinder, weights: cython.p_const_float) -> cython.void:
        """`weights` has three for every four pixels, as `error_weights` gives them."""
        lane: cython.int
        group: cython.int
        x: cython.int
        for lane in range(LITERAL + 2):
            self.costs[lane], self.positions[lane], self.earliest_ends[lane] = DEAD, 1, NEVER
            self.carry_x[lane] = self.carry_y[lane] = self.carry_b[lane] = self.carry_a[lane] = 0
            self.drift_x[lane] = self.drift_y[lane] = self.drift_b[lane] = 0
        for group in range(finder.groups):
            self.victims[group] = LANES * group
        self.leader, self.paid = LITERAL, 0

        for x in range(finder.start, finder.end):
            self._aim(state, x, weights + 3 * (x >> 2))
            self._branch(LITERAL)
            is_spot: cython.bint = (x - finder.start) & ((1 << finder.spacing_bits) - 1) == 0
            for group in range(finder.groups if is_spot else 0):
                lane = self.victims[group]
                position: cython.int = finder.candidates[x, group]
                bits: cython.int = finder.candidate_bits[x, group]
                # If a lane is on this match already, and more cheaply, the candidate goes to a lane that nobody reads.
                held: cython.bint = (self.positions[lane] == position) & (self.costs[lane] - self.paid <= bits)
                lane += held * (LITERAL + 1 - lane)
                self._branch(lane)
                self._start(finder, lane, x, position, bits)
            best: cython.int = NEVER
            for group in range(finder.groups):
                best = min(best, self._step(finder, x, group))

            cost: cython.int = (best >> LANE_BITS) + self.match_bits
            lane = best & LANE_MASK
            if cost > self.least_literal_bits:
                literal: cython.int = self._try_literal(state, finder, x)
                lane += (literal < cost) * (LITERAL - lane)
                cost = min(cost, literal)
            self.leader, self.paid = lane, cost
            self.sources[x + 1] = self.positions[lane]
            self.starts[x + 1] = self.earliest_ends[lane] - SHORTEST_MATCH - (self.positions[lane] < RUNS_END)
            if finder.repeats and (x + 2) % TENTATIVE_EVERY == 0:
                self._commit_tentatively(finder, x + 1)

    def _commit_tentatively(self, finder: MatchFinder, end: cython.int) -> cython.void:
        """Commit to the best path from a little way back, which seldom changes, so that it can be matched."""
        high: cython.int = end + 1 - TENTATIVE_LAG
        low: cython.int = max(high - TENTATIVE_EVERY, finder.start)
        x: cython.int
        while end > low:
            source: cython.int = self.sources[end]
            for x in range(max(self.starts[end], low), min(end, high)):
                position: cython.int = source if source < RUNS_END else source - end + x
                finder.fine_colors[2 * (finder.row_start + x)] = finder.fine_colors[2 * position]
                finder.fine_colors[2 * (finder.row_start + x) + 1] = finder.fine_colors[2 * position + 1]
            end = self.starts[end]

    def _aim(self, state: DiffusionState, x: cython.int, weights: cython.p_const_float) -> cython.void:
        """Take in what the pixel at `x` wants. A fine colour suits it if its bits under `mask` are `required`."""
        forced: cython.int = state.forced[x]
        free: cython.float = forced < 0
        channel: cython.int
        for channel in range(4):
            self.target[channel] = (state.targets[channel, x] - self.origin[channel]) * self.scale
            self.ahead[channel] = state.shares[0, 3, channel] * free
        for channel in range(3):
            self.color[channel] = (state.colors[channel, x] - self.origin[channel]) * self.scale
        opaque: cython.uint = state.pixels[state.y, x] >> 24 == 255
        free *= 1 if opaque else self.translucent_weight
        self.weight = self.unit_weight * free * weights[0]
        self.drift_weight = self.unit_weight * free * weights[1] * self.streak_weight
        self.grain_weight = self.unit_weight * free * weights[2]
        self.mask = USABLE | (ENTRY_MASK if forced >= 0 else opaque * OPAQUE)
        self.required = USABLE | forced if forced >= 0 else self.mask

    def _branch(self, lane: cython.int) -> cython.void:
        """Give a lane the error of the best path."""
        leader: cython.int = self.leader
        self.carry_x[lane], self.carry_y[lane] = self.carry_x[leader], self.carry_y[leader]
        self.carry_b[lane], self.carry_a[lane] = self.carry_b[leader], self.carry_a[leader]
        self.drift_x[lane], self.drift_y[lane] = self.drift_x[leader], self.drift_y[leader]
        self.drift_b[lane] = self.drift_b[leader]

    def _start(
        self, finder: MatchFinder, lane: cython.int, x: cython.int, position: cython.int, bits: cython.int
    ) -> cython.void:
        self.costs[lane], self.positions[lane] = self.paid + bits, position
        self.earliest_ends[lane] = (
            x + SHORTEST_MATCH + (position < RUNS_END)
        )  # A run is a literal and then a copy of it.
        self.low_words[lane], self.high_words[lane] = (
            finder.fine_colors[2 * position],
            finder.fine_colors[2 * position + 1],
        )

    def _step(self, finder: MatchFinder, x: cython.int, group: cython.int) -> cython.int:
        """Move a group's lanes past the pixel at `x`. Returns the rank of the best that may end there.

        A rank is a cost with the lane's number below it, so that one minimum finds both. The loop has arithmetic in
        place of branches, or the compiler would not vectorise it.
        """
        first: cython.int = LANES * group
        next_candidate: cython.int = finder.candidates[x + 1, group]
        best: cython.int = NEVER
        worst: cython.int = -NEVER
        slot: cython.int
        for slot in range(LANES):
            lane: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, first) + slot
            too_long: cython.bint = (
                cython.cast(cython.uint, x + SHORTEST_MATCH + 1 - self.earliest_ends[lane]) > LONGEST_MATCH
            )
            dead: cython.int = -(too_long | (self.high_words[lane] & self.mask != self.required))
            cost: cython.int = self.costs[lane] - self.paid + self._error(lane)
            cost = cost & ~dead | DEAD & dead
            cost += min(DEAD - cost, 0) + max(-DEAD - cost, 0)
            position: cython.int = self.positions[lane] + (self.positions[lane] >= RUNS_END)
            earliest_ends: cython.int = self.earliest_ends[lane] | NEVER & dead
            self.costs[lane], self.positions[lane], self.earliest_ends[lane] = cost, position, earliest_ends
            rank: cython.int = cost * (LANE_MASK + 1) + first + slot
            best = min(best, rank + (NEVER & -(earliest_ends > x + 1)))
            worst = max(worst, rank + (NEVER & -(position == next_candidate)))
        self.victims[group] = worst & LANE_MASK
        fine_colors: cython.p_uint = cython.address(finder.fine_colors[0])
        for slot in range(first, first + LANES):
            position = self.positions[slot]
            self.low_words[slot], self.high_words[slot] = fine_colors[2 * position], fine_colors[2 * position + 1]
        return best

    def _try_literal(self, state: DiffusionState, finder: MatchFinder, x: cython.int) -> cython.int:
        entry: cython.int = state.about_nearest(
            x,
            state.targets[0, x] + self.ahead[0] * self.unit * self.carry_x[LITERAL],
            state.targets[1, x] + self.ahead[1] * self.unit * self.carry_y[LITERAL],
            state.targets[2, x] + self.ahead[2] * self.unit * self.carry_b[LITERAL],
            state.targets[3, x] + self.ahead[3] * self.unit * self.carry_a[LITERAL],
        )
        self._start(finder, LITERAL, x, RUN_POSITIONS * entry, 0)
        return self.literal_bits[entry] + self._error(LITERAL)

    def _error(self, lane: cython.Py_ssize_t) -> cython.int:
        """Let a lane take its colour at this pixel, and return what that costs."""
        x: cython.float = cython.cast(cython.int, self.low_words[lane] & (1 << X_BITS) - 1)
        y: cython.float = cython.cast(cython.int, self.low_words[lane] >> X_BITS)
        b: cython.float = cython.cast(cython.int, self.high_words[lane] >> B_SHIFT & (1 << B_BITS) - 1)
        a: cython.float = cython.cast(cython.int, self.high_words[lane] >> (B_SHIFT + B_BITS))
        carry_x: cython.float = self.target[0] + self.ahead[0] * self.carry_x[lane] - x
        carry_y: cython.float = self.target[1] + self.ahead[1] * self.carry_y[lane] - y
        carry_b: cython.float = self.target[2] + self.ahead[2] * self.carry_b[lane] - b
        carry_a: cython.float = self.target[3] + self.ahead[3] * self.carry_a[lane] - a
        miss_x: cython.float = self.color[0] - x
        miss_y: cython.float = self.color[1] - y
        miss_b: cython.float = self.color[2] - b
        drift_x: cython.float = miss_x + self.drift_memory * self.drift_x[lane]
        drift_y: cython.float = miss_y + self.drift_memory * self.drift_y[lane]
        drift_b: cython.float = miss_b + self.drift_memory * self.drift_b[lane]
        self.carry_x[lane], self.carry_y[lane], self.carry_b[lane], self.carry_a[lane] = (
            carry_x,
            carry_y,
            carry_b,
            carry_a,
        )
        self.drift_x[lane], self.drift_y[lane], self.drift_b[lane] = drift_x, drift_y, drift_b

        light: cython.float = self.weight * (carry_y * carry_y + carry_a * carry_a)
        color: cython.float = self.weight * (carry_x * carry_x + carry_b * carry_b)
        drift: cython.float = drift_y * drift_y + self.color_drift * (drift_x * drift_x + drift_b * drift_b)
        error: cython.float = (light + color + self.drift_weight * drift) + self.outlier_weight * light * light
        error += self.grain_weight * (miss_y * miss_y + self.color_grain * (miss_x * miss_x + miss_b * miss_b))
        return cython.cast(cython.int, min(error, self.most_error))
