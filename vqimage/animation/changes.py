"""An animation as what changes from frame to frame, so that later stages work only where something happens."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vqimage.animation import boxes, changes_kernel
from vqimage.animation.boxes import Box
from vqimage.animation.frames import LONGEST_FRAME_MILLISECONDS
from vqimage.color.pixels import packed
from vqimage.core.arrays import Bytes, Floats, Integers

# The look-ahead holds so many changes, or so many of their pixels, and sees at least half as far.
WINDOW_FRAMES, WINDOW_PIXELS = 64, 5_000_000
# A frame that is shown for longer than this counts for more, by the square root.
USUAL_MILLISECONDS = 100


class Change(NamedTuple):
    """The box in which a frame differs from the one before it. For the first, that is all of it."""

    box: Box
    colors: Integers
    """The frame's packed pixels in the box."""
    gaps: Bytes
    """How far each has moved, summed over its channels, up to 255."""
    milliseconds: float
    frames: int = 1
    """How many equal frames it stands for."""
    weights: Floats | None = None
    """How much each one's error counts, from 1 up."""
    settled: Bytes | None = None
    """Which of those that moved then stand quite still."""


def changes(frames: Iterable[tuple[Bytes, float]]) -> Iterator[Change]:
    """A frame that equals the one before it only adds its time to that."""
    change = before = None
    for pixels, milliseconds in frames:
        colors = packed(pixels)
        if change is None or before is None:
            change = Change(boxes.whole(colors), colors, np.broadcast_to(np.uint8(255), colors.shape), milliseconds)
        elif (box := changes_kernel.changed_box(before, colors)) or not _may_merge(change.milliseconds, milliseconds):
            yield change
            box = box or np.s_[0:1, 0:1]
            crop = colors[box].copy()
            change = Change(box, crop, changes_kernel.gaps(before, crop, box[0].start, box[1].start), milliseconds)
        else:
            change = change._replace(milliseconds=change.milliseconds + milliseconds, frames=change.frames + 1)
        before = colors
    if change:
        yield change


def _may_merge(first: float, second: float) -> bool:
    """A frame of no time is shown for as long as the player sees fit."""
    return min(first, second) > 0 and first + second <= LONGEST_FRAME_MILLISECONDS


def weighed(changes: Iterable[Change], tolerance: float) -> Iterator[Change]:
    """Looks ahead, and weighs each pixel by how long it stays: an error is paid for in every frame that shows it.

    A pixel that moves by a gap of `tolerance` is as likely to be left as it is as to be drawn again.
    """
    window: list[Change] = []
    for change in changes:
        window.append(change)
        if len(window) >= WINDOW_FRAMES or (len(window) > 3 and _pixels(window) > WINDOW_PIXELS):
            ready = len(window) // 2
            yield from _weighed(window, ready, tolerance, beyond=len(window))
            del window[:ready]
    if window:
        yield from _weighed(window, len(window), tolerance, beyond=0)


def _pixels(window: list[Change]) -> int:
    return sum(change.colors.size for change in window)


def _weighed(window: list[Change], ready: int, tolerance: float, beyond: float) -> Iterator[Change]:
    """The first `ready` changes. What outlasts the window is taken to stay for `beyond` frames more."""
    lengths = [max(change.milliseconds / USUAL_MILLISECONDS, 1) ** 0.5 for change in window]
    now, time = sum(lengths), sum(change.milliseconds for change in window)
    area = boxes.joined(*(change.box for change in window))
    future = changes_kernel.Future(boxes.shape(area), now + beyond, time + beyond * USUAL_MILLISECONDS, tolerance)
    weighed = []
    for place in reversed(range(len(window))):
        change, now = window[place], now - lengths[place]
        time -= change.milliseconds
        rows, columns = boxes.relative(change.box, area)
        weights, settled = future.step_back(np.ascontiguousarray(change.gaps), rows.start, columns.start, now, time)
        if place < ready:
            weighed.append(change._replace(weights=weights, settled=settled))
    while weighed:
        yield weighed.pop()
