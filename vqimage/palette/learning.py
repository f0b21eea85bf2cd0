"""From a histogram to a palette: weigh the colours, let a learner place the entries, then make exact what must be."""

from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, packed, union, unpacked
from vqimage.color.space import Space, space_named, squared_gaps
from vqimage.core.arrays import Array, Bytes, Floats, Integers, sums_by
from vqimage.core.distinct import numbered
from vqimage.core.distinct_kernel import find_distinct
from vqimage.core.search import nearest
from vqimage.learners.base import Learner, reseed_empty
from vqimage.palette.allowed import Allowed, allows, best_allowed
from vqimage.palette.histogram import Histogram
from vqimage.palette.palette import Palette

# Colours weigh (the crowd in a cell this wide) ** −RARITY_POWER, which favours rare ones.
RARITY_CELL, RARITY_POWER = 16.0, 0.25
# Less so in a masked histogram, whose point is that large smooth areas get more entries.
MASKED_RARITY_POWER = 0.1
# A colour with this share of an average entry's pixels is never pooled with its neighbours.
COMMON_COLOR_SHARE = 0.2
FLAT_BOOST = 2.0
# A flat colour weighs at least this share of an average entry's weight, so that a small mark is not lost.
FLAT_LEAST_WEIGHT = 1 / 16
# A colour to keep weighs as much as this many average entries, and no colour weighs more.
HEAVIEST = 16
# An entry moves to a colour that makes up this share of its weight.
SNAP_SHARE = 0.3
# For dithering, an entry moves away from its neighbours' mean by this share of the distance...
PALETTE_SPREAD, PALETTE_SPREAD_NEIGHBOURS = 0.2, 8
# ...but by no more than this share of its own typical error.
PALETTE_SPREAD_ROOM = 0.35
# Both shares grow by (FEW_ENTRIES / entries) ** FEW_ENTRIES_POWER in a smaller palette.
FEW_ENTRIES, FEW_ENTRIES_POWER = 4, 1.6
# A grid is first tried on so many points for each cell that is allowed.
FIRST_POINTS_A_CELL = 3


class _Cloud(NamedTuple):
    """Weighted points. Each has a real colour that it stands for, and a true count of pixels."""

    points: Floats
    colors: Integers
    counts: Floats
    weights: Floats
    pure: Array
    """Which points are one colour, and not the mean of several."""


class PaletteLearner(NamedTuple):
    """In the "srgb" space every pixel counts alike. In the others, flat and rare colours count for more."""

    learner: Learner
    space: str
    most_points: int
    spread: float = 0
    allowed: Allowed | None = None

    def learn(self, histogram: Histogram, size: int, keep: Bytes) -> Palette:
        """`size` visible colours, or all there are, largest share first. They include `keep`, which are distinct."""
        kept = packed(keep)
        few = len(histogram.colors) <= size and len(every := union(histogram.colors, kept)) <= size
        if few and allows(self.allowed, unpacked(every)):
            counts = np.zeros(len(every))
            counts[np.searchsorted(every, histogram.colors)] = histogram.counts
            return _by_share(unpacked(every), counts)

        space = space_named(self.space)
        cloud = self._cloud(histogram, size, kept)
        entries = self.learner.learn(cloud.points, size, weights=cloud.weights).vectors
        if entries.shape[1] != cloud.points.shape[1] or len(entries) > size:
            raise ValueError(
                f"method was asked for {size} entries of {cloud.points.shape[1]} features, but gave {entries.shape}"
            )
        entries = _spread_out(cloud, entries, self.spread)
        colors = _exact_where_due(space, cloud, entries, snap=self.space != "srgb")
        colors = _with_opaque_entries(space, cloud, colors)
        colors = _with_kept(space, colors, keep, size)
        colors = _without_repeats(space, cloud, colors, size)
        if self.allowed:
            mix = self.spread > 0
            colors = best_allowed(self.allowed, space, cloud.points, cloud.weights, colors, keep, size, mix=mix)
        codes, _ = nearest(cloud.points, _like(cloud, space.points(colors)))
        return _by_share(colors, sums_by(codes, cloud.counts, len(colors)))

    def _cloud(self, histogram: Histogram, size: int, kept: Integers) -> _Cloud:
        colors = np.append(histogram.colors, kept)
        counts = np.append(histogram.counts, np.zeros(len(kept)))
        flat = np.append(histogram.flat, np.ones(len(kept), bool))
        points = space_named(self.space).points(unpacked(colors))
        channels = 3 if colors.min() >= LEAST_OPAQUE else 4
        planes = points.T[:channels].copy()

        apart = flat | (counts * size > COMMON_COLOR_SHARE * counts[~flat].sum())
        cells, firsts = _cells(planes, self.most_points, apart=apart, opaque=colors >= LEAST_OPAQUE)
        # Offsets from a member, so that a colour that is alone in its cell stays exact.
        totals = sums_by(cells, counts)
        shifts = [sums_by(cells, counts * (plane - plane[firsts][cells])) for plane in planes]
        planes = planes[:, firsts] + shifts / np.maximum(totals, 1)

        flat = flat[firsts]
        power = MASKED_RARITY_POWER if histogram.masked else RARITY_POWER
        weights = totals.copy() if self.space == "srgb" else _perceptual_weights(planes, totals, flat, size, power)
        weights[firsts >= len(histogram.colors)] = weights.sum() * HEAVIEST / size
        return _Cloud(planes.T.copy(), colors[firsts], totals, weights, np.bincount(cells) == 1)


