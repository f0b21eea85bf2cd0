"""`build_palette`: one palette for one image or many."""

from __future__ import annotations

from collections.abc import Iterable

from vqimage.color.space import space_named
from vqimage.core.arrays import require_whole
from vqimage.files.masks import read_mask
from vqimage.files.profiles import in_srgb
from vqimage.files.sources import Source, each_source, read_in_srgb, read_still
from vqimage.learners.base import Learner
from vqimage.learners.methods import learner_for
from vqimage.palette.histogram import Histogram
from vqimage.palette.labelled import learn_labelled
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.learn import learn_palette
from vqimage.pipeline.palette_options import Colors, PaletteOptions


def build_palette(
    sources: Source | Iterable[Source],
    colors: int = 256,
    method: str | Learner | None = None,
    labels: Source | None = None,
    space: str = "perceptual",
    *,
    keep: Colors = (),
    effort: int = 4,
) -> Palette:
    """`colors` sRGB colours for the images, or all that they have, largest share first.

    Transparent pixels are not a colour. Only a full palette gives its last place to them, so that it can still be
    used for those images. With `labels`, a mask of one image's classes, each entry has a class. The
    `method` is "kmeans" by default, and "lvq" with labels.

    >>> import numpy as np
    >>> palette = build_palette(np.array([[0, 255, 255, 255]], np.uint8))
    >>> palette.hex, palette.shares
    (['#ffffff', '#000000'], array([0.75, 0.25]))
    """
    require_whole(colors, "colors", 1, MOST_COLORS)
    if labels is not None:
        return _labelled(
            sources, labels, method or "lvq", PaletteOptions.of(colors, keep=keep, space=space, effort=effort)
        )
    options = PaletteOptions.of(colors, method or "kmeans", keep=keep, space=space, effort=effort)
    histogram = _histogram_of(each_source(sources), options)
    if not len(histogram.colors) + len(options.keep):
        raise ValueError("the image is wholly transparent, so it has no colours")
    palette = learn_palette(options, histogram, min(colors, MOST_COLORS - histogram.transparent), dithered=False)
    return (
        palette.with_transparent(first=False)
        if histogram.transparent and len(palette) == MOST_COLORS - 1 < colors
        else palette
    )


def _histogram_of(sources: Iterable[Source], options: PaletteOptions) -> Histogram:
    """Of every frame of every source, one at a time."""
    total = None
    for source in sources:
        for frame in read_in_srgb(source).frames():
            histogram = Histogram.of(frame.pixels, options.effort.samples)
            total = total + histogram if total else histogram
    if total is None:
        raise ValueError("sources is empty")
    return total


def _labelled(
    sources: Source | Iterable[Source], labels: Source, method: str | Learner, options: PaletteOptions
) -> Palette:
    learner, given = learner_for(method, labelled=True), list(each_source(sources))
    if len(given) != 1 or len(options.keep):
        raise ValueError("labels goes with exactly one image, and without keep")
    pixels = in_srgb(read_still(given[0])).pixels
    mask = read_mask(labels, pixels)
    known = mask.numbers >= 0
    palette = learn_labelled(
        pixels[known], mask.numbers[known], options.most_colors, learner, space_named(options.space)
    )
    return Palette(palette.colors, palette.shares, mask.classes[palette.labels])
