"""A few frames that stand for a long animation, so that rate control can try its settings quickly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vqimage.animation.changes import USUAL_MILLISECONDS, Change, weighed
from vqimage.animation.frames import Frame
from vqimage.animation.prefetch import prefetched
from vqimage.color.pixels import unpacked
from vqimage.formats.picture import Picture

# A sample has about this share of the frames, within these bounds, and no more pixels unless its least frames do.
SHARE, LEAST_FRAMES, MOST_FRAMES, MOST_PIXELS = 1 / 8, 3, 12, 2_000_000
# An animation with fewer frames is its own sample.
LEAST_SAMPLED_FRAMES = 10
# For looking ahead, where λ is not yet known.
USUAL_TOLERANCE = 8.0


@dataclass(frozen=True)
class FrameSample(Picture):
    """Each pixel has the weight that it was last drawn with in the whole, so frames turn out much as they do there."""

    wholes: Sequence[Change] = ()
    share: float = 1
    """Of the pixels that the whole must draw, and so roughly of its bytes."""

    def weighed(self, changes: Iterable[Change]) -> Iterator[Change]:
        for change, whole in zip(changes, self.wholes, strict=True):
            assert whole.weights is not None and whole.settled is not None
            yield change._replace(weights=whole.weights[change.box].copy(), settled=whole.settled[change.box].copy())


def sample_of(picture: Picture, changes: Iterable[Change]) -> FrameSample | None:
    """Evenly spaced frames of the picture, whose `changes` these are."""
    if picture.count < LEAST_SAMPLED_FRAMES or isinstance(picture, FrameSample):
        return None
    wanted = int(min(SHARE * picture.count, MOST_FRAMES, MOST_PIXELS / picture.pixels[..., 0].size))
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
    return FrameSample(lambda: iter(frames), len(frames), tags=picture.tags, wholes=wholes, share=sampled / drawn)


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
