"""What programs read from an image though nobody sees it: the colour under alpha 0, and a nine-patch's border."""

from dataclasses import replace

import numpy as np

from vqimage.color.pixels import LEAST_VISIBLE, has_transparent, packed, union, unpacked
from vqimage.core.arrays import Array, Bytes
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Color, Palette

BLACK, RED, WHITE = 0xFF000000, 0xFF0000FF, 0xFFFFFFFF
BORDER = (np.s_[0], np.s_[:, 0], np.s_[-1], np.s_[:, -1])


def hidden_color(pixels: Bytes) -> Color | None:
    """The one colour for all transparent pixels: their own if they share it, as with a colour key.

    Otherwise it is the mean of the visible edge, since a game engine blends it into that edge.
    """
    if not has_transparent(pixels):
        return None
    colors = packed(pixels)
    hidden = colors < LEAST_VISIBLE
    if np.count_nonzero(colors == (least := colors.min())) == np.count_nonzero(hidden):
        return tuple(int(least).to_bytes(4, "little"))
    around = np.pad(hidden, 1)
    edge = pixels[~hidden & (around[:-2, 1:-1] | around[2:, 1:-1] | around[1:-1, :-2] | around[1:-1, 2:])]
    return (*np.average(edge[:, :3], 0, edge[:, 3]).round().astype(int).tolist(), 0) if len(edge) else (0, 0, 0, 0)


def with_hidden_color(image: IndexedImage, color: Color | None) -> IndexedImage:
    """Several transparent entries are an exact image's own, and stay."""
    palette = image.palette
    if color is None or (palette.colors[:, 3] == 0).sum() != 1:
        return image
    colors = np.where(palette.colors[:, 3:] == 0, color, palette.colors)
    return replace(image, palette=Palette(colors, palette.shares, palette.labels))


def cleared(pixels: Bytes, color: Color | None) -> Bytes:
    """With `color` in place of whatever was erased."""
    return pixels if color is None else np.where(pixels[..., 3:] == 0, np.array(color, np.uint8), pixels)


def nine_patch_markers(pixels: Bytes) -> Bytes | None:
    """The opaque colours of the one-pixel border with which Android marks how an image stretches, if it has one."""
    colors = packed(pixels)
    sides: list[Array] = [colors[side] * (colors[side] >= LEAST_VISIBLE) for side in BORDER]
    blank = int(sides[0][0])
    marked = min(colors.shape) > 2 and blank in (0, WHITE) and BLACK in sides[0] and BLACK in sides[1]
    if not marked or not {*(found := union(*sides)).tolist()} <= {blank, BLACK, RED}:
        return None
    return unpacked(found[found > 0])


def with_border(pixels: Bytes, original: Bytes) -> Bytes:
    result = pixels.copy()
    for side in BORDER:
        result[side] = original[side]
    return result
