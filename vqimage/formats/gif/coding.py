"""Chooses indices and their LZW codes together."""

from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import packed
from vqimage.core.arrays import Array, Bytes, Floats, Integers
from vqimage.core.threads import in_parallel, spans
from vqimage.formats.base import CodingEffort
from vqimage.formats.gif import exact_kernel, lzw_kernel
from vqimage.formats.gif.lzw_kernel import Tuning, Weights
from vqimage.formats.gif.write import LEAST_INDEX_BITS
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette
from vqimage.remap.diffusion import Diffusion
from vqimage.remap.masking import smoothness
from vqimage.remap.rate_distortion import RateDistortion
from vqimage.remap.remapper import FREE, PreviousFrame, Remapper, strips


class ErrorModel(NamedTuple):
    """What an error costs."""

    diffusion: Diffusion
    search: Tuning
    masking: tuple[float, float]
    """An error in lightness weighs (smoothness ** 1/4) times the first, plus (smoothness ** 1/2) times the second."""
    color: tuple[float, float]
    """A factor for errors in colour: the first, plus smoothness times the second. They show on walls and skies."""

    def weights(self, pixels: Bytes, lambda_: float, factors: Floats | None) -> Weights:
        smooth = smoothness(pixels)
        root = np.sqrt(smooth)
        light = (self.masking[0] * np.sqrt(root) + self.masking[1] * root) / np.float32(lambda_)
        return Weights(light, light * (self.color[0] + self.color[1] * smooth), factors)


STILL = ErrorModel(
    Diffusion(light=(0.55, 0.08, 0.12, 0.0, 0.03), color=(0.5, 0.08, 0.1, 0.04, 0)),
    Tuning(beam=6, slack=7, outlier_weight=0.09, red_to_blue=1, worth_share=1),
    masking=(1, 0),
    color=(1, 0),
)
MOVING = ErrorModel(
    Diffusion(light=(0.28, 0.16, 0.18, 0.08, 0.03), color=(0.37, 0.14, 0.11, 0.07, 0)),
    Tuning(beam=4, slack=5, outlier_weight=0.07, red_to_blue=1.1, worth_share=0.8),
    masking=(0.5, 0.65),
    color=(1.4, 0.6),
)
# A string may begin with so many entries, besides the transparent one.
NEAR_STARTS = 15
# A subframe is cut into strips for the threads. Each costs a dictionary, and so must have this many pixels to draw.
STRIP_LEAST_PIXELS, MOST_STRIPS = 20_000, 8
# Long runs of transparent pixels take each dictionary long to learn, so a sparser subframe stays whole.
DENSE_SHARE = 0.4


def hold(previous: PreviousFrame, palette: Palette) -> PreviousFrame:
    """Rows that need no drawing take the transparent entry. In the others, the search finds where that pays."""
    if previous.needed is not None and palette.transparent_entry is not None:
        previous.held[~previous.needed.any(axis=1)] = palette.transparent_entry
    return previous


def remap(
    pixels: Bytes, remapper: Remapper, rate: RateDistortion, effort: CodingEffort, previous: PreviousFrame | None
) -> Subframe:
    needed = previous.needed if previous else None
    model = STILL if needed is None else MOVING
    indices = np.empty(pixels.shape[:2], np.uint8)
    starts = remapper.entries_by_distance[:, :NEAR_STARTS]
    if needed is not None and remapper.transparent_entry != FREE:
        starts = np.insert(starts, 0, remapper.transparent_entry, axis=1)
    starts, index_bits = np.ascontiguousarray(starts), max(remapper.palette.index_bits, LEAST_INDEX_BITS)
    factors = previous.weights if previous else None

    def parse(strip: slice) -> Integers:
        shares = model.diffusion.shares * rate.dither_strength
        state = remapper.state(pixels, strip, shares, previous, rate.tolerance)
        weights = model.weights(pixels[strip], rate.lambda_, None if factors is None else factors[strip])
        return lzw_kernel.map_strip(state, weights, starts, model.search, index_bits, indices[strip])

    tokens = in_parallel(parse, strips(pixels) if needed is None else _frame_strips(needed))
    return Subframe(IndexedImage(indices, remapper.palette), tokens)


def _frame_strips(needed: Array) -> list[slice]:
    """Frames are small, and each must wait for the one before it, so they are cut finer than stills are."""
    drawn, count = np.count_nonzero(needed), 1
    while count < MOST_STRIPS and drawn >= max(2 * count**2 * STRIP_LEAST_PIXELS, needed.size * DENSE_SHARE):
        count *= 2
    return spans(len(needed), -(-len(needed) // count))


def code(image: IndexedImage, previous: PreviousFrame | None) -> Subframe:
    """The only choice left is whether to draw a pixel that shows its colour already."""
    palette, indices = image.palette, np.ascontiguousarray(image.indices)
    index_bits = max(palette.index_bits, LEAST_INDEX_BITS)
    if previous and previous.shown is not None and palette.transparent_entry is not None:
        shown, colors = packed(previous.shown).ravel(), packed(palette.colors)
        left, drawn = exact_kernel.choices(indices.ravel(), shown, colors, palette.transparent_entry)
        return Subframe(image, [exact_kernel.parse(left, drawn, index_bits)])
    rows = [indices[strip].ravel() for strip in strips(indices)]
    return Subframe(image, in_parallel(lambda strip: exact_kernel.parse(strip, strip, index_bits), rows))
