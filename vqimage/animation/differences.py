"""Turns the changes of an animation into subframes that hold only what must be drawn."""

from typing import NamedTuple

import numpy as np

from vqimage.animation import boxes
from vqimage.animation.boxes import Box
from vqimage.animation.changes import Change
from vqimage.animation.differences_kernel import Screen
from vqimage.animation.frames import Subframe
from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, unpacked
from vqimage.core.arrays import Array, Bytes, Integers
from vqimage.palette.palette import Palette
from vqimage.remap.remapper import FREE, PreviousFrame

NO_COLORS = np.empty(0, np.uint32)


class Difference(NamedTuple):
    """The rectangle of a frame that must be drawn."""

    pixels: Bytes
    previous: PreviousFrame
    weight: float
    """How much its errors count, on average."""
    milliseconds: float
    blend: bool
    dispose: bool

    def placed(self, subframe: Subframe) -> Subframe:
        top, left = self.previous.corner
        return Subframe(subframe.image, subframe.tokens, left, top, self.milliseconds, self.blend, self.dispose)


class Canvas:
    """Follows what a player shows. A pixel whose source has not changed keeps its look, so it cannot flicker.

    Drawing over a pixel cannot make it more transparent. Where that is due, a subframe `replaces` its rectangle if the
    format allows, and otherwise the one before it covers the pixel and is then cleared.
    """

    def __init__(self, first: Integers, step: int, *, replaces: bool) -> None:
        """A subframe's top and left are multiples of `step`."""
        self._screen, self._step, self._replaces = Screen(first), step, replaces
        self._source, self._shown = np.asarray(self._screen.source), np.asarray(self._screen.shown)
        self._palette: Palette | None = None
        self._cleared: Box | None = None

    def difference(
        self, change: Change, following: Change | None, palette: Palette | None, flat_colors: Integers = NO_COLORS
    ) -> Difference:
        """What to draw, on `palette` or on one of its own. `draw` must follow.

        A pixel that was left wrong is repaired once it lies in a flat area of one of the sorted `flat_colors`.
        """
        if palette is None or palette is not self._palette:
            self._screen.forget_entries()
        self._palette = palette
        # Soft alpha that is drawn over a frame would add up, and Pillow even blends the indices.
        blend = not self._replaces or (_can_blend(palette, change) and self._fading(change) is None)
        self._screen.apply(change.colors, change.box[0].start, change.box[1].start)
        fading = None if self._replaces or following is None else self._fading(following)

        covered = [change.box]
        if self._cleared:  # What is transparent needs no drawing there.
            area = boxes.joined(change.box, self._cleared)
            needed = self._screen.held(area[0], area[1], FREE)[1]
            covered = [boxes.placed(boxes.around(needed & (self._source[area] >= LEAST_VISIBLE)), area)]
        if following and fading is not None:
            covered.append(boxes.placed(boxes.around(fading), following.box))
        box = boxes.joined(*covered)
        if len(flat_colors):
            near = boxes.grown(change.box, self._source)
            box = boxes.joined(box, self._screen.repair(near[0], near[1], flat_colors) or box)
        box = boxes.aligned(box, self._step)
        transparent = palette.transparent_entry if palette and blend else None
        held, needed = self._screen.held(box[0], box[1], FREE if transparent is None else transparent)

        weight, weights = _spread(change, box, needed)
        corner = box[0].start, box[1].start
        shown = unpacked(self._shown[box].copy())
        previous = PreviousFrame(held, needed, shown, corner, weights) if blend else PreviousFrame(held, corner=corner)
        pixels = unpacked(change.colors if box == change.box else self._source[box].copy())
        return Difference(pixels, previous, weight, change.milliseconds, blend, fading is not None)

    def draw(self, difference: Difference, subframe: Subframe) -> Subframe:
        """Show the subframe that was made for `difference`, and return it with its place."""
        image, (top, left) = subframe.image, difference.previous.corner
        self._screen.draw(image.indices, packed(image.palette.colors), top, left, difference.blend, difference.dispose)
        height, width = image.indices.shape
        self._cleared = np.s_[top : top + height, left : left + width] if difference.dispose else None
        return difference.placed(subframe)

    def _fading(self, change: Change) -> Array | None:
        """Which pixels the change makes more transparent, if any."""
        if change.colors.min() >= LEAST_OPAQUE:
            return None
        fading = (change.gaps > 0) & (self._source[change.box] >= LEAST_VISIBLE) & (change.colors < LEAST_OPAQUE)
        return fading if fading.any() else None


def _can_blend(palette: Palette | None, change: Change) -> bool:
    if palette:
        return palette.transparent_entry is not None and not palette.has_soft_alpha
    return not ((change.colors >= LEAST_VISIBLE) & (change.colors < LEAST_OPAQUE)).any()


def _spread(change: Change, box: Box, needed: Array) -> tuple[float, Array | None]:
    """The mean weight of the pixels that are drawn, and the weights in the box beside that."""
    if change.weights is None:
        return 1, None
    weights = change.weights
    if box != change.box:  # A pixel that is drawn again has stayed, and so it will.
        area = boxes.joined(box, change.box)
        weights = np.full(boxes.shape(area), weights.max())
        weights[boxes.relative(change.box, area)] = change.weights
        weights = weights[boxes.relative(box, area)]
    # Rounded, because how NumPy sums depends on the CPU.
    drawn = weights[needed]
    mean = round(float(drawn.mean(dtype=float)), 2) if len(drawn) else 1
    return mean, weights * np.float32(1 / mean)
