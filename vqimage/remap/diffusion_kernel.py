# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""What every way of choosing indices shares: a strip of the image, row by row, with the error that rows hand down."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.string import memset

from vqimage.color import space_kernel
from vqimage.core import grid_kernel
from vqimage.core.arrays import Bytes, Floats, Integers

# Rows are longer than the image is wide, so that loops may look past the end.
PADDING = 24
# A block of so many pixels is idle, and costs little, if all of them are forced.
BLOCK = cython.declare(cython.Py_ssize_t, 64)
GOLDEN_RATIO = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
MEMO_BITS = cython.declare(cython.int, 15)
AXIS_MULTIPLIER = cython.declare(cython.int, 0x3D4D51)
# A colour's hash rules out that it is flat, as nearly all of a photo's are not, with a branch that can be predicted.
FILTER_BITS = cython.declare(cython.int, 13)
COLOR_MULTIPLIER = cython.declare(cython.uint, 0x9E3779B1)
# A slot of the memo holds an entry, two flags, and above them a tag.
ENTRY_MASK = cython.declare(cython.uint, 0xFF)
OPAQUE_PIXEL = cython.declare(cython.uint, 0x100)
FILLED = cython.declare(cython.uint, 0x200)


class Tables(NamedTuple):
    """A palette, as the kernels look it up."""

    converter: space_kernel.Converter
    entries: Floats
    entry_colors: Integers
    opaque_entries: Bytes
    transparent_entry: int
    flat_colors: Integers
    flat_entries: Bytes
    error_limits: Floats
    opaque_grid: grid_kernel.Grid
    any_grid: grid_kernel.Grid


