# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Deflate's window on the rows chosen so far, and the search in it for pixels worth copying.

A copy need only look like the pixels that it stands for. So the hash tables are keyed by coarsely rounded colours over
3, 6 and 12 pixels, and candidates are ranked by comparing sketches: colours of one byte a channel.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.string import memmove, memset
from cython.cimports.vqimage.formats.png.search_sizes import BIT, HASH_BITS, REACH, RUNS_END, SETTLE_EVERY, SETTLE_LAG
from cython.cimports.vqimage.remap.diffusion_kernel import Rows

from vqimage.core import tuning
from vqimage.formats.png.deflate_symbols import DISTANCES

NOTHING = cython.declare(cython.longlong, 1 << 62)


@cython.final
@cython.cclass
class Window:
    """A *place* is an index into `shades` and `sketches`, which hold what each byte of the stream looks like.

    The first places repeat each palette entry eight times, and stand for runs of it. The stream follows from
    `RUNS_END`, and slides back when it is full. The current row is blank but for what the beam pencils in.
    After `offer` for a span of the row, `offers[x, group]` is where that group of the beam might start a copy at `x`.
    """

    def __init__(self, rows: Rows, lattice: Any, price: float, search: tuning.Search) -> None:
        self.width, self.line = rows.width, rows.width + 1
        self.groups, self.group_of = max(search.groups) + 1, search.groups
        self.depth, self.neighbours = search.depth, search.neighbours
        self.origin, self.sketch_scale = lattice.origin, lattice.sketch_scale
        self.sketch_per_bit = tuning.SKETCH_PER_BIT * lattice.sketch_scale * price**0.5 / BIT
        self.light_steps = [1 / (step * price**0.5) for step in tuning.HASH_LIGHT_STEPS]
        self.color_steps = [1 / (step * price**0.5) for step in tuning.HASH_COLOR_STEPS]

        places = RUNS_END + 2 * REACH + 2 * self.line + 8
        shades, sketches = np.zeros((places, 2), np.uint32), np.zeros(places, np.uint32)
        shades[: 8 * len(lattice.shades)] = lattice.shades.repeat(8, axis=0)
        sketches[: 8 * len(lattice.shades)] = lattice.sketches.repeat(8)
        self.shades, self.sketches = shades.reshape(-1), sketches
        self.row_start, self.slid = RUNS_END - self.width, 0

        self.wanted = np.zeros(self.width + 8, np.uint32)
        self.chosen_planes = np.zeros_like(rows.targets)
        self.keys = np.zeros((3, self.width), np.intc)
        self.heads = np.full((3, 1 << HASH_BITS), -REACH, np.intc)
        self.repeat_heads = np.full(1 << HASH_BITS, -REACH, np.intc)
        self.repeat_distances = np.zeros(self.width, np.intc)
        self.earlier = np.zeros((3, REACH if search.depth > 1 else 1), np.intc)
        self.offers = np.zeros((self.width + 1, self.groups), np.intc)
        self.offer_bits = np.zeros((self.width, self.groups), np.intc)
        self.ranks = np.zeros((self.groups, self.width), np.longlong)
        self.runs, self.distances, self.distances_above = np.zeros((3, self.width), np.intc)
        nearby = np.array([up * self.line + left for up, left in tuning.NEARBY[: search.nearby]], np.intc)
        self.nearby = nearby[
            (np.arange(self.width) * self.neighbours + np.arange(self.neighbours)[:, None]) % len(nearby)
        ]
        self.distance_symbols = DISTANCES.spellings[:, 0].astype(np.uint8)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(self, rows: Rows, start: cython.int, end: cython.int) -> cython.void:
        self.start, self.end = start, end
        self._find_runs(rows)
        self._find_repeats(rows)
        self._sketch(cython.address(rows.targets[0, 0]), rows.targets.shape[1])
        self._hash(cython.address(rows.targets[0, 0]), rows.targets.shape[1])
        distances: cython.p_int = cython.address(self.distances[0])
        here: cython.int = self.row_start + self.slid
        x: cython.int
        group: cython.int
        table: cython.int
        neighbour: cython.int
        for group in range(self.groups):
            for x in range(start, end):
                self.ranks[group, x] = NOTHING
        self._weigh_runs(self.group_of[0])
        self._weigh_copies(self.group_of[1], cython.address(self.distances_above[0]))
        for neighbour in range(self.neighbours):
            self._weigh_copies(self.group_of[1], cython.address(self.nearby[neighbour, 0]))
        self._weigh_copies(self.group_of[5], cython.address(self.repeat_distances[0]))
        for table in range(3):
            group = self.group_of[2 + table]
            for x in range(start, end):
                distances[x] = here + x - self.heads[table, self.keys[table, x]]
            self._weigh_copies(group, distances)
            for _ in range(1, self.depth):
                for x in range(start, end):
                    if distances[x] <= REACH:
                        distances[x] = here + x - self.earlier[table, (here + x - distances[x]) % REACH]
                self._weigh_copies(group, distances)
        for group in range(self.groups):
            self._choose(group)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fill(self, chosen: cython.p_const_uchar, start: cython.int, end: cython.int) -> cython.void:
        """Note what a span of this row has come to look like."""
        shades: cython.p_ulonglong = cython.cast(cython.p_ulonglong, cython.address(self.shades[0]))
        sketches: cython.p_uint = cython.address(self.sketches[0])
        row_start: cython.int = self.row_start
        x: cython.int
        for x in range(start, end):
            shades[row_start + x], sketches[row_start + x] = shades[8 * chosen[x]], sketches[8 * chosen[x]]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def index(self, rows: Rows, chosen: cython.p_const_uchar, start: cython.int, end: cython.int) -> cython.void:
        """Let later rows find a span of this one."""
        self.start, self.end = start, end
        x: cython.int
        channel: cython.int
        table: cython.int
        for x in range(start, end):
            for channel in range(3):
                self.chosen_planes[channel, x] = rows.entries[chosen[x], channel]
        self._hash(cython.address(self.chosen_planes[0, 0]), self.chosen_planes.shape[1])
        here: cython.int = self.row_start + self.slid
        for table in range(3):
            heads: cython.p_int = cython.address(self.heads[table, 0])
            keys: cython.p_int = cython.address(self.keys[table, 0])
            for x in range(start, end - 2):
                key: cython.int = keys[x]
                if self.depth > 1:
                    self.earlier[table, (here + x) % REACH] = heads[key]
                heads[key] = here + x

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def next_row(self) -> cython.void:
        self.row_start += self.width
        if self.row_start + self.line + 8 > self.sketches.shape[0]:
            kept: cython.int = self.row_start - REACH
            memmove(cython.address(self.shades[2 * RUNS_END]), cython.address(self.shades[2 * kept]), 8 * REACH)
            memmove(cython.address(self.sketches[RUNS_END]), cython.address(self.sketches[kept]), 4 * REACH)
            self.slid += kept - RUNS_END
            self.row_start = RUNS_END + REACH
        # PNG begins each row with its filter's number, 0, which copies like entry 0.
        self.shades[2 * self.row_start], self.shades[2 * self.row_start + 1] = self.shades[0], self.shades[1]
        self.sketches[self.row_start] = self.sketches[0]
        self.row_start += 1
        memset(cython.address(self.shades[2 * self.row_start]), 0, 8 * self.width)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_repeats(self, rows: Rows) -> cython.void:
        """How far back the source has the same eight pixels, as letters, icons and tiles do. It may be this row."""
        pixels: cython.p_const_uint = cython.address(rows.pixels[rows.y, 0])
        keys: cython.p_int = cython.address(self.keys[0, 0])
        here: cython.int = self.row_start + self.slid
        lag: cython.int = SETTLE_EVERY + SETTLE_LAG
        last: cython.int = self.end - 8
        x: cython.int
        step: cython.int
        for x in range(self.start, last + 1):
            key: cython.uint = 0
            for step in range(8):
                key = _stirred(key, pixels[x + step])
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

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_runs(self, rows: Rows) -> cython.void:
        """The entry for a run from each pixel: the nearest to the mean of four."""
        means = cython.declare(cython.float[256])
        quarter: cython.float = 0.25
        start: cython.int
        x: cython.int
        channel: cython.int
        for start in range(self.start, self.end, 64):
            count: cython.int = min(64, self.end - start)
            for channel in range(4):
                targets: cython.p_float = cython.address(rows.targets[channel, start])
                for x in range(count):
                    means[64 * channel + x] = _sum(targets + x, 4) * quarter
            for x in range(count):
                self.runs[start + x] = rows.about_nearest(
                    start + x, means[x], means[64 + x], means[128 + x], means[192 + x]
                )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sketch(self, planes: cython.p_const_float, stride: cython.Py_ssize_t) -> cython.void:
        wanted: cython.p_uint = cython.address(self.wanted[0])
        x: cython.Py_ssize_t
        channel: cython.int
        for x in range(self.start, self.end + 8):
            sketch: cython.uint = 0
            for channel in range(4):
                level: cython.float = (planes[channel * stride + x] - self.origin[channel]) * self.sketch_scale
                sketch |= max(0, min(cython.cast(cython.int, level + level + 1) >> 1, 255)) << (8 * channel)
            wanted[x] = sketch
        # Until it is chosen, the row is best guessed to look as it should.
        memmove(
            cython.address(self.sketches[self.row_start + self.start]), wanted + self.start, 4 * (self.end - self.start)
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _hash(self, planes: cython.p_const_float, stride: cython.Py_ssize_t) -> cython.void:
        _hash_shapes(self, planes, stride, 0, 1)
        _hash_shapes(self, planes, stride, 1, 2)
        _hash_shapes(self, planes, stride, 2, 4)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh_runs(self, group: cython.int) -> cython.void:
        x: cython.int
        for x in range(self.start, self.end):
            entry: cython.int = self.runs[x]
            score: cython.int = _unlikeness(cython.address(self.wanted[x]), cython.address(self.sketches[8 * entry]))
            score += cython.cast(cython.int, self.run_bits[entry] * self.sketch_per_bit)
            self.ranks[group, x] = cython.cast(cython.longlong, score) << 32 | 8 * entry

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh_copies(self, group: cython.int, distances: cython.p_const_int) -> cython.void:
        """Let one candidate for each pixel compete for a group's offer. A rank is a score with the place below it."""
        wanted: cython.p_uint = cython.address(self.wanted[0])
        sketches: cython.p_uint = cython.address(self.sketches[0])
        ranks: cython.p_longlong = cython.address(self.ranks[group, 0])
        row_start: cython.int = self.row_start
        nearest: cython.int = SETTLE_EVERY + SETTLE_LAG if self.repeats else REACH + 1
        x: cython.int
        for x in range(self.start, self.end):
            distance: cython.int = distances[x]
            usable: cython.int = -(
                (min(x + 1, nearest) <= distance) & (distance <= min(REACH, row_start + x - RUNS_END))
            )
            distance &= usable
            place: cython.int = row_start + x - distance
            score: cython.int = _unlikeness(wanted + x, sketches + place) + (~usable & 1 << 30)
            score += cython.cast(cython.int, self.distance_bits[self.distance_symbols[distance]] * self.sketch_per_bit)
            ranks[x] = min(ranks[x], cython.cast(cython.longlong, score) << 32 | place)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _choose(self, group: cython.int) -> cython.void:
        x: cython.int
        for x in range(self.start, self.end):
            rank: cython.longlong = self.ranks[group, x]
            place: cython.int = rank & 0x7FFFFFFF if rank < NOTHING else 8 * self.runs[x]
            copies: cython.int = -(place >= RUNS_END)
            distance: cython.int = self.row_start + x - place & copies
            self.offers[x, group] = place
            self.offer_bits[x, group] = self.distance_bits[self.distance_symbols[distance]] + (
                self.run_bits[place >> 3 & 255] & ~copies
            )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _unlikeness(wanted: cython.p_const_uint, found: cython.p_const_uint) -> cython.int:
    """The sum of absolute differences between two stretches of eight sketches: one instruction on most CPUs."""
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
def _hash_shapes(
    window: Window, planes: cython.p_const_float, stride: cython.Py_ssize_t, table: cython.int, third: cython.int
) -> cython.void:
    """Key each stretch of 3 * `third` pixels by the lightness of its thirds and the colour of the whole."""
    keys: cython.p_int = cython.address(window.keys[table, 0])
    light_step: cython.float = window.light_steps[table] / third
    color_step: cython.float = window.color_steps[table] / (3 * third)
    offset: cython.float = 100_000  # Makes the cast round down on both sides of zero.
    x: cython.Py_ssize_t
    part: cython.int
    for x in range(window.start, window.end):
        key: cython.uint = 0
        red_green: cython.float = 0
        blue_yellow: cython.float = 0
        for part in range(3):
            red_green += _sum(planes + x + part * third, third)
            blue_yellow += _sum(planes + 2 * stride + x + part * third, third)
            key = _stirred(
                key, cython.cast(cython.int, _sum(planes + stride + x + part * third, third) * light_step + offset)
            )
        key = _stirred(key, cython.cast(cython.int, red_green * color_step + offset))
        key = _stirred(key, cython.cast(cython.int, blue_yellow * color_step + offset))
        keys[x] = key >> (32 - HASH_BITS)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sum(values: cython.p_const_float, count: cython.int) -> cython.float:
    total: cython.float = values[0]
    place: cython.int
    for place in range(1, count):
        total += values[place]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _stirred(key: cython.uint, value: cython.uint) -> cython.uint:
    golden_ratio: cython.uint = 0x9E3779B1
    return (key + value) * golden_ratio
