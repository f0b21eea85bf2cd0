"""Scores a finished file against its source, as a viewer shows them both."""

from vqimage.files.profiles import in_srgb
from vqimage.files.sources import read_in_srgb
from vqimage.formats.picture import Picture
from vqimage.pipeline.frame_scores import mean_score
from vqimage.pipeline.palette_options import PaletteOptions


def score_of(data: bytes, original: Picture, options: PaletteOptions | None = None) -> float:
    """With `options`, a device's colours count as the inks that they stand for."""
    result = read_in_srgb(data)
    return mean_score(in_srgb(original), result.changed(options.as_shown) if options and options.inks else result)
