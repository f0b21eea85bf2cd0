"""Pictures of each kind that people compress, drawn by arithmetic alone, so that no library's version changes them."""

import numpy as np
from scipy.ndimage import gaussian_filter

from tests.pictures import photo

OVERSAMPLING = 4


def _bytes(values):
    return values.round().clip(0, 255).astype(np.uint8)


def _letters(count=40, height=12, width=8):
    """The coverage of made-up letters: three antialiased strokes each."""
    y, x = np.mgrid[: height * OVERSAMPLING, : width * OVERSAMPLING] / OVERSAMPLING
    strokes = np.random.default_rng(1).uniform(0.15, 0.85, (count, 3, 4, 1, 1)) * np.reshape(
        [width, height] * 2, (4, 1, 1)
    )
    x0, y0, x1, y1 = np.moveaxis(strokes, 2, 0)
    along = (((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2)).clip(0, 1)
    inked = (np.hypot(x - x0 - along * (x1 - x0), y - y0 - along * (y1 - y0)) < 0.7).any(axis=1)
    return inked.reshape(count, height, OVERSAMPLING, width, OVERSAMPLING).mean(axis=(2, 4))


def screenshot(lines=20, columns=60):
    """Lines of coloured text on two panels, with a photo in a corner."""
    generator = np.random.default_rng(2)
    letters = _letters()
    text = letters[generator.integers(len(letters), size=(lines, columns))]
    text *= (generator.random((lines, columns)) < 0.8)[..., None, None]
    coverage = np.pad(text, ((0, 0), (0, 0), (2, 2), (0, 0))).transpose(0, 2, 1, 3).reshape(lines * 16, -1, 1)
    inks = generator.integers(0, 160, (8, 3))[generator.integers(8, size=lines)].repeat(16, axis=0)[:, None]
    paper = np.where(np.arange(coverage.shape[1])[:, None] < 120, (228, 234, 244), (255, 255, 255))
    pixels = _bytes(paper + coverage * (inks - paper))
    pixels[-70:-10, -100:-10] = photo(60, 90)
    return pixels


def chart(height=300, width=400):
    """Antialiased curves on white."""
    y, x = np.mgrid[:height, :width]
    pixels = np.full((height, width, 3), 255.0)
    for number, ink in enumerate([(31, 119, 180), (255, 127, 14), (44, 160, 44), (214, 39, 40)], 1):
        curve = height / 2 + height / 3 * np.sin(x * number / 90 + number)
        coverage = (1.6 - np.abs(y - curve) / np.hypot(1, np.gradient(curve, axis=1))).clip(0, 1)
        pixels += coverage[..., None] * (ink - pixels)
    return _bytes(pixels)


def window(height=240, width=320):
    """A card with a gradient, and its soft shadow on a transparent ground."""
    y, x = np.mgrid[:height, :width]
    card = (np.abs(y - height / 2) < height / 3) & (np.abs(x - width / 2) < width / 3)
    colors = np.dstack([60 + y / 2, 90 + x / 3, 230 - y / 4]) * card[..., None]
    return _bytes(np.dstack([colors, np.maximum(255 * card, gaussian_filter(140.0 * card, 12))]))


def pan(count=8):
    """Frames of a camera that moves over the sample photo."""
    whole = photo(200, 300)
    return [whole[2 * step : 2 * step + 150, 5 * step : 5 * step + 200] for step in range(count)]


def typing(count=8):
    """Frames of a screen on which a line of text appears."""
    frames = np.repeat([screenshot(10, 40)], count, axis=0)
    for step, frame in enumerate(frames):
        frame[32:48, 128 + 24 * step :] = 255
    return list(frames)
