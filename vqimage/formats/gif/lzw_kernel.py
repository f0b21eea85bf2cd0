# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Maps a strip to indices and GIF's LZW codes together.

Every code costs the same, whatever it spells. So from each pixel on, a beam search looks for the string that gains
most: each pixel that it covers is worth what pixels have cost of late, less its own error.
"""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.vqimage.formats.gif.branches_kernel import Branches
from cython.cimports.vqimage.formats.gif.dictionary_kernel import Dictionary
from cython.cimports.vqimage.formats.gif.lzw_sizes import BEAM, CANDIDATES, CODES, LANES
from cython.cimports.vqimage.remap.diffusion_kernel import DiffusionState

from vqimage.core.arrays import Bytes, Floats, Integers

# A colour so far from all others that it is never chosen.
NOWHERE = cython.declare(cython.float, 1e5)
# How slowly the estimate of a pixel's worth forgets, and the most that one string adds to it.
WORTH_MEMORY = cython.declare(cython.float, 0.98)
MOST_ERROR_BITS = cython.declare(cython.float, 100)
MOST_STRING_PIXELS = cython.declare(cython.int, 32)
# How slowly the cost that decides on a clear code forgets.
LATE_MEMORY = cython.declare(cython.double, 0.996)
# Diffusion reaches two rows down, so from the third on, a row that is held throughout needs no colours.
DIFFUSION_ROWS = cython.declare(cython.int, 2)


class Weights(NamedTuple):
    """The bits that a squared error costs, for each square of 4x4 pixels, and a factor for each pixel."""

    light: Floats
    color: Floats
    pixels: Floats | None


class Tuning(NamedTuple):
    beam: float
    """A string is dropped when it costs this many bits more than the best of its length..."""
    slack: float
    """...or gains this many fewer than the best so far."""
    outlier_weight: float
    """The weight of the fourth power of an error in lightness, which keeps specks out."""
    red_to_blue: float
    """The weight of an error between red and green, beside one between blue and yellow."""
    worth_share: float
    """A factor on a pixel's worth. Below 1, strings end sooner and err less."""


def map_strip(
    state: DiffusionState,
    weights: Weights,
    starts: Bytes,
    tuning: Tuning,
    index_bits: int,
    indices: cython.uchar[:, ::1],
) -> Integers:
    """Fill in `indices`, and return the codes that spell them, from an empty dictionary to a clear code.

    `starts` has, for each entry, those that a string may begin with where it is the nearest.
    """
    dictionary: Dictionary = Dictionary(state.height * state.width, index_bits)
    search: _Search = _Search(state, dictionary, weights, starts, tuning)
    held_rows: cython.int = DIFFUSION_ROWS
    y: cython.Py_ssize_t
    with cython.nogil:
        for y in range(state.height):
            held_rows = held_rows + 1 if search.is_held(y) else 0
            if held_rows > DIFFUSION_ROWS:
                search.leave_row(y, cython.address(indices[y, 0]))
            else:
                search.map_row(y, cython.address(indices[y, 0]))
    return dictionary.finish()


# A string, the pixel after it, what it gains, and the error that it passes on.
Trail = cython.struct(code=cython.int, end=cython.int, gain=cython.float, carry=cython.float[3])


