"""Scores a result against its source, frame by frame."""

from statistics import fmean

from vqimage.animation.prefetch import prefetched
from vqimage.animation.timing import no_faster_than, paired_by_time
from vqimage.color.pixels import over_matte
from vqimage.formats.picture import Picture
from vqimage.formats.table import FORMATS
from vqimage.metrics.running_score import RunningScore
from vqimage.metrics.ssimulacra import ssimulacra2
from vqimage.pipeline.hard_alpha import HardAlphaPicture


def mean_score(original: Picture, result: Picture) -> float:
    """The mean SSIMULACRA2 of each frame that the result's format has time for, beside what the result shows then.

    Alpha that the format cannot hold counts as lost, unless a matte says what will lie behind the picture.
    """
    if isinstance(original, HardAlphaPicture) and original.soft:
        matte, original = original.matte, original.soft
        if matte:
            original, result = (
                picture.changed(lambda pixels: over_matte(pixels, matte)) for picture in (original, result)
            )
    briefest = FORMATS[result.format].briefest_frame if result.format else 0
    score = RunningScore() if original.count > 1 else ssimulacra2
    pairs = paired_by_time(no_faster_than(original.frames(), briefest), result.frames())
    return fmean(score(*pair) for pair in prefetched(pairs))
