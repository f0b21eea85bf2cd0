"""A small part of a picture, on which rate control can estimate."""

from typing import NamedTuple

import numpy as np

from vqimage.formats.picture import Picture

BAND_ROWS = 64
SAMPLE_PIXELS = 300_000
# Of a smaller picture, a sample would save no time.
MOST_SHARE = 0.25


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
