"""Turns the changes of an animation into subframes that hold only what must be drawn."""

from typing import NamedTuple

import numpy as np

from vqimage.animation import boxes
from vqimage.animation.boxes import Box
from vqimage.animation.changes import Change
from vqimage.animation.differences_kernel import Screen
from vqimage.animation.frames import Subframe
from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, unpacked
from vqimage.core.arrays import Array, Bytes, Floats, Integers
from vqimage.core.distinct import numbered
from vqimage.palette.palette import Palette
from vqimage.remap.remapper import FREE, PreviousFrame, Remapper

# Dithering puts a pixel off by up to so many times the distance to its nearest entry, and that is no speck.
DITHER_REACH = 8
# A colour this near to an entry needs no dither.
CLOSE_ENTRY = 1.0
NO_REPAIRS = np.empty((3, 0), int)


class Care(NamedTuple):
    """What keeps specks out of the even areas that stand still, where the eye finds them at once."""

    remapper: Remapper
    """A pixel that was left wrong takes its nearest entry once it lies in a flat area of one of its flat colours..."""
    most_gap: int
    """...or in an even area, if it is further off than this."""
    least_weight: float
    """Of a pixel that settles in an even area."""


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
        return subframe._replace(
            left=left, top=top, milliseconds=self.milliseconds, blend=self.blend, dispose=self.dispose
        )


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
        self._last_box, self._cleared = boxes.whole(first), False

    def difference(
        self, change: Change, following: Change | None, palette: Palette | None, care: Care | None = None
    ) -> Difference:
        """What to draw, on `palette` or on one of its own. `draw` must follow."""
        if palette is None or palette is not self._palette:
            self._screen.forget_entries()
        self._palette = palette
        # Soft alpha that is drawn over a frame would add up, and Pillow even blends the indices.
        blend = not self._replaces or (_can_blend(palette, change) and self._fading(change) is None)
        self._screen.apply(change.colors, change.box[0].start, change.box[1].start)
        fading = None if self._replaces or following is None else self._fading(following)

        covered = [self._visible_part(change.box) if self._cleared else change.box]
        if following and fading is not None:
            covered.append(boxes.placed(boxes.around(fading), following.box))
        rows, columns, entries = self._repairs(change, care) if care else NO_REPAIRS
        if len(rows):
            covered.append(np.s_[int(rows.min()) : int(rows.max()) + 1, int(columns.min()) : int(columns.max()) + 1])
        box = boxes.aligned(boxes.joined(*covered), self._step)

        transparent = palette.transparent_entry if palette and blend else None
        held, needed = self._screen.held(box[0], box[1], FREE if transparent is None else transparent)
        repairs = rows - box[0].start, columns - box[1].start
        held[repairs], needed[repairs] = entries, True
        weight, weights = self._settle(change, box, held, needed, care) if care else (1, None)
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
        self._last_box, self._cleared = np.s_[top : top + height, left : left + width], difference.dispose
        return difference.placed(subframe)

    def _visible_part(self, changed: Box) -> Box:
        """After a subframe was cleared, what is transparent needs no drawing."""
        area = boxes.joined(changed, self._last_box)
        needed = self._screen.held(area[0], area[1], FREE)[1]
        return boxes.placed(boxes.around(needed & (self._source[area] >= LEAST_VISIBLE)), area)

    def _repairs(self, change: Change, care: Care) -> Integers:
        """The rows, the columns and the nearest entries of the pixels that are to be drawn again."""
        near = boxes.joined(boxes.grown(change.box, self._source), self._last_box)
        rows, columns = self._screen.find_wrong(*near, care.remapper.flat_colors, care.most_gap)
        if not len(rows):
            return NO_REPAIRS
        colors = self._source[rows, columns]
        entries, distances = care.remapper.nearest(colors)
        gaps = np.abs(unpacked(colors).astype(int) - unpacked(self._shown[rows, columns])).sum(axis=1)
        is_dither = (gaps > care.most_gap) & (gaps <= care.most_gap + DITHER_REACH * distances)
        is_nearest = packed(care.remapper.palette.colors)[entries] == self._shown[rows, columns]
        return np.array([rows, columns, entries])[:, ~is_dither & ~is_nearest]

    def _settle(self, change: Change, box: Box, held: Integers, needed: Array, care: Care) -> tuple[float, Floats]:
        """Holds the pixels from which something has gone to their nearest entries, if those are close.

        Returns the mean weight of the pixels that are drawn, and the weights in the box beside that.
        """
        assert change.weights is not None and change.settled is not None
        weights, settled = _in_box(change.weights, change.box, box, 1), _in_box(change.settled, change.box, box, 0)
        rows, columns = self._screen.settle(weights, settled, box[0].start, box[1].start, care.least_weight)
        if len(rows) and care.least_weight:
            codes, (firsts, _) = numbered(colors := self._source[box][rows, columns])
            entries, distances = care.remapper.nearest(colors[firsts])
            held[rows, columns] = np.where(distances <= CLOSE_ENTRY, entries.astype(np.int16), FREE)[codes]
        drawn = weights[needed]
        # Rounded, because how NumPy sums depends on the CPU.
        mean = round(float(drawn.mean(dtype=float)), 2) if len(drawn) else 1
        return mean, weights * np.float32(1 / mean)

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


def _in_box(values: Array, own: Box, box: Box, outside: float) -> Array:
    """Values for one box, cropped or padded to another."""
    if own == box:
        return values
    area = boxes.joined(own, box)
    padded = np.full(boxes.shape(area), outside, values.dtype)
    padded[boxes.relative(own, area)] = values
    return np.ascontiguousarray(padded[boxes.relative(box, area)])
