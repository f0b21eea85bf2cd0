"""Finds whether a picture's colours fit a palette as they are."""

from vqimage.color.pixels import LEAST_VISIBLE, packed, union, unpacked
from vqimage.formats.picture import Picture
from vqimage.palette.histogram import index_exactly
from vqimage.palette.palette import Palette
from vqimage.pipeline.palette_options import PaletteOptions


class TooManyColorsError(Exception):
    """A frame cannot be stored as it is."""


def whole_palette(picture: Picture, options: PaletteOptions) -> Palette | None:
    """Every colour of every frame, if they fit. An animation gets a transparent entry too, if there is room."""
    from vqimage.animation.changes import changes

    colors = packed(options.keep)
    for change in changes(picture.frames()):
        if (image := index_exactly(unpacked(change.colors), options.most_colors)) is None:
            return None
        used = packed(image.palette.colors)
        colors = union(colors, used * (used >= LEAST_VISIBLE))
        if len(colors) > options.most_colors:
            return None
    palette = Palette(unpacked(colors))
    return palette.with_transparent(first=True) if picture.count > 1 and len(palette) < options.most_colors else palette
