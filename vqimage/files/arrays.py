"""Reads the arrays that users give as images."""

import numpy as np

from vqimage.color.raster import eight_bits, to_rgba
from vqimage.core.arrays import Array, Bytes
from vqimage.formats.limits import check_size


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
