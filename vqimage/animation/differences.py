"""Turns the frames of an animation into patches that hold only what changed."""

from collections.abc import Callable

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, unpacked
from vqimage.core import tuning
from vqimage.core.arrays import Array, Bytes, Integers
from vqimage.palette.palette import Palette
from vqimage.remap.remapper import FREE, PreviousFrame

# Maps a patch's pixels, given which of them need drawing.
Painter = Callable[[Bytes, Array, PreviousFrame], Subframe]


class Canvas:
    """Follows what a player shows. A pixel whose source has not changed keeps its look, so it cannot flicker."""

    def __init__(self, first: Bytes) -> None:
        self._source = packed(first)
        self._shown = np.zeros_like(self._source)
        self._blank = np.ones(self._source.shape, bool)
        self._changed = ~self._blank
        self._entries = np.zeros(self._source.shape, np.int16)
        self._palette: Palette | None = None

    def draw(
        self, pixels: Bytes, following: Bytes | None, palette: Palette | None, paint: Painter, *, replaces: bool
    ) -> Subframe:
        """The patch that shows `pixels`, on `palette` or on one of the painter's own."""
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

        # Drawing over a pixel cannot make it more transparent, so this patch must cover it and then be cleared.
        fading = None if following is None or replaces else _fading(source, packed(following))
        box = _box_around(needed if fading is None else needed | fading)
        shown, entries, needed = self._shown[box], self._entries[box], needed[box]

        held = np.where(moving[box], np.int16(FREE), entries)
        if palette and palette.transparent_entry is not None:
            # These can only be left alone: their entry is of another palette.
            held[~needed & ~moving[box] & (held == FREE)] = palette.transparent_entry
        top, left = box[0].start, box[1].start
        subframe = paint(np.ascontiguousarray(pixels[box]), needed, PreviousFrame(held, unpacked(shown), (top, left)))

        drawn = packed(subframe.image.to_array())
        np.copyto(shown, drawn, where=replaces or drawn >= LEAST_VISIBLE)
        np.copyto(entries, subframe.image.indices, where=(drawn == shown) | (shown < LEAST_VISIBLE))
        self._blank[:] = False
        if fading is not None:
            self._blank[box], shown[:] = shown >= LEAST_VISIBLE, 0
        return subframe._replace(top=top, left=left, replaces=replaces, dispose=fading is not None)


def see_through(held: Integers, needed: Array, palette: Palette) -> Integers:
    """Give the transparent entry to long runs of pixels that need no drawing. Short ones would only break up copies."""
    if palette.transparent_entry is None or palette.has_soft_alpha:
        return held
    run = tuning.SEE_THROUGH_RUN
    padded = np.pad(needed, ((0, 0), (0, -needed.shape[1] % run)))
    busy = padded.reshape(len(needed), -1, run).any(axis=2).repeat(run, axis=1)[:, : needed.shape[1]]
    return np.where(busy, held, palette.transparent_entry)


def _fading(now: Array, then: Array) -> Array | None:
    if then.min() >= LEAST_OPAQUE:
        return None
    fading = (now != then) & (now >= LEAST_VISIBLE) & (then < LEAST_OPAQUE)
    return fading if fading.any() else None


def _box_around(mask: Array) -> tuple[slice, slice]:
    """One pixel if there are none, since a frame cannot be empty."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
