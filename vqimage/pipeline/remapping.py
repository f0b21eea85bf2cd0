"""The remapping stage: from pixels to a subframe, for looks alone or for bits too."""

from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Array, Bytes
from vqimage.formats.base import Format
from vqimage.metrics.tiles import by_pixel
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.dither import Dither
from vqimage.remap.rate_distortion import RateDistortion
from vqimage.remap.remapper import FREE, PreviousFrame, Remapper

# Where this share of the tiles are free, settling the others would only cost time.
NEARLY_ALL = 0.7
# With more, a graphic gets a narrower search for matches.
MANY_FREE_TILES = 1500
# A smaller palette has no entry to spare for the pixels of a frame that stay as they are.
LEAST_COLORS_TO_SPARE = 8


class Scene(NamedTuple):
    """Frames that share a palette. A still is a scene of one."""

    frames: int
    remapper: Remapper


def remap_still(
    pixels: Bytes, remapper: Remapper, lambda_: float, options: PaletteOptions, format: Format, free: Array | None
) -> Subframe:
    """Outside the `free` tiles, pixels take their nearest entries: edges need no dither, and repeats stay repeats."""
    if free is not None and np.count_nonzero(free) > MANY_FREE_TILES:
        effort = options.effort
        options = options._replace(effort=effort._replace(coding=effort.coding._replace(search=effort.graphic_search)))
    if free is None or np.count_nonzero(free) > NEARLY_ALL * free.size:
        return remap(pixels, remapper, lambda_, options, format)
    image = Dither("none").apply(pixels, remapper)
    if not free.any():
        return format.code(image, None)
    held = image.indices.astype(np.int16)
    held[by_pixel(free, held.shape)] = FREE
    return remap(pixels, remapper, lambda_, options, format, PreviousFrame(held))


def remap(
    pixels: Bytes,
    remapper: Remapper,
    lambda_: float,
    options: PaletteOptions,
    format: Format,
    previous: PreviousFrame | None = None,
) -> Subframe:
    previous = previous and format.hold(previous, remapper.palette)
    if lambda_ == 0 or not options.dither.trades_bits:
        return format.code(options.dither.apply(pixels, remapper, previous), previous)
    rate = RateDistortion(lambda_, options.dither.strength)
    return format.remap(pixels, remapper.in_space(format.error_space), rate, options.effort.coding, previous)