@cython.final
@cython.cclass
class _Search:
    """Costs are in bits. `live` strings end before the pixel in hand, and `next` ones after it.

    Carries have a row for each channel: Cython reads the sizes of an array backwards here.
    """

    state: DiffusionState
    dictionary: Dictionary
    branches: Branches
    block_light: cython.const[cython.float][:, ::1]
    block_color: cython.const[cython.float][:, ::1]
    pixel_weights: cython.const[cython.float][:, ::1]
    weighs_pixels: cython.bint
    ahead: cython.float[3]
    beam: cython.float
    slack: cython.float
    outlier_weight: cython.float
    red_to_blue: cython.float
    worth_share: cython.float
    recent_cost: cython.float
    recent_pixels: cython.float
    cost_since_clear: cython.double
    pixels_since_clear: cython.double
    late_cost: cython.double
    late_pixels: cython.double
    best: Trail
    live_codes: cython.int[BEAM]
    live_costs: cython.float[BEAM]
    live_carries: cython.float[BEAM][3]
    next_codes: cython.int[CANDIDATES]
    next_costs: cython.float[CANDIDATES]
    next_carries: cython.float[CANDIDATES][3]

    def __init__(
        self, state: DiffusionState, dictionary: Dictionary, weights: Weights, starts: Bytes, tuning: Tuning
    ) -> None:
        self.state, self.dictionary = state, dictionary
        points = np.array(state.entries)
        points[np.asarray(state.entry_colors) >> 24 < 255], points[:, 3] = NOWHERE, 0
        if state.transparent_entry >= 0:
            points[state.transparent_entry] = 0, 0, 0, 1
        self.branches = Branches(dictionary, points, starts)
        self.block_light, self.block_color, self.pixel_weights = weights
        self.weighs_pixels = weights.pixels is not None
        self.beam, self.slack, self.outlier_weight, self.red_to_blue, self.worth_share = tuning
        self.ahead = [state.shares[0, 3, channel] for channel in range(3)]
        self.recent_cost, self.recent_pixels = 4, 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_held(self, y: cython.Py_ssize_t) -> cython.bint:
        """Whether the whole row may be left as it is."""
        if not self.state.shows:
            return False
        held: cython.p_const_short = cython.address(self.state.held[y, 0])
        signs: cython.short = 0
        x: cython.Py_ssize_t
        for x in range(self.state.width):
            signs |= held[x] ^ self.state.transparent_entry
        return signs == 0 and self.state.transparent_entry >= 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def leave_row(self, y: cython.Py_ssize_t, chosen: cython.p_uchar) -> cython.void:
        x: cython.Py_ssize_t
        for x in range(self.state.width):
            chosen[x] = self.state.transparent_entry
            self.dictionary.append(self.state.transparent_entry)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def map_row(self, y: cython.Py_ssize_t, chosen: cython.p_uchar) -> cython.void:
        self.state.begin(y)
        self.best = Trail(self.dictionary.open, 0, 0, [0, 0, 0])
        if self.best.code >= 0:  # A string may go on from the row above, at no cost.
            self._lengthen(self._worth())
            self._take(0, chosen)
        while self.best.end < self.state.width:
            self._next_string(chosen)
        self.state.settle(chosen)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _next_string(self, chosen: cython.p_uchar) -> cython.void:
        x: cython.int = self.best.end
        worth: cython.float = self._worth()
        nearest: cython.int = self.state.about_nearest(
            x,
            self.state.targets[0, x] + self.ahead[0] * self.best.carry[0],
            self.state.targets[1, x] + self.ahead[1] * self.best.carry[1],
            self.state.targets[2, x] + self.ahead[2] * self.best.carry[2],
            0,
        )
        self.best.code, self.best.gain = CODES + nearest, 0
        self._lengthen(worth)
        repeats: cython.bint = self.best.code == self.dictionary.open
        self.dictionary.begin(self.dictionary.first_entry[self.best.code])
        if repeats:  # The string that was just learned may fit too. That is how runs grow.
            self._lengthen(worth)
        self._take(x, chosen)

        covered: cython.int = self.best.end - x
        cost: cython.float = self.dictionary.width + min(covered * worth - self.best.gain, MOST_ERROR_BITS)
        self.recent_cost = self.recent_cost * WORTH_MEMORY + cost
        self.recent_pixels = self.recent_pixels * WORTH_MEMORY + min(covered, MOST_STRING_PIXELS)
        self.cost_since_clear, self.pixels_since_clear = self.cost_since_clear + cost, self.pixels_since_clear + covered
        self.late_cost, self.late_pixels = self.late_cost * LATE_MEMORY + cost, self.late_pixels * LATE_MEMORY + covered
        is_worse: cython.bint = self.late_cost * self.pixels_since_clear > self.cost_since_clear * self.late_pixels
        if self.dictionary.size == CODES and is_worse:  # Full, it does worse than it did on average while learning.
            self.dictionary.clear()
            self.cost_since_clear = self.pixels_since_clear = self.late_cost = self.late_pixels = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _lengthen(self, worth: cython.float) -> cython.void:
        """Replace `best` by the best string that begins with it. The empty string is always replaced."""
        self.branches.update()
        self.live_codes[0], self.live_costs[0] = self.best.code, 0
        place: cython.int
        channel: cython.int
        for channel in range(3):
            self.live_carries[channel][0] = self.best.carry[channel]
        live: cython.int = 1
        earned: cython.float = self.best.gain
        x: cython.int
        for x in range(self.best.end, self.state.width):
            count: cython.int = self._weigh(x, live) if self.state.forced[x] < 0 else self._follow(x, live)
            if not count:
                return
            cheapest: cython.int = 0
            least: cython.float = self.next_costs[0]
            for place in range(1, count):
                cheapest = place if self.next_costs[place] < least else cheapest
                least = min(least, self.next_costs[place])
            earned += worth
            if earned - least >= self.best.gain or self.best.code >= CODES:
                self.best.code, self.best.end, self.best.gain = self.next_codes[cheapest], x + 1, earned - least
                for channel in range(3):
                    self.best.carry[channel] = self.next_carries[channel][cheapest]
            live = self._prune(count, min(least + self.beam, earned - self.best.gain + self.slack))
            if not live:
                return

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh(self, x: cython.int, live: cython.int) -> cython.int:
        """Make the children of the live strings the next ones, `LANES` at a time. Returns their number."""
        y: cython.Py_ssize_t = self.state.y
        factor: cython.float = self.pixel_weights[y, x] if self.weighs_pixels else 1
        light: cython.float = factor * self.block_light[y >> 2, x >> 2]
        blue: cython.float = factor * self.block_color[y >> 2, x >> 2]
        red: cython.float = blue * self.red_to_blue
        outlier: cython.float = self.outlier_weight
        shown = cython.declare(cython.float[3])
        wanted = cython.declare(cython.float[3])
        shows: cython.bint = self.state.shows and self.state.shown[y, x] != 0
        channel: cython.int
        lane: cython.Py_ssize_t
        string: cython.int
        for channel in range(3):
            shown[channel] = self.state.shown_colors[channel, x] if shows else NOWHERE
        count: cython.Py_ssize_t = 0
        for string in range(live):
            for channel in range(3):
                wanted[channel] = (
                    self.state.targets[channel, x] + self.ahead[channel] * self.live_carries[channel][string]
                )
            cost: cython.float = self.live_costs[string]
            first: cython.Py_ssize_t = self.branches.first[self.live_codes[string]]
            children: cython.Py_ssize_t = min(self.branches.count[self.live_codes[string]], CANDIDATES - LANES - count)
            for lane in range((children + LANES - 1) // LANES * LANES):
                through: cython.float = self.branches.points[3][first + lane]
                one: cython.float = wanted[0] - self.branches.points[0][first + lane] - through * shown[0]
                two: cython.float = wanted[1] - self.branches.points[1][first + lane] - through * shown[1]
                three: cython.float = wanted[2] - self.branches.points[2][first + lane] - through * shown[2]
                error: cython.float = light * two * two
                color_error: cython.float = red * one * one + blue * three * three
                self.next_costs[count + lane] = (cost + color_error) + (error + outlier * error * error)
                self.next_codes[count + lane] = self.branches.codes[first + lane]
                self.next_carries[0][count + lane] = one
                self.next_carries[1][count + lane] = two
                self.next_carries[2][count + lane] = three
            count += children
        return count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _follow(self, x: cython.int, live: cython.int) -> cython.int:
        """`_weigh` for a pixel that must take one entry, or be left as it is if it shows that already."""
        forced: cython.int = self.state.forced[x]
        shows: cython.bint = self.state.shows and self.state.shown[self.state.y, x] == self.state.entry_colors[forced]
        either: cython.bint = shows and 0 <= self.state.transparent_entry != forced
        count: cython.int = 0
        string: cython.int
        choice: cython.int
        for string in range(live):
            code: cython.int = self.live_codes[string]
            for choice in range(1 + either):
                entry: cython.int = self.state.transparent_entry if either and choice == 0 else forced
                self.next_codes[count] = entry if code >= CODES else self.dictionary.child(code, entry)
                self.next_costs[count] = self.live_costs[string]
                self.next_carries[0][count] = self.next_carries[1][count] = self.next_carries[2][count] = 0
                count += code >= CODES or self.next_codes[count] > 0
        return count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _prune(self, count: cython.int, limit: cython.float) -> cython.int:
        """The next strings that cost at most `limit`, and can grow, become the live ones. Returns their number."""
        kept = cython.declare(cython.int[CANDIDATES])
        live: cython.int = 0
        place: cython.int
        channel: cython.int
        for place in range(count):
            kept[live] = place
            live += (self.next_costs[place] <= limit) & (self.branches.count[self.next_codes[place]] > 0)
        live = min(live, BEAM)
        for place in range(live):
            self.live_codes[place], self.live_costs[place] = self.next_codes[kept[place]], self.next_costs[kept[place]]
            for channel in range(3):
                self.live_carries[channel][place] = self.next_carries[channel][kept[place]]
        return live

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _take(self, x: cython.int, chosen: cython.p_uchar) -> cython.void:
        """Open the best string, whose part from `x` on is new."""
        self.dictionary.open = self.best.code
        self.dictionary.spell(self.best.code, chosen + self.best.end, self.best.end - x)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _worth(self) -> cython.float:
        return self.worth_share * self.recent_cost / self.recent_pixels
