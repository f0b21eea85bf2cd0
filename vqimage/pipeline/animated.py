"""The stages for an animation: a palette for each scene, and a subframe for each frame."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from vqimage.animation.differences import Canvas, Difference
from vqimage.animation.frames import Frame, Subframe
from vqimage.animation.scenes import scenes
from vqimage.color.pixels import packed, unpacked
from vqimage.core.arrays import Bytes
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture
from vqimage.palette.histogram import index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.exact import TooManyColorsError, whole_palette
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.pipeline.remapping import Scene, remap
from vqimage.remap.remapper import FREE

# Each frame gives this fraction of a still's samples.
FRAME_SAMPLES_DIVISOR = 8


def learn_scenes(picture: Picture, options: PaletteOptions, format: Format) -> list[Scene]:
    frames = (frame.pixels for frame in picture.frames())
    found = scenes(frames, options.effort.samples // FRAME_SAMPLES_DIVISOR, cuts=_may_change_palette(options, format))
    return [Scene(length, learn_remapper(options, histogram, animated=True)) for length, histogram in found]


def lossy_subframes(
    picture: Picture, options: PaletteOptions, format: Format, learned: list[Scene], lambdas: Iterable[float]
) -> Iterator[Subframe]:
    frames, canvas = _with_following(picture), Canvas(picture.pixels)
    for (length, remapper), lambda_ in zip(learned, lambdas, strict=False):
        for _, (frame, following) in zip(range(length), frames, strict=False):
            difference = canvas.difference(frame.pixels, following, remapper.palette, blend=_blends(remapper.palette))
            subframe = remap(difference.pixels, remapper, lambda_, options, format, difference.previous)
            yield canvas.draw(difference, subframe)._replace(milliseconds=frame.milliseconds)


def exact_subframes(picture: Picture, options: PaletteOptions, format: Format) -> Iterator[Subframe]:
    """Raises `TooManyColorsError` where the colours do not fit."""
    palette = whole_palette(picture, options)
    if palette is None and (picture.count == 1 or not _may_change_palette(options, format)):
        raise TooManyColorsError
    canvas = Canvas(picture.pixels)
    for frame, following in _with_following(picture):
        difference = canvas.difference(frame.pixels, following, palette, blend=not palette or _blends(palette))
        subframe = _on_palette(difference, palette, format) if palette else _on_own_palette(difference, format)
        yield canvas.draw(difference, subframe)._replace(milliseconds=frame.milliseconds)


def _may_change_palette(options: PaletteOptions, format: Format) -> bool:
    return format.has_local_palettes and options.palette is None and options.colors is None


def _blends(palette: Palette) -> bool:
    """Soft alpha that is drawn over a frame would add up, and Pillow even blends the indices."""
    return not palette.has_soft_alpha


def _with_following(picture: Picture) -> Iterator[tuple[Frame, Bytes | None]]:
    for frame, following in pairwise(chain(picture.frames(), [None])):
        assert frame
        yield frame, following.pixels if following else None


def _on_palette(difference: Difference, palette: Palette, format: Format) -> Subframe:
    if (image := index_exactly(difference.pixels, MOST_COLORS)) is None:
        raise TooManyColorsError
    previous = format.hold(difference.previous, palette)
    indices = np.where(previous.held == FREE, image.on(palette).indices, previous.held)
    return format.code(IndexedImage(indices.astype(np.uint8), palette), previous)


def _on_own_palette(difference: Difference, format: Format) -> Subframe:
    pixels, needed = difference.pixels, np.asarray(difference.previous.needed)
    image = index_exactly(unpacked(packed(pixels) * needed), MOST_COLORS) or index_exactly(pixels, MOST_COLORS)
    if image is None:
        raise TooManyColorsError
    palette = image.palette.in_file_order()
    return format.code(image.on(palette.with_transparent(first=True) if len(palette) < MOST_COLORS else palette), None)
