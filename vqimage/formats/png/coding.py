"""Chooses indices and their LZ77 tokens together."""

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Array, Bytes, Integers
from vqimage.core.threads import in_parallel
from vqimage.formats.base import CodingEffort
from vqimage.formats.png import tokens_kernel
from vqimage.formats.png.beam_kernel import Beam
from vqimage.formats.png.match_finder_kernel import MatchFinder
from vqimage.formats.png.packed_colors import PackedColors
from vqimage.formats.png.parse import NO_HINTS, hints_from
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette
from vqimage.remap.diffusion import Diffusion
from vqimage.remap.masking import error_weights, evenness, strip_masking
from vqimage.remap.rate_distortion import RateDistortion
from vqimage.remap.remapper import FREE, PreviousFrame, Remapper, strips

DIFFUSION = Diffusion(light=(0.342, 0.161, 0.191, 0.0, 0.081), color=(0.337, 0.2, 0.126, 0.158, 0.0))
# Unchanged pixels are left transparent in runs of this length. Shorter ones would only break up matches.
SEE_THROUGH_RUN = 16
# Fewer settled rows than this are not worth a new start after them.
LEAST_GAP_ROWS = 24


def hold(previous: PreviousFrame, palette: Palette) -> PreviousFrame:
    """Long runs of pixels that need no drawing take the transparent entry."""
    held, needed = previous.held, previous.needed
    if needed is not None and palette.transparent_entry is not None and not palette.has_soft_alpha:
        run, (height, width) = SEE_THROUGH_RUN, needed.shape
        busy = np.pad(needed, ((0, 0), (0, -width % run))).reshape(height, -1, run).any(axis=2)
        held = np.where(busy.repeat(run, axis=1)[:, :width], held, palette.transparent_entry)
    return previous._replace(held=held, shown=None)


def remap(
    pixels: Bytes, remapper: Remapper, rate: RateDistortion, effort: CodingEffort, previous: PreviousFrame | None
) -> Subframe:
    indices = previous.held.astype(np.uint8) if previous else np.empty(pixels.shape[:2], np.uint8)
    packed = PackedColors(remapper.entries, remapper.opaque_entries)

    def parse(strip: slice) -> Integers:
        state = remapper.state(pixels, strip, DIFFUSION.shares * rate.dither_strength, previous, rate.tolerance)
        smooth = evenness(pixels[strip])
        lambda_ = rate.lambda_ * strip_masking(smooth)
        finder, beam = MatchFinder(state, packed, lambda_, effort.search), Beam(state, packed, lambda_)
        return tokens_kernel.map_strip(state, finder, beam, error_weights(smooth), indices[strip])

    image = IndexedImage(indices, remapper.palette)
    # Where matches could not start at every pixel, the tokens are only a start for the writer's parse.
    if not previous and effort.search.spacing == 1:
        return Subframe(image, in_parallel(parse, strips(pixels)))
    bands = _bands(pixels, previous.held.min(axis=1) == FREE) if previous else strips(pixels)
    hints = in_parallel(lambda band: hints_from(parse(band), band.start * (pixels.shape[1] + 1)), bands)
    return Subframe(image, hints=np.concatenate([NO_HINTS, *hints]))


def _bands(pixels: Bytes, free_rows: Array) -> list[slice]:
    """Strips that cover the rows in which there is something to choose."""
    rows = np.flatnonzero(free_rows)
    groups = np.split(rows, np.flatnonzero(np.diff(rows) > LEAST_GAP_ROWS) + 1) if len(rows) else []
    return [
        slice(group[0] + strip.start, group[0] + strip.stop)
        for group in groups
        for strip in strips(pixels[group[0] : group[-1] + 1])
    ]


def code(image: IndexedImage, previous: PreviousFrame | None) -> Subframe:
    """The writer parses them, once it has chosen their bit depth."""
    return Subframe(image)
