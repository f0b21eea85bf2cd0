"""Reads the arrays and indexed images that users give as sources."""

from dataclasses import replace

import numpy as np

from vqimage.color.raster import eight_bits, has_low_bits, to_rgba
from vqimage.core.arrays import Array
from vqimage.formats.limits import check_size
from vqimage.formats.picture import Picture, Stored, Tags
from vqimage.formats.png.chunks import profile_chunk
from vqimage.palette.indexed import IndexedImage

# Resampling and colour conversion leave floats this far outside 0 to 1.
FLOAT_SLACK = 0.01


def from_array(array: Array) -> Picture:
    """From grey, grey and alpha, RGB or RGBA."""
    samples = array[..., None] if array.ndim == 2 else array
    if samples.ndim != 3 or not 1 <= samples.shape[2] <= 4:
        hint = ": move the channels to the last axis" if samples.ndim == 3 and len(samples) <= 4 else ""
        raise ValueError(f"source must have the shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}{hint}")
    if not samples.size:
        raise ValueError(f"source has no pixels: its shape is {array.shape}")
    check_size(samples.shape[1], samples.shape[0])
    stored = _whole_numbers(samples)
    deep = stored.depth == 16 and has_low_bits(samples)
    picture = Picture.still(to_rgba(eight_bits(stored.samples, stored.depth)))
    return replace(picture, stored=stored if deep or stored.is_grey else None, deep=deep)


def from_indexed(image: IndexedImage) -> Picture:
    check_size(image.indices.shape[1], image.indices.shape[0])
    color = (profile_chunk(image.profile),) if image.profile else ()
    return replace(Picture.still(image.to_array(), Tags(color)), stored=Stored.of(image)._replace(color=color))


def _whole_numbers(samples: Array) -> Stored:
    kind, width = samples.dtype.kind, samples.dtype.itemsize
    if kind == "u" and width <= 2:
        return Stored(samples, 8 * width)
    if kind in "iu" and samples.min() >= 0 and samples.max() <= 255:
        return Stored(samples.astype(np.uint8))
    if kind in "bf" and samples.min() >= -FLOAT_SLACK and samples.max() <= 1 + FLOAT_SLACK:
        return Stored((samples * np.float32(255)).clip(0, 255).round().astype(np.uint8))
    found = f" from {samples.min()} to {samples.max()}" if kind in "iuf" else ""
    raise ValueError(
        f"source must be uint8, uint16, other integers from 0 to 255, or floats from 0 to 1 without NaN, "
        f"not {samples.dtype}{found}"
    )
