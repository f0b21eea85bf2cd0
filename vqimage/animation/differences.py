"""Turns the frames of an animation into subframes that hold only what changed."""

from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, unpacked
from vqimage.core.arrays import Array, Bytes
from vqimage.palette.palette import Palette
from vqimage.remap.remapper import FREE, PreviousFrame


class Difference(NamedTuple):
    """The rectangle of a frame that must be drawn."""

    pixels: Bytes
    previous: PreviousFrame
    box: tuple[slice, slice]
    blend: bool
    dispose: bool


class Canvas:
    """Follows what a player shows. A pixel whose source has not changed keeps its look, so it cannot flicker."""

    def __init__(self, first: Bytes) -> None:
        self._source = packed(first)
        self._shown = np.zeros_like(self._source)
        self._blank = np.ones(self._source.shape, bool)
        self._changed = ~self._blank
        self._entries = np.zeros(self._source.shape, np.int16)
        self._palette: Palette | None = None

    def difference(self, pixels: Bytes, following: Bytes | None, palette: Palette | None, *, blend: bool) -> Difference:
        """What to draw to show `pixels`, on `palette` or on one of their own. `draw` must follow."""
        source = packed(pixels)
        changed = source != self._source
        needed = changed | self._blank
        # Amid motion, a pixel that happens to repeat its colour once is not standing still, and holding it costs bits.
        moving = changed.copy()
        moving[:, 1:-1] |= (
            self._changed[:, 1:-1] & (changed[:, :-2] | changed[:, 2:]) & (source[:, 1:-1] >= LEAST_OPAQUE)
        )
        self._changed = changed
        if palette is None or palette is not self._palette:
            self._entries[:] = FREE
        self._source, self._palette = source, palette

        # Drawing over a pixel cannot make it more transparent, so this subframe must cover it and then be cleared.
        fading = None if following is None or not blend else _fading(source, packed(following))
        box = _box_around(needed if fading is None else needed | fading)
        shown, entries, needed = self._shown[box], self._entries[box], needed[box]

        held = np.where(moving[box], np.int16(FREE), entries)
        if palette and palette.transparent_entry is not None:
            # These can only be left alone: their entry is of another palette.
            held[~needed & ~moving[box] & (held == FREE)] = palette.transparent_entry
        previous = PreviousFrame(held, needed, unpacked(shown), (box[0].start, box[1].start))
        return Difference(np.ascontiguousarray(pixels[box]), previous, box, blend, fading is not None)

    def draw(self, difference: Difference, subframe: Subframe) -> Subframe:
        """Show the subframe that was made for `difference`, and return it with its place."""
        _, previous, box, blend, dispose = difference
        shown, drawn = self._shown[box], packed(subframe.image.to_array())
        np.copyto(shown, drawn, where=not blend or drawn >= LEAST_VISIBLE)
        np.copyto(self._entries[box], subframe.image.indices, where=(drawn == shown) | (shown < LEAST_VISIBLE))
        self._blank[:] = False
        if dispose:
            self._blank[box], shown[:] = shown >= LEAST_VISIBLE, 0
        return subframe._replace(top=previous.corner[0], left=previous.corner[1], blend=blend, dispose=dispose)


def _fading(now: Array, then: Array) -> Array | None:
    if then.min() >= LEAST_OPAQUE:
        return None
    fading = (now != then) & (now >= LEAST_VISIBLE) & (then < LEAST_OPAQUE)
    return fading if fading.any() else None


def _box_around(mask: Array) -> tuple[slice, slice]:
    """One pixel if there are none, since a frame cannot be empty."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
