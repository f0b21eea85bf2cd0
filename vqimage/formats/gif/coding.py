"""Chooses indices and their LZW codes together."""

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.space import space_named
from vqimage.core.arrays import Bytes, Integers
from vqimage.core.threads import in_parallel
from vqimage.formats.base import CodingEffort
from vqimage.formats.gif import lzw_kernel
from vqimage.palette.histogram import Histogram
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette
from vqimage.remap.diffusion import Diffusion
from vqimage.remap.masking import smoothness
from vqimage.remap.rate_distortion import RateDistortion
from vqimage.remap.remapper import PreviousFrame, Remapper, strips

DIFFUSION = Diffusion(light=(0.55, 0.08, 0.12, 0.0, 0.03), color=(0.5, 0.08, 0.1, 0.04, 0))
# A string may begin with so many entries other than the nearest.
OTHER_STARTS = 12


def hold(previous: PreviousFrame, palette: Palette) -> PreviousFrame:
    """The search itself finds where the transparent entry pays."""
    return previous


def remap(
    pixels: Bytes, remapper: Remapper, rate: RateDistortion, effort: CodingEffort, previous: PreviousFrame | None
) -> Subframe:
    indices = np.empty(pixels.shape[:2], np.uint8)
    others = remapper.entries_by_distance[:, : OTHER_STARTS + 1].copy()
    others[:, 0] = max(remapper.transparent_entry, 0)
    index_bits = max(remapper.palette.index_bits, 2)

    def parse(strip: slice) -> Integers:
        state = remapper.state(pixels, strip, DIFFUSION.shares * rate.dither_strength, previous, rate.tolerance)
        return lzw_kernel.map_strip(state, smoothness(pixels[strip]), others, rate.lambda_, index_bits, indices[strip])

    return Subframe(IndexedImage(indices, remapper.palette), in_parallel(parse, strips(pixels)))


def code(image: IndexedImage, previous: PreviousFrame | None) -> Subframe:
    """The same search, with no choice left but to leave a pixel as it is."""
    remapper = Remapper(image.palette, space_named("srgb"), Histogram.empty())
    held = PreviousFrame(image.indices, shown=previous and previous.shown)
    return remap(image.to_array(), remapper, RateDistortion(1, 0), CodingEffort(), held)
