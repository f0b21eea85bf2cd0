"""`build_palette`: one palette for one image or many."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial

from vqimage.color.pixels import has_transparent
from vqimage.color.space import space_named
from vqimage.core.arrays import Bytes, require_whole
from vqimage.files.masks import read_mask
from vqimage.files.profiles import in_srgb
from vqimage.files.sources import Source, each_source, read_in_srgb, read_still
from vqimage.learners.base import Learner
from vqimage.learners.kmeans import KMeans
from vqimage.learners.methods import learner_for
from vqimage.palette.histogram import Histogram
from vqimage.palette.labelled import learn_labelled
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.learn import learn_palette
from vqimage.pipeline.palette_options import Colors, PaletteLike, PaletteOptions

# On a pooled histogram, k-means reaches the same error with this share of an effort's points and rounds.
POOLED_SHARE = 0.4

# The visible entries, and whether some pixel is transparent.
_Found = tuple[Palette, bool]


def build_palette(
    sources: Source | Iterable[Source],
    colors: int = 256,
    method: str | Learner | None = None,
    labels: Source | None = None,
    space: str = "perceptual",
    *,
    keep: Colors = (),
    effort: int = 4,
    palette: PaletteLike | None = None,
    bits: int | str | None = None,
) -> Palette:
    """`colors` sRGB colours for the images, or all that they have, largest share first.

    The `space` "distinct" gives the colours that a person would name, and the others those of least error. With
    `palette` or `bits`, they are chosen from that master, or from what such hardware shows. With `labels`, a mask of
    one image's classes, each entry has a class. The `method` is "kmeans" by default, and "lvq" with labels.

    A pixel counts by its alpha, and transparent ones are not a colour. A palette of 256 gives its last place to
    them, since mapping those images could not add one.

    >>> import numpy as np
    >>> palette = build_palette(np.array([[0, 255, 255, 255]], np.uint8))
    >>> palette.hex, palette.shares
    (['#ffffff', '#000000'], array([0.75, 0.25]))
    """
    require_whole(colors, "colors", 1, MOST_COLORS)
    unsupervised = method if method and labels is None else "kmeans"
    options = PaletteOptions.of(
        colors, unsupervised, palette, keep, space=space, effort=effort, bits=bits, as_master=True
    )
    if labels is not None:
        found, transparent = _labelled(sources, labels, method or "lvq", options)
    elif space == "srgb" and unsupervised == "kmeans":
        found, transparent = _pooled(sources, options)
    else:
        found, transparent = _learned(_histogram_of(sources, Histogram.of, options), options)
    return found.with_transparent(first=False) if transparent and len(found) == MOST_COLORS - 1 < colors else found


def _pooled(sources: Source | Iterable[Source], options: PaletteOptions) -> _Found:
    """Plain squared error depends only on the means of small cells, so k-means needs fewer points and rounds."""
    from vqimage.palette.pooling import pooled_histogram

    count = partial(pooled_histogram, cells=int(options.effort.points * POOLED_SHARE))
    learner = KMeans(rounds=math.ceil(options.effort.rounds * POOLED_SHARE))
    return _learned(_histogram_of(sources, count, options), options._replace(learner=learner))


def _learned(histogram: Histogram, options: PaletteOptions) -> _Found:
    if not len(histogram.colors) + len(options.keep):
        raise ValueError("the image is wholly transparent, so it has no colours")
    size = min(options.most_colors, MOST_COLORS - histogram.transparent)
    palette = learn_palette(options, histogram, size, dithered=False)
    return Palette(palette.colors, palette.shares * (palette.colors[:, 3] / 255)).by_share(), histogram.transparent


def _histogram_of(
    sources: Source | Iterable[Source], count: Callable[[Bytes, int], Histogram], options: PaletteOptions
) -> Histogram:
    """Of every frame of every source, one at a time."""
    total = None
    for source in each_source(sources):
        for frame in read_in_srgb(source).frames():
            histogram = count(frame.pixels, options.effort.samples)
            total = total + histogram if total else histogram
    if total is None:
        raise ValueError("sources is empty")
    return total


def _labelled(
    sources: Source | Iterable[Source], labels: Source, method: str | Learner, options: PaletteOptions
) -> _Found:
    learner, given = learner_for(method, labelled=True), list(each_source(sources))
    if len(given) != 1 or len(options.keep):
        raise ValueError("labels goes with exactly one image, and without keep")
    if options.space == "distinct":
        raise ValueError("with labels, space must be perceptual or srgb")
    pixels = in_srgb(read_still(given[0])).pixels
    mask = read_mask(labels, pixels)
    known, transparent = mask.numbers >= 0, has_transparent(pixels)
    size = min(options.most_colors, MOST_COLORS - transparent)
    palette = learn_labelled(
        pixels[known], mask.numbers[known], size, learner, space_named(options.space), options.allowed
    )
    return Palette(palette.colors, palette.shares, mask.classes[palette.labels]), transparent
