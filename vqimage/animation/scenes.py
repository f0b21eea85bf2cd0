"""Gathers the colours of an animation, scene by scene."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from vqimage.color.pixels import has_transparent, packed, unpacked
from vqimage.core.arrays import Bytes, Floats, sums_by
from vqimage.palette.histogram import Histogram

# A scene ends when so many pixels, and such a share of the frame, take colours that it hardly has.
CUT_LEAST_PIXELS, CUT_LEAST_SHARE, STRANGE_COLOR_SHARE = 3000, 0.15, 1e-4


def scenes(frames: Iterable[Bytes], samples: int, *, cuts: bool) -> Iterator[tuple[int, Histogram]]:
    """Each scene's number of frames and colours. A pixel counts when it changes, since only then is it drawn.

    With `cuts`, a scene ends where enough pixels take colours that it hardly has, for then a palette of their own
    pays for its bytes. Without, all frames are one scene.
    """
    length, scene, previous, known = 0, None, None, np.zeros(1 << 12)
    for pixels in frames:
        drawn = pixels if previous is None else unpacked(packed(pixels) * (packed(pixels) != packed(previous)))
        new = replace(Histogram.of(drawn, samples), transparent=has_transparent(pixels))
        tally = _coarse_tally(new)
        strange = tally[known <= STRANGE_COLOR_SHARE * known.sum()].sum()
        if scene and cuts and strange > max(CUT_LEAST_PIXELS, CUT_LEAST_SHARE * pixels[..., 0].size):
            yield length, scene
            length, scene, known = 0, None, known * 0
            new = Histogram.of(pixels, samples)
        length, scene, previous, known = length + 1, scene + new if scene else new, pixels, known + tally
    if scene:
        yield length, scene


def _coarse_tally(histogram: Histogram) -> Floats:
    colors = histogram.colors
    return sums_by(colors >> 4 & 0xF | colors >> 8 & 0xF0 | colors >> 12 & 0xF00, histogram.counts, 1 << 12)
