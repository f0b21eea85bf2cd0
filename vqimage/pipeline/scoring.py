"""Scores a finished file against its source, as a viewer shows them both."""

from vqimage.files.profiles import in_srgb
from vqimage.files.sources import read_in_srgb
from vqimage.formats.picture import Picture
from vqimage.pipeline.frame_scores import mean_score


def score_of(data: bytes, original: Picture) -> float:
    return mean_score(in_srgb(original), read_in_srgb(data))
