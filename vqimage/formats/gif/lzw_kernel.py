# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Maps a strip to indices and GIF's LZW codes together.

Every code costs the same, whatever it spells. So from each pixel on, the dictionary's tree is searched for the string
that gains most: each pixel that it covers is worth what pixels have cost of late, less its own error.
"""

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf
from cython.cimports.vqimage.remap.diffusion_kernel import DiffusionState

from vqimage.core.arrays import Bytes, Integers
from vqimage.remap.rate_distortion import OUTLIER_WEIGHT

# How slowly the estimate of a pixel's worth forgets.
LZW_MEMORY = 0.98
# A string that falls this many bits behind is dropped.
LZW_SLACK = 5.0
CODES = cython.declare(cython.int, 4096)
UNFIT = cython.declare(cython.float, 1e30)


def map_strip(
    state: DiffusionState,
    smoothness: cython.const[cython.float][:, ::1],
    others: Bytes,
    lambda_: float,
    index_bits: int,
    indices: cython.uchar[:, ::1],
) -> Integers:
    """Fill in `indices`, and return rows of (code, width) that spell them, from an empty dictionary to a clear code."""
    spelled = np.empty((state.height * state.width * 17 // 16 + 4, 2), np.uint16)
    dictionary: _Dictionary = _Dictionary(spelled, index_bits)
    search: _Search = _Search(state, dictionary, others, lambda_)
    y: cython.Py_ssize_t
    with cython.nogil:
        for y in range(state.height):
            state.begin(y)
            search.map_row(cython.address(smoothness[y >> 2, 0]), cython.address(indices[y, 0]))
            state.settle(cython.address(indices[y, 0]))
        if dictionary.open >= 0:
            dictionary.finish()
    return spelled[: dictionary.written].copy()


@cython.final
@cython.cclass
class _Dictionary:
    """The strings that the decoder knows, as a tree, and the codes written so far.

    `open` is the string that is being spelled, or −1. It is written when the next one begins.
    """

    spelled: cython.ushort[:, ::1]
    written: cython.Py_ssize_t
    roots: cython.int
    size: cython.int
    width: cython.int
    index_bits: cython.int
    open: cython.int
    last_entry: cython.uchar[4096]
    parent: cython.short[4096]
    first_child: cython.short[4096]
    next_sibling: cython.short[4096]

    def __init__(self, spelled: Integers, index_bits: int) -> None:
        self.spelled, self.written = spelled, 0
        self.index_bits, self.roots = index_bits, 1 << index_bits
        self._empty()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _empty(self) -> cython.void:
        code: cython.int
        for code in range(self.roots):
            self.last_entry[code], self.parent[code], self.first_child[code] = code, -1, -1
        self.size, self.width, self.open = self.roots + 2, self.index_bits + 1, -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def begin(self, entry: cython.int) -> cython.void:
        """Write the open string, learn it with `entry` added, and open a new one at `entry`."""
        if self.open >= 0:
            self._write(self.open)
            if self.size < CODES:
                self.last_entry[self.size], self.parent[self.size], self.first_child[self.size] = (entry, self.open, -1)
                if self.child(self.open, entry) < 0:  # Otherwise the decoder learns a string twice.
                    self.next_sibling[self.size], self.first_child[self.open] = (self.first_child[self.open], self.size)
                self._grow()
        self.open = entry

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def finish(self) -> cython.void:
        """Write the open string and a clear code."""
        self._write(self.open)
        if self.size < CODES:
            self._grow()
        self._write(self.roots)
        self._empty()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def child(self, code: cython.int, entry: cython.int) -> cython.int:
        child: cython.int = self.first_child[code]
        while child >= 0 and self.last_entry[child] != entry:
            child = self.next_sibling[child]
        return child

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _grow(self) -> cython.void:
        self.width += self.size == 1 << self.width
        self.size += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _write(self, code: cython.int) -> cython.void:
        self.spelled[self.written, 0], self.spelled[self.written, 1] = code, self.width
        self.written += 1


# A string, the pixel after it, what it gains, and the error that it passes on.
Trail = cython.struct(code=cython.int, end=cython.int, gain=cython.float, carry=cython.float[3])


@cython.final
@cython.cclass
class _Search:
    """Costs are in bits. `worth` is the running mean of what a pixel costs, in bits and in error."""

    state: DiffusionState
    dictionary: _Dictionary
    weights: cython.float[::1]
    others: cython.const[cython.uchar][:, ::1]
    stack: Trail[4608]
    best: Trail
    ahead: cython.float[3]
    unit_weight: cython.float
    outlier_weight: cython.float
    patience: cython.float
    slack: cython.float
    recent_cost: cython.float
    recent_pixels: cython.float
    cost_since_clear: cython.double
    pixels_since_clear: cython.double
    slow_cost: cython.float
    slow_pixels: cython.float

    def __init__(self, state: DiffusionState, dictionary: _Dictionary, others: Bytes, lambda_: float) -> None:
        self.state, self.dictionary, self.others = state, dictionary, others
        self.weights = np.empty(state.width, np.float32)
        self.ahead = [state.shares[0, 3, channel] for channel in range(3)]
        self.unit_weight, self.outlier_weight = 1 / lambda_, OUTLIER_WEIGHT
        self.patience, self.slack = LZW_MEMORY, LZW_SLACK
        self.recent_cost, self.recent_pixels = 4, 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def map_row(self, smoothness: cython.p_const_float, chosen: cython.p_uchar) -> cython.void:
        x: cython.int
        for x in range(self.state.width):
            self.weights[x] = self.unit_weight * sqrtf(sqrtf(smoothness[x >> 2]))
        start: Trail = Trail(self.dictionary.open, 0, 0, [0, 0, 0])
        if start.code >= 0:  # A string may go on from the row above, at no cost.
            self.best = start
            self._explore(start, self._worth())
            start = self._take(0, chosen)
        while start.end < self.state.width:
            start = self._next_string(start, chosen)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _next_string(self, start: Trail, chosen: cython.p_uchar) -> Trail:
        x: cython.int = start.end
        worth: cython.float = self._worth()
        targets: cython.p_float = cython.address(self.state.targets[0, x])
        stride: cython.Py_ssize_t = self.state.targets.shape[1]
        nearest: cython.int = self.state.about_nearest(
            x,
            targets[0] + self.ahead[0] * start.carry[0],
            targets[stride] + self.ahead[1] * start.carry[1],
            targets[2 * stride] + self.ahead[2] * start.carry[2],
            0,
        )
        start.gain, self.best.gain = 0, -3e38
        self._explore(self._extend(start, nearest, worth), worth)
        # A string may also begin with an entry near that one, or by leaving the pixel as it is.
        choice: cython.int
        for choice in range(self.others.shape[1] if self.state.forced[x] < 0 else 1):
            trail: Trail = self._extend(start, self.others[nearest, choice], worth)
            if trail.gain > -self.slack:
                self._explore(trail, worth)

        code: cython.int = self.best.code
        while self.dictionary.parent[code] >= 0:
            code = self.dictionary.parent[code]
        repeated: cython.bint = self.best.code == self.dictionary.open
        self.dictionary.begin(code)
        if repeated:  # The string that was just learned may fit too. That is how runs grow.
            self._explore(self.best, worth)
        covered: cython.int = self.best.end - x
        self._track(self.dictionary.width + min(covered * worth - self.best.gain, 100), covered)
        start = self._take(x, chosen)
        if (
            self.dictionary.size == CODES
            and self.slow_cost * self.pixels_since_clear > self.cost_since_clear * self.slow_pixels
        ):
            self.dictionary.finish()  # Full, it does worse than it did on average while learning.
            self.cost_since_clear = self.pixels_since_clear = self.slow_cost = self.slow_pixels = 0
        return start

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _explore(self, root: Trail, worth: cython.float) -> cython.void:
        """Depth first through the strings that begin with `root`'s, dropping those that fall behind."""
        self.stack[0] = root
        depth: cython.int = 1
        while depth:
            depth -= 1
            trail: Trail = self.stack[depth]
            if trail.gain >= self.best.gain:
                self.best = trail
            child: cython.int = self.dictionary.first_child[trail.code] if trail.end < self.state.width else -1
            while child >= 0:
                self.stack[depth] = self._extend(trail, child, worth)
                depth += (
                    self.stack[depth].gain > trail.gain - self.slack
                    and self.stack[depth].gain > min(root.gain, 0) - self.slack
                )
                child = self.dictionary.next_sibling[child]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _extend(self, trail: Trail, code: cython.int, worth: cython.float) -> Trail:
        x: cython.int = trail.end
        entry: cython.int = self.dictionary.last_entry[code]
        forced: cython.int = self.state.forced[x]
        keeps: cython.bint = (
            entry == self.state.transparent_entry and self.state.shows and self.state.shown[self.state.y, x] != 0
        )
        longer: Trail = Trail(code, x + 1, -UNFIT, [0, 0, 0])
        channel: cython.int
        if forced >= 0:
            if entry == forced or (keeps and self.state.shown[self.state.y, x] == self.state.entry_colors[forced]):
                longer.gain = trail.gain + worth
        elif keeps or self.state.entry_colors[entry] >> 24 == 255:
            for channel in range(3):
                color: cython.float = (
                    self.state.shown_colors[channel, x] if keeps else self.state.entries[entry, channel]
                )
                longer.carry[channel] = (
                    self.state.targets[channel, x] + self.ahead[channel] * trail.carry[channel] - color
                )
            light: cython.float = self.weights[x] * longer.carry[1] * longer.carry[1]
            error: cython.float = light + self.weights[x] * (
                longer.carry[0] * longer.carry[0] + longer.carry[2] * longer.carry[2]
            )
            longer.gain = trail.gain + worth - error - self.outlier_weight * light * light
        return longer

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _take(self, x: cython.int, chosen: cython.p_uchar) -> Trail:
        """Open the best string, whose part from `x` on is new."""
        code: cython.int = self.best.code
        self.dictionary.open = code
        place: cython.int
        for place in range(self.best.end - 1, x - 1, -1):
            chosen[place], code = self.dictionary.last_entry[code], self.dictionary.parent[code]
        return self.best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _worth(self) -> cython.float:
        return self.recent_cost / self.recent_pixels

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _track(self, cost: cython.float, pixels: cython.int) -> cython.void:
        self.recent_cost = self.recent_cost * self.patience + cost
        self.recent_pixels = self.recent_pixels * self.patience + min(pixels, 32)
        self.slow_cost = self.slow_cost * 0.998 + cost
        self.slow_pixels = self.slow_pixels * 0.998 + pixels
        self.cost_since_clear += cost
        self.pixels_since_clear += pixels
