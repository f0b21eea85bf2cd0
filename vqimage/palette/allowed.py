"""Entries from a given set: a master palette, or what hardware of a few bits can show.

Whatever the learner, its entries are only the start. They move to allowed colours, and are then swapped for others
while that lowers the error, so that none is wasted on a colour that rounding gave twice.
"""

from itertools import product
from typing import NamedTuple, Protocol

import numpy as np

from vqimage.color.pixels import packed, union, unpacked
from vqimage.color.space import Space
from vqimage.core.arrays import Bytes, Floats, Integers, sums_by
from vqimage.core.search import nearest
from vqimage.learners.kmeans_kernel import move_to_means

BITS = (565, 555, 444, 332)
# Candidates times points in a round. More finds a slightly lower error, and takes longer.
SWAP_BUDGET = 4_000_000
MOST_ROUNDS = 6
# How many dots of a dither are followed, to see which colours it would mix.
MIXED_DOTS = 4


class Allowed(Protocol):
    def around(self, colors: Bytes) -> Integers:
        """Distinct allowed colours, packed, among which are the nearest to these."""


class Master(NamedTuple):
    colors: Bytes

    def around(self, colors: Bytes) -> Integers:
        return union(packed(self.colors))


class BitDepth(NamedTuple):
    """The digits of `bits` are those of red, green and blue. Alpha is free."""

    bits: int

    def around(self, colors: Bytes) -> Integers:
        sides = []
        for channel, digit in enumerate(str(self.bits)):
            levels, values = _levels(int(digit)), colors[:, channel]
            below, above = np.searchsorted(levels, values, "right") - 1, np.searchsorted(levels, values)
            sides.append([levels[side] << 8 * channel for side in (below, above)])
        alpha = colors[:, 3].astype(np.uint32) << 24
        return union(*(red | green | blue | alpha for red, green, blue in product(*sides)))


def _levels(bits: int) -> Integers:
    """As displays widen a value to 8 bits: by repeating its bits."""
    return np.array([int((f"{value:0{bits}b}" * 8)[:8], 2) for value in range(1 << bits)], np.uint32)


def allows(allowed: Allowed | None, colors: Bytes) -> bool:
    return allowed is None or set(packed(colors).tolist()) <= set(allowed.around(colors).tolist())


def best_allowed(
    allowed: Allowed, space: Space, points: Floats, weights: Floats, start: Bytes, keep: Bytes, size: int, *, mix: bool
) -> Bytes:
    """At most `size` allowed colours for weighted points, with `keep` among them.

    A colour that is nearest to no point is left out, unless there is room and a dither would `mix` it in.
    """
    from vqimage.palette.selection_kernel import Selection

    points = np.pad(points, ((0, 0), (0, 4 - points.shape[1])))
    if mix:
        points = _centred_on(space.points(start), points, weights)
    colors = allowed.around(np.concatenate([keep, start, space.colors(points)]))
    pool = space.points(unpacked(colors))
    kept = np.searchsorted(colors, packed(keep))
    rounded = _once(kept, nearest(space.points(start), pool)[0])[:size]
    selection = Selection(points, weights, pool, rounded, len(keep), size)

    a_round = max(SWAP_BUDGET // len(points), size)
    candidates = np.arange(len(pool)) if len(pool) <= a_round else _by_demand(nearest(points, pool)[0], weights)
    parts = -(-len(candidates) // a_round)
    for turn in range(MOST_ROUNDS):
        # The colours nearest to the clusters' means are Lloyd's step under the constraint.
        rows, codes = selection.chosen()
        central, _ = nearest(_means(points, weights, codes, pool[rows]), pool)
        if not selection.offer(_once(candidates[turn % parts :: parts], central)) and turn >= parts - 1:
            break

    rows, codes = selection.chosen()
    rows = _once(kept, rows[np.bincount(codes, minlength=len(rows)) > 0])
    if mix and len(rows) < size:
        rows = _once(rows, _mixed_in(points, weights, pool))[:size]
    return unpacked(colors[rows])


def _once(*rows: Integers) -> Integers:
    """In order, without repeats."""
    return np.array(list(dict.fromkeys(np.concatenate(rows).tolist())), np.intc)


def _by_demand(rows: Integers, weights: Floats) -> Integers:
    demand = sums_by(rows, weights)
    return np.argsort(-demand, kind="stable")[: np.count_nonzero(demand)]


def _means(points: Floats, weights: Floats, codes: Integers, entries: Floats) -> Floats:
    """An entry without points stands for itself."""
    means = entries.copy()
    move_to_means(means, points, weights, codes, 1)
    return means


def _centred_on(entries: Floats, points: Floats, weights: Floats) -> Floats:
    """Entries for dithering are spread out, which least error would undo. So each cluster moves with its entry."""
    codes, _ = nearest(points, entries)
    shifts = (entries - _means(points, weights, codes, entries)) * [1, 1, 1, 0]
    return np.asarray(points + shifts[codes])


def _mixed_in(points: Floats, weights: Floats, pool: Floats) -> Integers:
    """The rows of the pool that error diffusion would use, the most used first."""
    dots, wanted = [], points
    for _ in range(MIXED_DOTS):
        dots.append(nearest(wanted, pool)[0])
        wanted = wanted - pool[dots[-1]] + points
    return _by_demand(np.concatenate(dots), np.tile(weights, MIXED_DOTS))
