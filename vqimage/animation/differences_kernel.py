# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""What a player shows, pixel by pixel, beside what it should."""

import cython
import numpy as np
from cython.cimports.vqimage.animation.changes_kernel import gap
from cython.cimports.vqimage.animation.pixel_states import (
    CHANGED_LAST,
    CHANGED_NOW,
    EVEN_GAP,
    FREE,
    SETTLED,
    STALE,
)

from vqimage.core.arrays import Array, Integers

# A weight is raised at most so many times, so that a small size can still be met.
MOST_BOOST = cython.declare(cython.float, 4)

Neighbours = cython.struct(above=cython.uint, below=cython.uint, left=cython.uint, right=cython.uint)


@cython.final
@cython.cclass
class Screen:
    """`source` and `shown` are packed colours, and `entries` has the entry that each pixel shows.

    `history` has a spare column on either side.
    """

    source = cython.declare(cython.uint[:, ::1], visibility="readonly")
    shown = cython.declare(cython.uint[:, ::1], visibility="readonly")
    entries: cython.short[:, ::1]
    history: cython.uchar[:, ::1]

    def __init__(self, first: Integers) -> None:
        height, width = first.shape
        self.source, self.shown = first.copy(), np.zeros((height, width), np.uint32)
        self.entries = np.full((height, width), STALE, np.short)
        self.history = np.zeros((height, width + 2), np.uint8)

    def forget_entries(self) -> None:
        """For a new palette."""
        entries: cython.p_short = cython.address(self.entries[0, 0])
        place: cython.Py_ssize_t
        for place in range(self.entries.shape[0] * self.entries.shape[1]):
            entries[place] = min(entries[place], FREE)

    def apply(self, colors: cython.const[cython.uint][:, ::1], top: cython.Py_ssize_t, left: cython.Py_ssize_t) -> None:
        """Go on to the next frame, which has these colours in a box."""
        history: cython.p_uchar = cython.address(self.history[0, 0])
        area: cython.Py_ssize_t = self.history.shape[0] * self.history.shape[1]
        width: cython.Py_ssize_t = colors.shape[1]
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        with cython.nogil:
            for x in range(area):
                history[x] = history[x] & SETTLED | (history[x] & CHANGED_NOW) * CHANGED_LAST
            for y in range(colors.shape[0]):
                new: cython.p_const_uint = cython.address(colors[y, 0])
                source: cython.p_uint = cython.address(self.source[top + y, left])
                history = cython.address(self.history[top + y, left + 1])
                for x in range(width):
                    history[x] = history[x] & CHANGED_LAST | CHANGED_NOW if source[x] != new[x] else history[x]
                    source[x] = new[x]

    def find_wrong(
        self, rows: slice, columns: slice, flat_colors: cython.const[cython.uint][::1], most_gap: cython.int
    ) -> Integers:
        """The wrong pixels that have come to rest, or that a neighbour's change has laid bare.

        Returns their rows and columns. In a flat area of one of the `flat_colors`, any error is wrong. In an even one,
        it takes more than `most_gap`.
        """
        top: cython.Py_ssize_t = rows.start
        bottom: cython.Py_ssize_t = rows.stop
        left: cython.Py_ssize_t = columns.start
        right: cython.Py_ssize_t = columns.stop
        bare: cython.uchar[::1] = np.zeros(right, np.uint8)
        found: cython.int[:, ::1] = np.empty((2, (bottom - top) * (right - left)), np.intc)
        count: cython.Py_ssize_t = 0
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        with cython.nogil:
            for y in range(top, bottom):
                for x in range(left, right if self._find_bare(y, left, right, cython.address(bare[0])) else 0):
                    if bare[x] and self._is_wrong(y, x, flat_colors, most_gap):
                        found[0, count], found[1, count] = y, x
                        count += 1
        return np.asarray(found)[:, :count]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_bare(
        self, y: cython.Py_ssize_t, left: cython.Py_ssize_t, right: cython.Py_ssize_t, bare: cython.p_uchar
    ) -> cython.bint:
        """Which pixels of a row have just stopped changing, or stay while a neighbour changes, and whether any does."""
        here: cython.p_const_uchar = cython.address(self.history[y, 1])
        above: cython.p_const_uchar = cython.address(self.history[max(y - 1, 0), 1])
        below: cython.p_const_uchar = cython.address(self.history[min(y + 1, self.history.shape[0] - 1), 1])
        found: cython.uchar = 0
        x: cython.Py_ssize_t
        for x in range(left, right):
            bare[x] = (
                (here[x] // CHANGED_LAST | here[x - 1] | here[x + 1] | above[x] | below[x]) & ~here[x] & CHANGED_NOW
            )
            found |= bare[x]
        return found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_wrong(
        self,
        y: cython.Py_ssize_t,
        x: cython.Py_ssize_t,
        flat_colors: cython.const[cython.uint][::1],
        most_gap: cython.int,
    ) -> cython.bint:
        color: cython.uint = self.source[y, x]
        if self.shown[y, x] == color or color >> 24 != 255:
            return False
        if self.history[y, x + 1] & SETTLED and gap(self.shown[y, x], color) > most_gap and self._is_even(y, x):
            return True
        around: Neighbours = self._neighbours(y, x)
        if color not in (around.above, around.below) or color not in (around.left, around.right):
            return False
        low: cython.Py_ssize_t = 0
        count: cython.Py_ssize_t = flat_colors.shape[0]
        while count > 1:
            low += count // 2 * (flat_colors[low + count // 2] <= color)
            count -= count // 2
        return count and flat_colors[low] == color

    def settle(
        self,
        weights: cython.float[:, ::1],
        settled: cython.const[cython.uchar][:, ::1],
        top: cython.Py_ssize_t,
        left: cython.Py_ssize_t,
        least: cython.float,
    ) -> Integers:
        """Note which pixels have `settled`, and raise towards `least` the weights of those in even areas.

        Returns the rows and columns, in the box, of those among them from which something has gone.
        """
        uncovered: cython.int[:, ::1] = np.empty((2, weights.shape[0] * weights.shape[1]), np.intc)
        count: cython.Py_ssize_t = 0
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        with cython.nogil:
            for y in range(weights.shape[0]):
                history: cython.p_uchar = cython.address(self.history[top + y, left + 1])
                for x in range(weights.shape[1]):
                    if settled[y, x]:
                        history[x] |= (history[x] & CHANGED_NOW) * SETTLED
                        if self._is_even(top + y, left + x):
                            weights[y, x] = max(weights[y, x], min(least, MOST_BOOST * weights[y, x]))
                            shown: cython.uint = self.shown[top + y, left + x]
                            uncovered[0, count], uncovered[1, count] = y, x
                            count += shown != 0 and gap(shown, self.source[top + y, left + x]) > EVEN_GAP
        return np.asarray(uncovered)[:, :count]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_even(self, y: cython.Py_ssize_t, x: cython.Py_ssize_t) -> cython.bint:
        """Flat, or nearly: a gradient, or a flat colour that was dithered."""
        around: Neighbours = self._neighbours(y, x)
        color: cython.uint = self.source[y, x]
        across: cython.int = max(gap(color, around.left), gap(color, around.right))
        return max(across, gap(color, around.above), gap(color, around.below)) <= EVEN_GAP

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _neighbours(self, y: cython.Py_ssize_t, x: cython.Py_ssize_t) -> Neighbours:
        return Neighbours(
            self.source[max(y - 1, 0), x],
            self.source[min(y + 1, self.source.shape[0] - 1), x],
            self.source[y, max(x - 1, 0)],
            self.source[y, min(x + 1, self.source.shape[1] - 1)],
        )

    def held(self, rows: slice, columns: slice, transparent: cython.short) -> tuple[Integers, Array]:
        """For a box: the entry that each pixel must keep, or `FREE`, and which pixels must be drawn."""
        top: cython.Py_ssize_t = rows.start
        left: cython.Py_ssize_t = columns.start
        width: cython.Py_ssize_t = columns.stop - left
        all_held: cython.short[:, ::1] = np.empty((rows.stop - top, width), np.short)
        all_needed: cython.uchar[:, ::1] = np.empty((rows.stop - top, width), np.uint8)
        y: cython.Py_ssize_t
        with cython.nogil:
            for y in range(all_held.shape[0]):
                self._hold_row(top + y, left, all_held[y], cython.address(all_needed[y, 0]), transparent)
        return np.asarray(all_held), np.asarray(all_needed).view(bool)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _hold_row(
        self,
        y: cython.Py_ssize_t,
        left: cython.Py_ssize_t,
        row: cython.short[::1],
        needed: cython.p_uchar,
        transparent: cython.short,
    ) -> cython.void:
        history: cython.p_const_uchar = cython.address(self.history[y, left + 1])
        entries: cython.p_const_short = cython.address(self.entries[y, left])
        source: cython.p_const_uint = cython.address(self.source[y, left])
        held: cython.p_short = cython.address(row[0])
        width: cython.Py_ssize_t = row.shape[0]
        x: cython.Py_ssize_t
        for x in range(width):
            needed[x] = history[x] & CHANGED_NOW | (entries[x] == STALE)
        for x in range(width):
            # Amid motion, a pixel that happens to repeat its colour once is not standing still.
            moving: cython.uchar = (
                (history[x] == CHANGED_LAST) & (history[x - 1] | history[x + 1]) & (source[x] >> 24 == 255)
            )
            entry: cython.short = entries[x]
            # An entry of another palette can only be left alone.
            entry = transparent if entry < 0 else entry
            held[x] = FREE if needed[x] | moving else entry

    def draw(
        self,
        indices: cython.const[cython.uchar][:, ::1],
        colors: cython.const[cython.uint][::1],
        top: cython.Py_ssize_t,
        left: cython.Py_ssize_t,
        blend: cython.bint,
        dispose: cython.bint,
    ) -> None:
        """Show a subframe, and with `dispose` clear its box again."""
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        with cython.nogil:
            for y in range(indices.shape[0]):
                shown: cython.p_uint = cython.address(self.shown[top + y, left])
                entries: cython.p_short = cython.address(self.entries[top + y, left])
                for x in range(indices.shape[1]):
                    color: cython.uint = colors[indices[y, x]]
                    if color >> 24 or not blend or not shown[x]:
                        shown[x], entries[x] = color if color >> 24 else 0, indices[y, x]
                    elif entries[x] == STALE:
                        entries[x] = FREE
                    if dispose and shown[x]:
                        shown[x], entries[x] = 0, STALE
