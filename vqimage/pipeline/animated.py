"""The stages for an animation: a palette for each scene, and a subframe for each frame that changes something."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from vqimage.animation.changes import Change, changes, weighed
from vqimage.animation.differences import Canvas, Care, Difference
from vqimage.animation.frames import Subframe
from vqimage.animation.prefetch import prefetched
from vqimage.animation.scenes import scenes
from vqimage.animation.timing import no_faster_than
from vqimage.color.pixels import packed, unpacked
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture
from vqimage.palette.histogram import Histogram, index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.exact import TooManyColorsError, whole_palette
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.pipeline.remapping import LEAST_COLORS_TO_SPARE, Scene, remap
from vqimage.pipeline.sampling import Sample, SampledFrames, frames_of
from vqimage.remap.remapper import FREE, Remapper

# Each frame gives this fraction of a still's samples.
FRAME_SAMPLES_DIVISOR = 8
# A pixel whose channels move by this much in all, times √λ, is left as it is about half the time.
STAY_TOLERANCE = 1.2
# Whatever λ is, a pixel that settles in an even area weighs as if it were this, within a limit.
SETTLED_LAMBDA = 5.0
# A speck is further off than this, summed over its channels. Past the λ, bytes are so dear that it widens.
SPECK_GAP, SPECK_LAMBDA, WIDEST_GAP = 12, 500, 4 * 255


def learn_scenes(picture: Picture, options: PaletteOptions, format: Format) -> list[Scene]:
    samples, cuts = options.effort.samples // FRAME_SAMPLES_DIVISOR, _may_change_palette(options, format)
    found = scenes(prefetched(_changes(picture, format)), samples, cuts=cuts)
    return [Scene(length, _remapper(options, histogram)) for length, histogram in found]


def _remapper(options: PaletteOptions, histogram: Histogram) -> Remapper:
    """With a transparent entry, if one can be spared."""
    if options.palette:
        return learn_remapper(options, histogram, animated=len(options.palette) < options.most_colors)
    if histogram.transparent or options.most_colors < max(LEAST_COLORS_TO_SPARE, len(options.keep) + 1):
        return learn_remapper(options, histogram)
    return learn_remapper(options._replace(colors=options.most_colors - 1), histogram, animated=True)


def sample_frames(picture: Picture, format: Format) -> Sample | None:
    return frames_of(picture, _changes(picture, format))


def lossy_subframes(
    picture: Picture, options: PaletteOptions, format: Format, learned: list[Scene], lambdas: Iterable[float]
) -> Iterator[Subframe]:
    plan = list(zip(learned, lambdas, strict=False))
    tolerance = STAY_TOLERANCE * max(lambda_ for _, lambda_ in plan) ** 0.5
    found = _changes(picture, format)
    found = picture.weighed(found) if isinstance(picture, SampledFrames) else weighed(found, tolerance)
    steps = _steps(prefetched(found), format)
    for (length, remapper), lambda_ in plan:
        care = Care(remapper, _most_gap(lambda_), min(lambda_, SPECK_LAMBDA) / SETTLED_LAMBDA)
        for _, (canvas, change, following) in zip(range(length), steps, strict=False):
            difference = canvas.difference(change, following, remapper.palette, care)
            pixels, previous = difference.pixels, difference.previous
            yield canvas.draw(
                difference, remap(pixels, remapper, lambda_ / difference.weight, options, format, previous)
            )


def _most_gap(lambda_: float) -> int:
    """A plain dither's dots are no specks."""
    return min(round(SPECK_GAP * max(lambda_ / SPECK_LAMBDA, 1)), WIDEST_GAP) if lambda_ else WIDEST_GAP


def exact_subframes(picture: Picture, options: PaletteOptions, format: Format) -> Iterator[Subframe]:
    """Raises `TooManyColorsError` where the colours do not fit."""
    palette = None
    if picture.count == 1 or len(options.keep) or not _may_change_palette(options, format):
        palette = whole_palette(picture, options)
        if palette is None and (picture.count == 1 or not _may_change_palette(options, format)):
            raise TooManyColorsError

    def indexed() -> Iterator[tuple[Difference, IndexedImage]]:
        for canvas, change, following in _steps(prefetched(_changes(picture, format)), format):
            difference = canvas.difference(change, following, palette)
            image = _on_palette(difference, palette, format) if palette else _on_own_palette(difference)
            canvas.draw(difference, Subframe(image))
            yield difference, image

    for difference, image in prefetched(indexed()):
        yield difference.placed(format.code(image, difference.previous))


def _changes(picture: Picture, format: Format) -> Iterator[Change]:
    return changes(no_faster_than(picture.frames(), format.briefest_frame))


def _steps(changes: Iterator[Change], format: Format) -> Iterator[tuple[Canvas, Change, Change | None]]:
    """The canvas, with each change and the one after it."""
    canvas = None
    for change, following in pairwise(chain(changes, [None])):
        assert change
        canvas = canvas or Canvas(change.colors, format.subframe_step, replaces=format.replaces_pixels)
        yield canvas, change, following


def _may_change_palette(options: PaletteOptions, format: Format) -> bool:
    return format.has_local_palettes and options.palette is None and options.colors is None


def _on_palette(difference: Difference, palette: Palette, format: Format) -> IndexedImage:
    if (image := index_exactly(difference.pixels, MOST_COLORS)) is None:
        raise TooManyColorsError
    held = format.hold(difference.previous, palette).held
    return IndexedImage(np.where(held == FREE, image.on(palette).indices, held).astype(np.uint8), palette)


def _on_own_palette(difference: Difference) -> IndexedImage:
    pixels, needed = difference.pixels, difference.previous.needed
    image = None if needed is None else index_exactly(unpacked(packed(pixels) * needed), MOST_COLORS)
    if (image := image or index_exactly(pixels, MOST_COLORS)) is None:
        raise TooManyColorsError
    palette = image.palette
    return IndexedImage(image.indices, palette.with_transparent(first=False) if len(palette) < MOST_COLORS else palette)
