"""Chooses indices and their LZW codes together."""

from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import packed
from vqimage.core.arrays import Bytes, Integers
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


class Look(NamedTuple):
    """What an error costs."""

    diffusion: Diffusion
    search: Tuning
    busy: tuple[float, float]
    """The weights of errors in lightness and in colour amid texture..."""
    smooth: tuple[float, float]
    """...and what they gain on walls and skies, where noise is plain to see."""


STILL = Look(
    Diffusion(light=(0.55, 0.08, 0.12, 0.0, 0.03), color=(0.5, 0.08, 0.1, 0.04, 0)),
    Tuning(beam=6, slack=7, outlier_weight=0.09, red_to_blue=1, length_bonus=1),
    busy=(1, 1),
    smooth=(0, 0),
)
MOVING = STILL._replace(search=STILL.search._replace(beam=4, slack=5))
# A string may begin with so many entries, besides the transparent one.
NEAR_STARTS = 15
# A subframe is cut into strips of at least this size, for the threads. Each costs a dictionary.
STRIP_LEAST_PIXELS, MOST_STRIPS = 40_000, 8


def hold(previous: PreviousFrame, palette: Palette) -> PreviousFrame:
    """Rows that need no drawing take the transparent entry. In the others, the search finds where that pays."""
    if previous.needed is not None and palette.transparent_entry is not None:
        previous.held[~previous.needed.any(axis=1)] = palette.transparent_entry
    return previous


def remap(
    pixels: Bytes, remapper: Remapper, rate: RateDistortion, effort: CodingEffort, previous: PreviousFrame | None
) -> Subframe:
    look = MOVING if previous else STILL
    indices = np.empty(pixels.shape[:2], np.uint8)
    starts = remapper.entries_by_distance[:, :NEAR_STARTS]
    if previous and remapper.transparent_entry != FREE:
        starts = np.insert(starts, 0, remapper.transparent_entry, axis=1)
    starts, index_bits = np.ascontiguousarray(starts), max(remapper.palette.index_bits, LEAST_INDEX_BITS)
    pixel_weights = previous and previous.weights

    def parse(strip: slice) -> Integers:
        shares = look.diffusion.shares * rate.dither_strength
        state = remapper.state(pixels, strip, shares, previous, rate.tolerance)
        smooth = smoothness(pixels[strip])
        masking = np.sqrt(np.sqrt(smooth)) / np.float32(rate.lambda_)
        light, color = (masking * (busy + gain * smooth) for busy, gain in zip(look.busy, look.smooth, strict=True))
        weights = Weights(light, color, None if pixel_weights is None else pixel_weights[strip])
        return lzw_kernel.map_strip(state, weights, starts, look.search, index_bits, indices[strip])

    tokens = in_parallel(parse, _frame_strips(pixels) if previous else strips(pixels))
    return Subframe(IndexedImage(indices, remapper.palette), tokens)


def _frame_strips(pixels: Bytes) -> list[slice]:
    """Frames are small, and each must wait for the one before it, so they are cut finer than stills are."""
    height, width = pixels.shape[:2]
    count = 1
    while count < MOST_STRIPS and height * width >= 2 * count**2 * STRIP_LEAST_PIXELS:
        count *= 2
    return spans(height, -(-height // count))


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
