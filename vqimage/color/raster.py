"""Brings arrays of samples to the one form that the rest works on: (H, W, 4) uint8 RGBA in C order."""

import numpy as np

from vqimage.color.pixels import packed
from vqimage.color.raster_kernel import add_alpha
from vqimage.core.arrays import Array, Bytes


def eight_bits(samples: Array, depth: int) -> Bytes:
    if depth == 8:
        return samples
    scale: Bytes = np.linspace(0, 255, 1 << depth).round().astype(np.uint8)
    return scale[samples]


def has_low_bits(samples: Array) -> bool:
    """Whether 16-bit samples hold more than 8 bits would. Many programs widen 8 bits by repeating them."""
    return any((row % 257).any() for row in samples)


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
