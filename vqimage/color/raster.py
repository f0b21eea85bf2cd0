"""Brings arrays of samples to the one form that the rest works on: (H, W, 4) uint8 RGBA in C order."""

import numpy as np

from vqimage.color.pixels import packed
from vqimage.color.raster_kernel import add_alpha
from vqimage.core.arrays import Array, Bytes
from vqimage.core.errors import check_size


def from_array(array: Array) -> Bytes:
    """The pixels of a user's array: grey, grey and alpha, RGB or RGBA."""
    samples = array[..., None] if array.ndim == 2 else array
    if samples.ndim != 3 or not 1 <= samples.shape[2] <= 4:
        raise ValueError(f"source must have the shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}")
    if not samples.size:
        raise ValueError(f"source has no pixels: its shape is {array.shape}")
    check_size(samples.shape[1], samples.shape[0])
    kind, width = samples.dtype.kind, samples.dtype.itemsize
    if kind == "u" and width <= 2:
        return to_rgba(eight_bits(samples, 8 * width))
    if kind in "iu" and samples.min() >= 0 and samples.max() <= 255:
        return to_rgba(samples.astype(np.uint8))
    if kind in "bf" and samples.min() >= 0 and samples.max() <= 1:
        return to_rgba((samples * np.float32(255)).round().astype(np.uint8))
    found = f" from {samples.min()} to {samples.max()}" if kind in "iuf" else ""
    raise ValueError(
        f"source must be uint8, uint16, other integers from 0 to 255, or floats from 0 to 1 without NaN, "
        f"not {samples.dtype}{found}"
    )


def eight_bits(samples: Array, depth: int) -> Bytes:
    if depth == 8:
        return samples
    scale: Bytes = np.linspace(0, 255, 1 << depth).round().astype(np.uint8)
    return scale[samples]


def to_rgba(samples: Bytes) -> Bytes:
    """From (H, W, channels), with one to four channels."""
    height, width, channels = samples.shape
    if channels == 4:
        return np.require(samples.reshape(height, -1), requirements="C").reshape(samples.shape)
    pixels = np.empty((height, width, 4), np.uint8)
    if channels == 3:
        add_alpha(
            samples.reshape(height, -1) if samples.strides[1:] == (3, 1) else samples.copy().reshape(height, -1),
            packed(pixels),
        )
    else:
        np.multiply(samples[..., 0], np.uint32(0x010101), out=packed(pixels))
        pixels[..., 3] = samples[..., 1] if channels == 2 else 255
    return pixels