def _cells(planes: Floats, most: int, apart: Array, opaque: Array) -> tuple[Integers, Integers]:
    """Number points by the finest grid that gives about `most` cells or fewer. Returns also each cell's first point."""
    count = planes.shape[1]
    if count <= most:
        return np.arange(count), np.arange(count)
    cells, width = np.empty(count, np.intc), 1.0
    # A grid that is too fine for the first points is too fine for all.
    for tried in sorted({min(FIRST_POINTS_A_CELL * most, count), count}):
        own_keys = np.flatnonzero(apart[:tried])
        while True:
            keys = _cell_keys(planes[:, :tried], width) * 2 + opaque[:tried]
            keys[own_keys] = ~own_keys.astype(np.uint64)
            if found := find_distinct(keys, cells, most + len(own_keys)):
                break
            width *= 1.26  # Cells of twice the volume.
    assert found
    return cells, found.firsts


def _cell_keys(planes: Floats, width: float) -> Integers:
    keys = np.zeros(planes.shape[1], np.int64)
    for plane in planes:
        keys <<= 12
        keys += (plane * (1 / width) + 2048).astype(np.int64)
    return keys.view(np.uint64)


def _perceptual_weights(planes: Floats, counts: Floats, flat: Array, size: int, power: float) -> Floats:
    cells, _ = numbered(_cell_keys(planes, RARITY_CELL))
    crowds = sums_by(cells, counts * ~flat)[cells] + counts * flat
    weights = counts / np.maximum(crowds, 1) ** power
    weights[flat] *= FLAT_BOOST
    # A vast background needs one entry, and should not crowd the rest out of a learner's sample.
    total = weights.sum() - weights.max() or weights.max()
    least = total * FLAT_LEAST_WEIGHT / max(size, flat.sum())
    weights[flat] = weights[flat].clip(least, total * HEAVIEST / size)
    return np.asarray(weights)


def _spread_out(cloud: _Cloud, entries: Floats, spread: float) -> Floats:
    """Dithering can only mix colours that lie between entries, so push the outer entries further out."""
    if not spread or len(entries) < 2:
        return entries
    fewness = max(1, FEW_ENTRIES / len(entries)) ** FEW_ENTRIES_POWER
    neighbours = np.argsort(squared_gaps(entries), axis=1)[:, 1 : PALETTE_SPREAD_NEIGHBOURS + 1]
    pushes = fewness * spread * (entries - entries[neighbours].mean(axis=1))
    # An entry that serves its colours closely has nothing to gain from moving.
    codes, misses = nearest(cloud.points, entries)
    masses, errors = (sums_by(codes, cloud.counts * factor, len(entries)) for factor in (1, misses**2))
    room = fewness * PALETTE_SPREAD_ROOM * np.sqrt(errors / np.maximum(masses, 1))
    spread_out: Floats = entries + pushes * np.minimum(1, room / (np.linalg.norm(pushes, axis=1) + 1e-9))[:, None]
    return spread_out


def _exact_where_due(space: Space, cloud: _Cloud, entries: Floats, snap: bool) -> Bytes:
    """The entries as colours. One that sits on a point, or mostly serves one colour, takes that very colour."""
    colors = space.colors(entries)
    codes, distances = nearest(cloud.points, entries)
    served = sums_by(codes, cloud.weights)[codes]
    due = np.flatnonzero((distances == 0) | (snap & cloud.pure & (cloud.weights >= SNAP_SHARE * served)))
    for point in due[np.argsort(cloud.weights[due], kind="stable")]:
        packed(colors)[codes[point]] = cloud.colors[point]
    return colors


def _with_opaque_entries(space: Space, cloud: _Cloud, colors: Bytes) -> Bytes:
    """Opaque pixels may only take opaque entries, so make an entry opaque wherever that lowers the error."""
    opaque = cloud.colors >= LEAST_OPAQUE
    if opaque.all() or not opaque.any():
        return colors
    colors = colors.copy()
    entries = space.points(colors)
    solids = space.points(colors | np.array([0, 0, 0, 255], np.uint8))
    codes, _ = nearest(cloud.points, entries)
    opaque_weights = sums_by(codes, cloud.weights * opaque, len(colors))
    losses = sums_by(codes, cloud.weights * ~opaque, len(colors)) * ((solids - entries) ** 2).sum(axis=1)
    for entry in np.argsort(-opaque_weights, kind="stable")[: np.count_nonzero(opaque_weights)]:
        detour = ((solids[colors[:, 3] == 255] - solids[entry]) ** 2).sum(axis=1).min(initial=np.inf)
        if opaque_weights[entry] * detour > losses[entry]:
            colors[entry, 3] = 255
    return colors


def _with_kept(space: Space, colors: Bytes, keep: Bytes, size: int) -> Bytes:
    """Kept colours were heavy points, so each has an entry close by, which it now replaces."""
    for point in space.points(keep)[: max(0, len(colors) + len(keep) - size)]:
        colors = np.delete(colors, nearest(point[None], space.points(colors))[0], axis=0)
    return np.concatenate([keep, colors])


def _without_repeats(space: Space, cloud: _Cloud, colors: Bytes, size: int) -> Bytes:
    """Rounding can make entries equal. Their places go to the colours that are served worst."""
    distinct = union(packed(colors))
    if len(distinct) < size:
        real = space.points(unpacked(cloud.colors))
        filled = reseed_empty(space.points(unpacked(distinct)), real, cloud.weights, size)
        added = filled[nearest(filled, space.points(unpacked(distinct)))[1] > 0][: size - len(distinct)]
        distinct = np.append(distinct, cloud.colors[nearest(added, real)[0]])
    return unpacked(distinct)


def _like(cloud: _Cloud, points: Floats) -> Floats:
    return np.ascontiguousarray(points[:, : cloud.points.shape[1]])


def _by_share(colors: Bytes, counts: Array) -> Palette:
    order = np.argsort(-counts, kind="stable")
    return Palette(colors[order], counts[order] if counts.any() else None)
