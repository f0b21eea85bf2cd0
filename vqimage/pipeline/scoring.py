"""Scores a finished file against its source, as a viewer shows them both."""

from statistics import fmean

from vqimage.files.profiles import in_srgb
from vqimage.files.sources import read_in_srgb
from vqimage.formats.picture import Picture
from vqimage.metrics.ssimulacra import ssimulacra2

MOST_SCORED_FRAMES = 12


def score_of(data: bytes, original: Picture) -> float:
    """SSIMULACRA2. For an animation, the mean over some frames, each beside the one that is shown at its time."""
    originals, scores = in_srgb(original).frames(), []
    result, shown, lead = read_in_srgb(data), next(originals), 0.0
    for number, frame in enumerate(result.frames()):
        while number and lead + frame.milliseconds / 2 >= shown.milliseconds and (following := next(originals, None)):
            lead, shown = lead - shown.milliseconds, following
        if number % -(-result.count // MOST_SCORED_FRAMES) == 0:
            scores.append(ssimulacra2(shown.pixels, frame.pixels))
        lead += frame.milliseconds
    return fmean(scores)