class DiffusionState:
    """A chooser calls `begin`, picks an entry for each pixel, leaves the misses in `residuals`, and calls `spread`.

    After `begin`, `colors` has the row's four planes and `targets` adds the error from above. `forced` is the entry
    that a pixel must take, being transparent or part of a flat area, or −1. Such a pixel neither takes nor gives error.
    `shares[down, 2 + across, channel]` is how much of a residual each neighbour gets.
    """

    def __init__(self, tables: Tables, pixels: Integers, shares: Floats, tolerance: float) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape
        self.converter, self.entries, self.entry_colors = tables.converter, tables.entries, tables.entry_colors
        self.opaque_entries, self.transparent_entry = tables.opaque_entries, tables.transparent_entry
        self.opaque_grid, self.any_grid = tables.opaque_grid, tables.any_grid
        self.flat_colors, self.flat_entries = tables.flat_colors, tables.flat_entries
        may_be_flat = np.zeros(1 << FILTER_BITS, np.uint8)
        may_be_flat[tables.flat_colors * np.uint32(COLOR_MULTIPLIER) >> (32 - FILTER_BITS)] = True
        self.may_be_flat = may_be_flat
        self.error_limits = tables.error_limits
        self.shares = shares.astype(np.float32)
        self.colors, self.targets = np.zeros((2, 4, self.width + PADDING), np.float32)
        self.residuals = np.zeros((4, self.width), np.float32)
        self.errors = np.zeros((2, 4, self.width + 4), np.float32)
        self.forced = np.empty(self.width, np.intc)
        self.idle = np.empty(len(range(0, self.width, BLOCK)), np.uint8)
        self.memo, self.memo_scale = np.zeros(1 << MEMO_BITS, np.uint32), 1 / max(tolerance, 0.01)

    def hold(self, held: Integers, shown: Integers | None) -> None:
        """Force the entries in `held` that are not −1. `shown` is what the transparent entry would let show through."""
        self.held, self.holds = np.ascontiguousarray(held, np.short), True
        if shown is not None:
            self.shown, self.shows = np.ascontiguousarray(shown), True
            self.shown_colors = np.empty((4, self.width), np.float32)

    def begin(self, y: cython.Py_ssize_t) -> cython.void:
        self.y = y
        width: cython.Py_ssize_t = self.width
        if self.shows:
            self.converter.convert(
                cython.address(self.shown[y, 0]), width, cython.address(self.shown_colors[0, 0]), width
            )
        self._find_forced()
        x: cython.Py_ssize_t
        channel: cython.int
        block: cython.Py_ssize_t
        for block in range(self.idle.shape[0]):
            self._begin_block(block)
        memset(cython.address(self.errors[y & 1, 0, 0]), 0, self.errors.strides[0])
        for channel in range(4):
            for x in range(width, self.targets.shape[1]):
                self.targets[channel, x] = self.targets[channel, width - 1]

    def nearest(self, x: cython.Py_ssize_t, point: cython.p_const_double) -> cython.int:
        """The entry nearest to `point` among those that the pixel at `x` may take."""
        if self.forced[x] >= 0:
            return self.forced[x]
        if self.pixels[self.y, x] >> 24 != 255:
            return self.any_grid.nearest(point)
        return self.opaque_entries[self.opaque_grid.nearest(point)]

    def about_nearest(
        self, x: cython.Py_ssize_t, one: cython.float, two: cython.float, three: cython.float, four: cython.float
    ) -> cython.int:
        """`nearest`, but points within about `tolerance` of each other share one answer, kept in a hash table."""
        if self.forced[x] >= 0:
            return self.forced[x]
        offset: cython.float = 100_000  # Makes the casts round down on both sides of zero.
        opaque: cython.uint = self.pixels[self.y, x] >> 24 == 255
        key: cython.ulonglong = opaque
        key = key * AXIS_MULTIPLIER + cython.cast(cython.int, one * self.memo_scale + offset)
        key = key * AXIS_MULTIPLIER + cython.cast(cython.int, two * self.memo_scale + offset)
        key = key * AXIS_MULTIPLIER + cython.cast(cython.int, three * self.memo_scale + offset)
        key = key * AXIS_MULTIPLIER + cython.cast(cython.int, four * self.memo_scale + offset)
        key *= GOLDEN_RATIO
        slot: cython.uint = key >> (64 - MEMO_BITS)
        # With a tag of 22 bits a false hit is rare, and choosers check what the entry costs.
        tag: cython.uint = (
            cython.cast(cython.uint, key >> 17) & ~(ENTRY_MASK | OPAQUE_PIXEL) | FILLED | opaque * OPAQUE_PIXEL
        )
        if self.memo[slot] & ~ENTRY_MASK != tag:
            point = cython.declare(cython.double[4], [one, two, three, four])
            self.memo[slot] = tag | self.nearest(x, point)
        return self.memo[slot] & ENTRY_MASK

    def settle(self, chosen: cython.p_const_uchar) -> cython.void:
        """Find and spread the residuals of a row that was chosen as a whole."""
        carry = cython.declare(cython.float[4])
        ahead = cython.declare(cython.float[4])
        block: cython.Py_ssize_t
        x: cython.Py_ssize_t
        channel: cython.int
        for channel in range(4):
            carry[channel], ahead[channel] = 0, self.shares[0, 3, channel]
        memset(cython.address(self.residuals[0, 0]), 0, 4 * self.residuals.strides[0])
        for block in range(self.idle.shape[0]):
            # Of an idle block, one pixel is enough to end the carry.
            for x in range(BLOCK * block, min(BLOCK * block + (1 if self.idle[block] else BLOCK), self.width)):
                free: cython.float = self.forced[x] < 0
                kept: cython.bint = self.shows and chosen[x] == self.transparent_entry
                for channel in range(4):
                    color: cython.float = self.shown_colors[channel, x] if kept else self.entries[chosen[x], channel]
                    miss: cython.float = self.targets[channel, x] - color
                    carry[channel] = miss * free + carry[channel] * (ahead[channel] * free)
                    self.residuals[channel, x] = carry[channel]
        self.spread(1)

    def spread(self, direction: cython.int) -> cython.void:
        """Hand the residuals to the two rows below. `direction` is −1 if this row ran from right to left."""
        x: cython.Py_ssize_t
        channel: cython.int
        down: cython.int
        across: cython.int
        for channel in range(4):
            residuals: cython.p_float = cython.address(self.residuals[channel, 0])
            limit: cython.float = self.error_limits[channel]
            for x in range(self.width):
                residuals[x] = max(-limit, min(residuals[x], limit))
            for down in range(1, 3):
                for across in range(-2, 3):
                    share: cython.float = self.shares[down, 2 + across, channel]
                    if share and limit:
                        errors: cython.p_float = cython.address(
                            self.errors[(self.y + down) & 1, channel, 2 + across * direction]
                        )
                        for x in range(self.width):
                            errors[x] += share * residuals[x]

    def _begin_block(self, block: cython.Py_ssize_t) -> cython.void:
        start: cython.Py_ssize_t = BLOCK * block
        count: cython.Py_ssize_t = min(BLOCK, self.width - start)
        forced: cython.p_int = cython.address(self.forced[start])
        all_bits: cython.int = -1
        any_bits: cython.int = 0
        x: cython.Py_ssize_t
        channel: cython.int
        for x in range(count):
            all_bits &= forced[x]
            any_bits |= forced[x]
        self.idle[block] = any_bits >= 0
        if any_bits < 0:
            pixels: cython.p_const_uint = cython.address(self.pixels[self.y, start])
            self.converter.convert(pixels, count, cython.address(self.colors[0, start]), self.colors.shape[1])
        for channel in range(4):
            colors: cython.p_float = cython.address(self.colors[channel, start])
            targets: cython.p_float = cython.address(self.targets[channel, start])
            errors: cython.p_float = cython.address(self.errors[self.y & 1, channel, 2 + start])
            if any_bits < 0:
                for x in range(count):
                    targets[x] = colors[x] + errors[x]
            if all_bits == any_bits >= 0:
                color: cython.float = self.entries[all_bits, channel]
                for x in range(count):
                    targets[x] = colors[x] = color
            elif all_bits >= 0:
                for x in range(count):
                    if forced[x] >= 0:
                        targets[x] = colors[x] = self.entries[forced[x], channel]

    def _find_forced(self) -> cython.void:
        pixels: cython.p_const_uint = cython.address(self.pixels[self.y, 0])
        above: cython.p_const_uint = cython.address(self.pixels[max(self.y - 1, 0), 0])
        below: cython.p_const_uint = cython.address(self.pixels[min(self.y + 1, self.height - 1), 0])
        forced: cython.p_int = cython.address(self.forced[0])
        last: cython.Py_ssize_t = self.width - 1
        known_color: cython.uint = 0
        known_entry: cython.int = -1
        x: cython.Py_ssize_t
        if self.holds:
            held: cython.p_const_short = cython.address(self.held[self.y, 0])
            for x in range(last + 1):
                forced[x] = held[x]
        else:
            memset(forced, -1, self.forced.shape[0] * cython.sizeof(cython.int))
        transparent_entry: cython.int = self.transparent_entry
        for x in range(last + 1):
            forced[x] += (forced[x] < 0) * (pixels[x] >> 24 == 0) * (transparent_entry + 1)
        for x in range((last + 1) * (self.flat_colors.shape[0] > 0)):
            color: cython.uint = pixels[x]
            if forced[x] >= 0 or not self.may_be_flat[color * COLOR_MULTIPLIER >> (32 - FILTER_BITS)]:
                continue
            if ((color == above[x]) | (color == below[x])) & (
                (color == pixels[max(x - 1, 0)]) | (color == pixels[min(x + 1, last)])
            ):
                if color != known_color:
                    known_color, known_entry = color, self._flat_entry(color)
                forced[x] = known_entry

    def _flat_entry(self, color: cython.uint) -> cython.int:
        low: cython.Py_ssize_t = 0
        count: cython.Py_ssize_t = self.flat_colors.shape[0]
        while count > 1:
            low += count // 2 * (self.flat_colors[low + count // 2] <= color)
            count -= count // 2
        return self.flat_entries[low] if self.flat_colors[low] == color else -1
