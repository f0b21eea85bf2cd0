# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Chooses each pixel's entry for looks alone: by error diffusion, or by a pattern of thresholds."""

import cython
import numpy as np
from cython.cimports.libc.string import memset
from cython.cimports.vqimage.remap.diffusion_kernel import DiffusionState

CACHE_BITS = cython.declare(cython.int, 13)
GOLDEN_RATIO = cython.declare(cython.uint, 0x9E3779B1)
# A colour that would fill less of a pattern than this would only show as stray dots.
LEAST_PART = cython.declare(cython.double, 0.01)
# A mixture is done when this share of the nearest entry's squared error is left, or so little that nobody sees it.
CLOSE_ENOUGH = cython.declare(cython.double, 0.0005)
UNSEEN = cython.declare(cython.double, 0.5)


def diffuse(state: DiffusionState, indices: cython.uchar[:, ::1]) -> None:
    """Every diffusion kernel is this loop with other shares. Rows alternate in direction, against diagonal worms.

    `indices` is for the last rows. Those before them only hand down their errors.
    """
    lead_in: cython.Py_ssize_t = state.height - indices.shape[0]
    y: cython.Py_ssize_t
    with cython.nogil:
        for y in range(state.height):
            direction: cython.int = -1 if y & 1 else 1
            state.begin(y)
            _diffuse_row(state, cython.address(indices[max(y - lead_in, 0), 0]), direction)
            state.spread(direction)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _diffuse_row(state: DiffusionState, chosen: cython.p_uchar, direction: cython.int) -> cython.void:
    point = cython.declare(cython.double[4])
    to_next = cython.declare(cython.float[4])
    to_one_after = cython.declare(cython.float[4])
    step: cython.Py_ssize_t
    channel: cython.int
    for channel in range(4):
        to_next[channel] = to_one_after[channel] = 0
    for step in range(state.width):
        x: cython.Py_ssize_t = step if direction > 0 else state.width - 1 - step
        for channel in range(4):
            point[channel] = state.targets[channel, x] + to_next[channel]
        entry: cython.int = state.nearest(x, point)
        chosen[x] = entry
        for channel in range(4):
            limit: cython.float = state.error_limits[channel] * (state.forced[x] < 0)
            miss: cython.float = state.targets[channel, x] + to_next[channel] - state.entries[entry, channel]
            miss = max(-limit, min(miss, limit))
            state.residuals[channel, x] = miss
            to_next[channel] = to_one_after[channel] + miss * state.shares[0, 3, channel]
            to_one_after[channel] = miss * state.shares[0, 4, channel]


def nearest(state: DiffusionState, indices: cython.uchar[:, ::1]) -> None:
    """No dither. A colour's entry is looked up once for a run, and remembered, which makes graphics quick."""
    known_colors: cython.uint[::1] = np.zeros(1 << CACHE_BITS, np.uint32)
    known_entries: cython.uchar[::1] = np.full(1 << CACHE_BITS, max(state.transparent_entry, 0), np.uint8)
    planes = cython.declare(cython.float[4])
    y: cython.Py_ssize_t
    with cython.nogil:
        for y in range(state.height):
            row: cython.p_const_uint = cython.address(state.pixels[y, 0])
            chosen: cython.p_uchar = cython.address(indices[y, 0])
            state.y = y
            x: cython.Py_ssize_t = 0
            while x < state.width:
                color: cython.uint = row[x] if row[x] >> 24 else 0
                slot: cython.uint = color * GOLDEN_RATIO >> (32 - CACHE_BITS)
                if known_colors[slot] != color:
                    state.converter.convert(row + x, 1, planes, 1)
                    point = cython.declare(cython.double[4], [planes[0], planes[1], planes[2], planes[3]])
                    state.forced[x] = -1 if color else state.transparent_entry
                    known_colors[slot], known_entries[slot] = color, state.nearest(x, point)
                chosen[x] = known_entries[slot]
                x += 1
                while x + 8 <= state.width and _same(row + x - 1):
                    memset(chosen + x, chosen[x - 1], 8)
                    x += 8


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _same(pixels: cython.p_const_uint) -> cython.bint:
    """Whether the eight pixels after this one equal it."""
    unequal: cython.uint = 0
    x: cython.int
    for x in range(8):
        unequal |= pixels[x + 1] ^ pixels[0]
    return unequal == 0


