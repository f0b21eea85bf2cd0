"""Gathers the colours of an animation, scene by scene."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from vqimage.animation.changes import Change
from vqimage.color.pixels import has_transparent, unpacked
from vqimage.core.arrays import Floats, sums_by
from vqimage.palette.histogram import Histogram

# A scene ends when so many pixels, and such a share of the frame, take colours that it hardly has.
CUT_LEAST_PIXELS, CUT_LEAST_SHARE, STRANGE_COLOR_SHARE = 3000, 0.15, 1e-4
COARSE_COLORS = 1 << 12


def scenes(changes: Iterable[Change], samples: int, *, cuts: bool) -> Iterator[tuple[int, Histogram]]:
    """Each scene's number of changes and its colours. A pixel counts when it changes, since only then is it drawn.

    With `cuts`, a scene ends where enough pixels take colours that it hardly has, for then a palette of their own
    pays for its bytes. Without, all frames are one scene.
    """
    length, known = 0, np.zeros(COARSE_COLORS)
    parts: list[Histogram] = []
    for change in changes:
        if not length:
            frame, transparent = change.colors.copy(), False
        frame[change.box] = change.colors
        transparent = transparent or has_transparent(unpacked(change.colors))
        new = Histogram.of(unpacked(change.colors * (change.gaps > 0)), samples)
        tally = _coarse_tally(new)
        strange = tally[known <= STRANGE_COLOR_SHARE * known.sum()].sum()
        if length and cuts and strange > max(CUT_LEAST_PIXELS, CUT_LEAST_SHARE * frame.size):
            yield length, replace(reduce(add, parts), transparent=transparent)
            length, known, parts = 0, known * 0, []
            new, transparent = Histogram.of(unpacked(frame), samples), has_transparent(unpacked(frame))
        length, known = length + 1, known + tally
        # Adding costs as much as both have colours, so parts of like size are added first.
        parts.append(new)
        while len(parts) > 1 and len(parts[-2].colors) <= 2 * len(parts[-1].colors):
            parts[-2:] = [parts[-2] + parts[-1]]
    yield length, replace(reduce(add, parts), transparent=transparent)


def _coarse_tally(histogram: Histogram) -> Floats:
    colors = histogram.colors
    return sums_by(colors >> 4 & 0xF | colors >> 8 & 0xF0 | colors >> 12 & 0xF00, histogram.counts, COARSE_COLORS)
