"""A small part of a picture, on which rate control can estimate."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vqimage.animation.changes import USUAL_MILLISECONDS, Change, weighed
from vqimage.animation.frames import Frame
from vqimage.animation.prefetch import prefetched
from vqimage.color.pixels import unpacked
from vqimage.formats.picture import Picture

BAND_ROWS = 64
SAMPLE_PIXELS = 300_000
# Of a smaller picture, a sample would save no time.
MOST_SHARE = 0.25

# An animation's sample has about this share of the frames, within these bounds, and if it can so many pixels.
FRAMES_SHARE, LEAST_FRAMES, MOST_FRAMES, MOST_FRAMES_PIXELS = 1 / 8, 3, 12, 2_000_000
# An animation with fewer frames is its own sample.
LEAST_SAMPLED_FRAMES = 10
# For looking ahead, where λ is not yet known.
USUAL_TOLERANCE = 8.0


class Sample(NamedTuple):
    picture: Picture
    share: float
    """About how many of the whole file's bytes its own file takes."""


def bands_of(still: Picture) -> Sample | None:
    """Evenly spaced bands of rows."""
    height, width = still.pixels.shape[:2]
    bands = max(SAMPLE_PIXELS // (BAND_ROWS * width), 4)
    if bands * BAND_ROWS > MOST_SHARE * height:
        return None
    tops = (2 * np.arange(bands) + 1) * height // (2 * bands) - BAND_ROWS // 2
    rows = (tops[:, None] + np.arange(BAND_ROWS)).reshape(-1)
    return Sample(Picture.still(still.pixels[rows], still.tags), len(rows) / height)


@dataclass(frozen=True)
class SampledFrames(Picture):
    """Each pixel has the weight that it was last drawn with in the whole, so frames turn out much as they do there."""

    wholes: Sequence[Change] = ()

    def weighed(self, changes: Iterable[Change]) -> Iterator[Change]:
        for change, whole in zip(changes, self.wholes, strict=True):
            assert whole.weights is not None and whole.settled is not None
            yield change._replace(weights=whole.weights[change.box].copy(), settled=whole.settled[change.box].copy())


def frames_of(picture: Picture, changes: Iterable[Change]) -> Sample | None:
    """Evenly spaced frames of the picture, whose `changes` these are."""
    if picture.count < LEAST_SAMPLED_FRAMES:
        return None
    wanted = int(min(FRAMES_SHARE * picture.count, MOST_FRAMES, MOST_FRAMES_PIXELS / picture.pixels[..., 0].size))
    step, seen = picture.count / max(wanted, LEAST_FRAMES), 0
    wholes: list[Change] = []
    drawn = sampled = 0
    for change, whole in _with_wholes(weighed(prefetched(iter(changes)), USUAL_TOLERANCE)):
        drawn += int(np.count_nonzero(change.gaps))
        is_due = round(seen / step) < round((seen := seen + change.frames) / step)
        if is_due and (new := np.count_nonzero(whole.colors != wholes[-1].colors) if wholes else whole.colors.size):
            wholes.append(_copied(whole))
            sampled += int(new)
    if len(wholes) < 2:
        return None
    frames = [Frame(unpacked(whole.colors), USUAL_MILLISECONDS) for whole in wholes]
    # A recording's bytes follow neither the pixels that it draws, of which most are flat, nor its frames.
    share = math.sqrt(sampled / drawn * len(frames) / picture.count)
    return Sample(SampledFrames(lambda: iter(frames), len(frames), tags=picture.tags, wholes=wholes), share)


def _with_wholes(changes: Iterable[Change]) -> Iterator[tuple[Change, Change]]:
    """Each change, and the sum of all so far. That is one object, which goes on changing."""
    whole = None
    for change in changes:
        whole, moved = whole or _copied(change), change.gaps > 0
        whole.colors[change.box] = change.colors
        for old, new in (whole.weights, change.weights), (whole.settled, change.settled):
            assert old is not None and new is not None
            np.copyto(old[change.box], new, where=moved)
        yield change, whole


def _copied(change: Change) -> Change:
    return change._replace(
        colors=change.colors.copy(), weights=np.array(change.weights), settled=np.array(change.settled)
    )
