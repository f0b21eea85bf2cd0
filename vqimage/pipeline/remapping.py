"""The remapping stage: from pixels to a subframe, for looks alone or for bits too."""

from typing import NamedTuple

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Bytes
from vqimage.formats.base import Format
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.rate_distortion import RateDistortion
from vqimage.remap.remapper import PreviousFrame, Remapper


class Scene(NamedTuple):
    """Frames that share a palette. A still is a scene of one."""

    frames: int
    remapper: Remapper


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
    return format.remap(pixels, remapper.for_rate_distortion, rate, options.effort.coding, previous)
