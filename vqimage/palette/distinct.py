"""The "distinct" space: the colours that a person would name, which are not those of least error.

Least error averages things into browns and greys, and spends entries on shades of whatever is large. Here a learner
only proposes candidates, each a colour that occurs, and the most notable of them are chosen.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, packed, unpacked
from vqimage.core.arrays import Array, Bytes, Floats, Integers, sums_by
from vqimage.core.distinct import numbered
from vqimage.core.search import nearest
from vqimage.learners.base import Learner
from vqimage.palette.allowed import Allowed
from vqimage.palette.histogram import Histogram
from vqimage.palette.palette import Palette
from vqimage.palette.salience import Candidates, most_notable, oklab

CANDIDATES, MOST_FLAT_CANDIDATES = 128, 64
# The learner gets one colour from each cell of these bits.
CELL_BITS = 0xF8F8F8
# A colour with this share of its cell, and so many pixels, is flat even if ringing or thin strokes hide its shapes.
PEAK_SHARE, PEAK_LEAST_AREA = 0.5, 100
# That holds only where such colours make up this share of the image. In a photo, they are clipped shadows and lights.
GRAPHIC_PEAKS_SHARE = 0.5
# A colour within this many levels of the line between two of the largest flat colours is their antialiased edge.
BLEND_LEVELS, BLENDED_COLORS = 12.0, 16
# Resampling rings, so such a line reaches this share of its length past either end.
OVERSHOOT = 0.15
# A candidate is the commonest colour of its cluster if that has this share of it, and otherwise the central one.
COMMONEST_SHARE = 0.15


class _Colors(NamedTuple):
    """Opaque colours, packed, with their shares of the image."""

    colors: Integers
    shares: Floats
    flat: Array
    smooth: Floats
    """The part of each share that lies in gradients, and so on no edge."""


def learn_distinct(histogram: Histogram, size: int, learner: Learner, keep: Bytes, allowed: Allowed | None) -> Palette:
    """At most `size` colours, largest share first. They include `keep`, and all the others are opaque."""
    if not len(histogram.colors):
        return Palette(keep)
    image, kept = _opaque(histogram), packed(keep)
    candidates = image if len(image.colors) <= size else _candidates(image, learner, max(CANDIDATES, 2 * size))
    offered = candidates.colors
    if allowed:
        pool = allowed.around(unpacked(offered))
        offered = pool[nearest(oklab(offered), oklab(pool))[0]]
    chosen = most_notable(Candidates(candidates.colors, offered, candidates.shares, candidates.flat), kept, size)
    codes, _ = nearest(oklab(image.colors), oklab(chosen))
    return Palette(unpacked(chosen), sums_by(codes, image.shares, len(chosen))).by_share()


def _opaque(histogram: Histogram) -> _Colors:
    """A pixel counts by its alpha, and colours that differ only in alpha are one."""
    alpha = histogram.colors >> 24
    codes, (firsts, _) = numbered(histogram.colors | LEAST_OPAQUE)
    amounts = sums_by(codes, np.maximum(histogram.counts, 1) * alpha)
    smooth = sums_by(codes, np.maximum(-histogram.flatness, 0) * alpha)
    cells, _ = numbered(histogram.colors[firsts] & CELL_BITS)
    peaks = (amounts >= PEAK_SHARE * sums_by(cells, amounts)[cells]) & (amounts >= 255 * PEAK_LEAST_AREA)
    is_graphic = amounts[peaks].sum() >= GRAPHIC_PEAKS_SHARE * amounts.sum()
    flat = (peaks & is_graphic) | (sums_by(codes, histogram.flat) > 0)
    return _Colors(histogram.colors[firsts] | LEAST_OPAQUE, amounts / amounts.sum(), flat, smooth / amounts.sum())


def _candidates(image: _Colors, learner: Learner, count: int) -> _Colors:
    """The largest flat colours, and a real colour for each of `count` clusters of the rest."""
    flats = np.flatnonzero(image.flat)
    flats = flats[np.argsort(-image.shares[flats], kind="stable")[: max(MOST_FLAT_CANDIDATES, count // 2)]]
    rest = np.delete(np.arange(len(image.colors)), flats)
    rows, shares = flats, image.shares[flats]
    if len(rest):
        clusters, typical = _clusters(image.colors[rest], image.shares[rest], learner, count)
        whole, smooth = (sums_by(clusters, part[rest]) for part in (image.shares, image.smooth))
        sources = _blended_from(image.colors[rest[typical]], image.colors[flats[:BLENDED_COLORS]], smooth > whole / 2)
        edges = sources >= 0
        rows = np.append(flats, rest[typical])
        shares = np.append(shares + sums_by(sources[edges], whole[edges], len(flats)), whole * ~edges)
    return _Colors(image.colors[rows], shares, np.arange(len(rows)) < len(flats), image.smooth[rows])


def _clusters(colors: Integers, shares: Floats, learner: Learner, count: int) -> tuple[Integers, Integers]:
    """Each colour's cluster, and each cluster's typical colour."""
    points = oklab(colors)
    cells, (firsts, _) = numbered(colors & CELL_BITS)
    # The root gives a small thing a cluster of its own.
    entries = learner.learn(points[firsts], count, weights=np.sqrt(sums_by(cells, shares))).vectors
    clusters, _ = numbered(nearest(points, entries)[0].astype(np.uint32))
    totals = sums_by(clusters, shares)[clusters]
    gaps = sum((plane - sums_by(clusters, shares * plane)[clusters] / totals) ** 2 for plane in points.T)
    ranks = np.where(shares >= COMMONEST_SHARE * totals, -shares, gaps)
    lowest = np.full(len(entries), np.inf)
    np.minimum.at(lowest, clusters, ranks)
    best = np.flatnonzero(ranks == lowest[clusters])
    return clusters, best[np.unique(clusters[best], return_index=True)[1]]


def _blended_from(colors: Integers, flats: Integers, smooth: Array) -> Integers:
    """For a colour between two of the flat ones, the place of the nearer. For any other, −1.

    A `smooth` colour is a gradient and no edge, unless it is the ringing close to either end.
    """
    stored, ends = (unpacked(some)[:, :3].astype(float) for some in (colors, flats))
    sources = np.full(len(colors), -1)
    for first, second in reversed(list(combinations(range(len(flats)), 2))):  # The largest have the last word.
        line, offsets = ends[second] - ends[first], stored - ends[first]
        along = ((offsets * line).sum(axis=1) / (line * line).sum()).clip(-OVERSHOOT, 1 + OVERSHOOT)
        between = ((offsets - along[:, None] * line) ** 2).sum(axis=1) < BLEND_LEVELS**2
        between &= ~smooth | (np.minimum(along, 1 - along) < OVERSHOOT)
        sources[between] = np.where(along[between] < 0.5, first, second)
    return sources
