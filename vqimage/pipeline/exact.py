"""Finds whether a picture's colours fit a palette as they are."""

from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, union, unpacked
from vqimage.formats.picture import Picture
from vqimage.palette.histogram import index_exactly
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.palette_options import PaletteOptions


class TooManyColorsError(Exception):
    """A frame cannot be stored as it is."""


def whole_palette(picture: Picture, options: PaletteOptions) -> Palette | None:
    """Every colour of every frame, if they fit."""
    colors = packed(options.keep)
    for frame in picture.frames():
        if (image := index_exactly(frame.pixels, options.most_colors)) is None:
            return None
        used = packed(image.palette.colors)
        colors = union(colors, used * (used >= LEAST_VISIBLE))
        if len(colors) > options.most_colors:
            return None
    palette = Palette(unpacked(colors))
    if picture.count == 1 or (len(palette) == MOST_COLORS and colors[0] >= LEAST_OPAQUE):
        return palette
    return palette.with_transparent(first=True) if len(palette) < MOST_COLORS or colors[0] == 0 else None
