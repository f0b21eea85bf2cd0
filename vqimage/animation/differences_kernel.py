# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""What a player shows, pixel by pixel, beside what it should."""

import cython
import numpy as np

from vqimage.core.arrays import Array, Integers

# In place of an entry: the pixel shows a colour of another palette, or it must be drawn again.
FREE = cython.declare(cython.short, -1)
STALE = cython.declare(cython.short, -2)
# A pixel's history has a bit for a change in this frame, and above it one for the frame before.
CHANGED_NOW = cython.declare(cython.uchar, 1)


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
                history[x] = (history[x] & 1) * 2
            for y in range(colors.shape[0]):
                new: cython.p_const_uint = cython.address(colors[y, 0])
                source: cython.p_uint = cython.address(self.source[top + y, left])
                history = cython.address(self.history[top + y, left + 1])
                for x in range(width):
                    history[x] |= source[x] != new[x]
                    source[x] = new[x]

    def repair(self, rows: slice, columns: slice, flat_colors: Integers) -> tuple[slice, slice] | None:
        """Mark the wrong pixels that a neighbour's change has left in a flat area. Returns the box around them."""
        found: cython.Py_ssize_t[:, ::1] = np.empty(
            (2, (rows.stop - rows.start) * (columns.stop - columns.start)), np.intp
        )
        last_row: cython.Py_ssize_t = self.source.shape[0] - 1
        last: cython.Py_ssize_t = self.source.shape[1] - 1
        top: cython.Py_ssize_t = rows.start
        bottom: cython.Py_ssize_t = rows.stop
        left: cython.Py_ssize_t = columns.start
        right: cython.Py_ssize_t = columns.stop
        count: cython.Py_ssize_t = 0
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        with cython.nogil:
            for y in range(top, bottom):
                above: cython.Py_ssize_t = max(y - 1, 0)
                below: cython.Py_ssize_t = min(y + 1, last_row)
                for x in range(left, right):
                    around: cython.uchar = (
                        self.history[y, x]
                        | self.history[y, x + 2]
                        | self.history[above, x + 1]
                        | self.history[below, x + 1]
                    )
                    if around & ~self.history[y, x + 1] & CHANGED_NOW:
                        color: cython.uint = self.source[y, x]
                        if (
                            self.shown[y, x] != color
                            and color in (self.source[above, x], self.source[below, x])
                            and color in (self.source[y, max(x - 1, 0)], self.source[y, min(x + 1, last)])
                        ):
                            found[0, count], found[1, count] = y, x
                            count += 1
        places = np.asarray(found)[:, :count]
        colors = np.asarray(self.source)[tuple(places)]
        ys, xs = places[:, flat_colors.take(flat_colors.searchsorted(colors), mode="clip") == colors]
        np.asarray(self.entries)[ys, xs] = STALE
        return (
            (slice(int(ys[0]), int(ys[len(ys) - 1]) + 1), slice(int(xs.min()), int(xs.max()) + 1)) if len(ys) else None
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
            needed[x] = history[x] & 1 | (entries[x] == STALE)
        for x in range(width):
            # Amid motion, a pixel that happens to repeat its colour once is not standing still.
            moving: cython.uchar = history[x] >> 1 & (history[x - 1] | history[x + 1]) & (source[x] >> 24 == 255)
            entry: cython.short = entries[x]
            # An entry of another palette can only be left alone.
            entry = transparent if entry < 0 else entry
            held[x] = -1 if needed[x] | moving else entry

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
