"""Reads a mask: the class of each pixel of an image."""

from __future__ import annotations

import io
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Array, Bytes, Integers, require_finite
from vqimage.files.sources import Source, read
from vqimage.palette.histogram import index_exactly
from vqimage.palette.palette import MOST_COLORS


class Mask(NamedTuple):
    classes: Array
    numbers: Integers
    """For each pixel, its place in `classes`, or −1 if it is transparent in the image or in the mask."""


def read_mask(mask: Source, pixels: Bytes) -> Mask:
    """The classes of an (H, W) array are its values. Those of an image are its grey levels, or else its hex codes."""
    mask = _as_array(mask)
    if mask.ndim == 2:
        if mask.dtype.kind == "f":
            require_finite(mask, "labels")
        classes = np.unique(mask)
        numbers = np.searchsorted(classes, mask)
    elif image := index_exactly(read(mask).pixels, MOST_COLORS):
        colors = image.palette.colors
        grey = not np.ptp(colors[colors[:, 3] > 0, :3], axis=1).any()
        names = colors[:, 0] if grey else np.array([code[:7] for code in image.palette.hex])
        classes = np.unique(names[colors[:, 3] > 0])
        numbers = np.where(colors[:, 3] > 0, np.searchsorted(classes, names), -1)[image.indices]
    else:
        raise ValueError(f"labels has more than {MOST_COLORS} colours: a mask needs one flat colour for each class")
    if numbers.shape != pixels.shape[:2]:
        raise ValueError(
            f"labels is {numbers.shape[1]}x{numbers.shape[0]}, but the image is {pixels.shape[1]}x{pixels.shape[0]}"
        )
    numbers[pixels[..., 3] == 0] = -1
    if numbers.max() < 0:
        raise ValueError("labels gives no visible pixel a class")
    return Mask(classes, numbers)


def _as_array(mask: Source) -> Array:
    """An image's pixels, or its raw values if it is deep: the classes 1 and 2 of 16 bits would be one level in 8."""
    from PIL import Image

    if isinstance(mask, list | np.ndarray):
        return np.asarray(mask)
    if isinstance(mask, Image.Image):
        return np.asarray(mask) if mask.mode.startswith("I") else read(mask).pixels
    picture = read(mask)
    if picture.data and picture.format in ("png", "tiff"):
        image = Image.open(io.BytesIO(picture.data))
        if image.mode.startswith("I"):
            return np.asarray(image)
    return picture.pixels
