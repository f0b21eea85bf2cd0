"""Pixels are (..., 4) uint8 RGBA in C order. Packed, each is one uint32 with alpha in the top byte."""

import numpy as np

from vqimage.core.arrays import Bytes, Integers

LEAST_VISIBLE = 0x01000000
LEAST_OPAQUE = 0xFF000000

# Soft alpha that varies by less than this among a pixel and its neighbours is a shadow or a veil, and not an edge.
EDGE_ALPHA_STEP = 64
# Steps of the R2 sequence, out of 2 ** 16. As thresholds they spread dots evenly, in the same places in every frame.
THRESHOLD_STEPS = np.array([37345, 49472], np.uint16)


def packed(pixels: Bytes) -> Integers:
    return np.ascontiguousarray(pixels).view("<u4")[..., 0]


def unpacked(colors: Integers) -> Bytes:
    return np.ascontiguousarray(colors, "<u4")[..., None].view(np.uint8)


def union(*colors: Integers) -> Integers:
    """The distinct ones among packed colours, sorted. `np.unique` would take 5 ms to import `numpy.ma`."""
    every = np.sort(np.concatenate(colors).astype(np.uint32))
    return np.append(every[:1], every[1:][every[1:] != every[:-1]])


def is_opaque(pixels: Bytes) -> bool:
    return bool(packed(pixels).min() >= LEAST_OPAQUE)


def has_transparent(pixels: Bytes) -> bool:
    """Whether some pixel's alpha is 0."""
    return bool(packed(pixels).min() < LEAST_VISIBLE)


def without_soft_alpha(pixels: Bytes, matte: tuple[int, ...] | None) -> Bytes:
    """Every pixel opaque or transparent. With a `matte`, all that is visible at all is laid over that colour.

    Without, an edge is cut at half, which keeps it clean, and a shadow is dithered, which keeps it there.
    """
    if is_opaque(pixels):
        return pixels
    alpha = pixels[..., 3].copy()
    if matte:
        return unpacked(packed(over_matte(pixels, matte)) * (alpha > 0))
    is_soft = (alpha + np.uint8(1) > 1).any()  # 255 wraps round to 0.
    return unpacked((packed(pixels) | LEAST_OPAQUE) * (alpha > (_thresholds(alpha) if is_soft else 0)))


def over_matte(pixels: Bytes, matte: tuple[int, ...]) -> Bytes:
    alpha = pixels[..., 3:].astype(np.uint16)
    result = np.full_like(pixels, 255)
    result[..., :3] = (pixels[..., :3] * alpha + np.array(matte[:3], np.uint16) * (255 - alpha) + 127) // 255
    return result


def _thresholds(alpha: Bytes) -> Bytes:
    height, width = alpha.shape
    padded = np.pad(alpha, 1, "edge")
    around = np.array([padded[y : y + height, x : x + width] for y, x in ((0, 1), (1, 0), (1, 1), (1, 2), (2, 1))])
    rows, columns = (np.arange(alpha.shape[axis]).astype(np.uint16) * THRESHOLD_STEPS[axis] for axis in (0, 1))
    dots = ((rows[:, None] + columns) >> 8).astype(np.uint8).clip(max=254)
    return np.where(np.ptp(around, axis=0) < EDGE_ALPHA_STEP, dots, np.uint8(127))