def threshold(
    state: DiffusionState,
    indices: cython.uchar[:, ::1],
    pattern: cython.const[cython.float][:, ::1],
    strength: float,
    reach: float,
) -> None:
    """Make each colour a mixture of entries, and let the tiled `pattern` pick one.

    Unlike adding noise, this gives the right mean colour on any palette, however its entries are spaced.
    Entries are sought up to `reach` times as far from a colour as the mixture still is.
    """
    mixture: _Mixture = _Mixture(strength, reach)
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for y in range(state.height):
            state.begin(y)
            for x in range(state.width):
                if x == 0 or state.pixels[y, x] != state.pixels[y, x - 1] or state.forced[x] != state.forced[x - 1]:
                    mixture.match(state, x)
                indices[y, x] = mixture.pick(pattern[y % pattern.shape[0], x % pattern.shape[1]])


@cython.final
@cython.cclass
class _Mixture:
    """Up to twelve entries, perhaps repeated, whose `parts` sum to 1, and their `mean`."""

    count: cython.int
    entries: cython.int[12]
    parts: cython.double[12]
    mean: cython.double[4]
    goal: cython.double[4]
    strength: cython.double
    most_reach: cython.double

    def __init__(self, strength: float, most_reach: float) -> None:
        self.strength, self.most_reach = strength, most_reach

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def match(self, state: DiffusionState, x: cython.Py_ssize_t) -> cython.void:
        """From the nearest entry, add entries that lie beyond the colour, ever further out (Frank-Wolfe steps)."""
        probe = cython.declare(cython.double[4])
        channel: cython.int
        for channel in range(4):
            probe[channel] = state.colors[channel, x]
        self.count, self.entries[0], self.parts[0] = 1, state.nearest(x, probe), 1
        for channel in range(4):
            self.mean[channel] = state.entries[self.entries[0], channel]
            self.goal[channel] = self.mean[channel] + self.strength * (probe[channel] - self.mean[channel])
        reach: cython.double = 2
        enough: cython.double = max(self._miss() * CLOSE_ENOUGH, UNSEEN)
        while self.count < 12 and reach < self.most_reach and self._miss() > enough:
            for channel in range(4):
                probe[channel] = self.goal[channel] + reach * (self.goal[channel] - self.mean[channel])
            if not self._add(state, state.nearest(x, probe)) or self.count % 4 == 0:  # Short steps may zigzag for ever.
                reach *= 3.5

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _miss(self) -> cython.double:
        total: cython.double = 0
        channel: cython.int
        for channel in range(4):
            total += (self.goal[channel] - self.mean[channel]) * (self.goal[channel] - self.mean[channel])
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add(self, state: DiffusionState, entry: cython.int) -> cython.bint:
        """Mix in as much of an entry as brings the mean nearest to the goal, if that is any."""
        along: cython.double = 0
        length: cython.double = 1e-9
        channel: cython.int
        slot: cython.int
        for channel in range(4):
            way: cython.double = state.entries[entry, channel] - self.mean[channel]
            along += way * (self.goal[channel] - self.mean[channel])
            length += way * way
        if along < LEAST_PART * length:
            return False
        part: cython.double = min(along / length, 1)
        for slot in range(self.count):
            self.parts[slot] *= 1 - part
        for channel in range(4):
            self.mean[channel] += part * (state.entries[entry, channel] - self.mean[channel])
        # In order of lightness, so that the pattern holds still where the nearest entry changes.
        slot = self.count
        while slot and state.entries[self.entries[slot - 1], 1] > state.entries[entry, 1]:
            self.entries[slot], self.parts[slot] = self.entries[slot - 1], self.parts[slot - 1]
            slot -= 1
        self.entries[slot], self.parts[slot] = entry, part
        self.count += 1
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pick(self, level: cython.double) -> cython.int:
        slot: cython.int = 0
        while slot < self.count - 1 and level >= self.parts[slot]:
            level -= self.parts[slot]
            slot += 1
        return self.entries[slot]
