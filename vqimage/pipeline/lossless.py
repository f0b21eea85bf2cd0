"""Files from which a program reads the same numbers as from their source."""

import zlib
from itertools import groupby

import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture, Stored
from vqimage.formats.png.color_chunks import profile_of
from vqimage.palette.histogram import index_exactly
from vqimage.pipeline.palette_options import PaletteOptions


def with_own_numbers(picture: Picture, options: PaletteOptions, format: Format) -> tuple[bytes, int] | None:
    """An indexed or grey still whose colours fit, with its indices, palette and levels. Also its number of entries."""
    stored = picture.stored
    if not stored or not format.write_stored or stored.depth > 8 or (options.names_colors and profile_of(stored.color)):
        return None
    if not (image := index_exactly(picture.pixels, options.most_colors)):
        return None
    if (palette := stored.palette) is not None:
        palette = palette[: max(options.most_colors, int(stored.samples.max()) + 1)]
        missing = [color for color in packed(options.keep) if color not in packed(palette)]
        if missing and len(palette) + len(missing) > options.most_colors:
            return None
        stored = stored._replace(palette=np.concatenate([palette, unpacked(np.array(missing, np.uint32))]))
    elif len(options.keep):
        return None
    data = format.write_stored(stored, picture, options.effort.coding)
    return (data, len(image.palette if stored.palette is None else stored.palette)) if data else None


def in_full_color(picture: Picture, options: PaletteOptions, format: Format) -> bytes | None:
    """A still with all its colours, and at its own depth. None if the format cannot hold it."""
    if picture.count > 1 or not format.write_stored or (picture.deep and not picture.stored):
        return None
    stored = picture.stored or Stored.of_pixels(picture.pixels, picture.tags.color)
    return format.write_stored(stored, picture, options.effort.coding)


def is_same(result: Picture, original: Picture) -> bool:
    """Whether a result has its original's pixels: all of a still's, and the visible ones of an animation."""
    if original.count == 1:
        return np.array_equal(result.pixels, original.pixels)
    return _looks(result) == _looks(original)


def _looks(picture: Picture) -> list[int]:
    """A checksum for each frame that differs from the one before."""
    sums = (zlib.crc32((frame.pixels * (frame.pixels[..., 3:] > 0)).data) for frame in picture.frames())
    return [checksum for checksum, _ in groupby(sums)]
