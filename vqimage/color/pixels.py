"""Pixels are (..., 4) uint8 RGBA in C order. Packed, each is one uint32 with alpha in the top byte."""

import numpy as np

from vqimage.core.arrays import Bytes, Integers

LEAST_VISIBLE = 0x01000000
LEAST_OPAQUE = 0xFF000000


def packed(pixels: Bytes) -> Integers:
    return np.ascontiguousarray(pixels).view("<u4")[..., 0]


def unpacked(colors: Integers) -> Bytes:
    return np.ascontiguousarray(colors, "<u4")[..., None].view(np.uint8)


def union(*colors: Integers) -> Integers:
    """The distinct ones among a few packed colours, sorted. `np.unique` would take 5 ms to import `numpy.ma`."""
    return np.array(sorted(set(np.concatenate(colors).tolist())), np.uint32)


def is_opaque(pixels: Bytes) -> bool:
    return bool(packed(pixels).min() >= LEAST_OPAQUE)


def has_transparent(pixels: Bytes) -> bool:
    """Whether some pixel's alpha is 0."""
    return bool(packed(pixels).min() < LEAST_VISIBLE)


def without_soft_alpha(pixels: Bytes, matte: tuple[int, ...] | None) -> Bytes:
    """Every pixel opaque or transparent. With a `matte`, all that is visible at all is laid over that colour."""
    if is_opaque(pixels):
        return pixels
    alpha = pixels[..., 3:].astype(np.uint16)
    result = pixels.copy()
    if matte:
        result[..., :3] = (pixels[..., :3] * alpha + np.array(matte[:3], np.uint16) * (255 - alpha) + 127) // 255
    return unpacked((packed(result) | LEAST_OPAQUE) * (alpha[..., 0] >= (1 if matte else 128)))
