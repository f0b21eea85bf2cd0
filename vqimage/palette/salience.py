"""Which of an image's colours a person would notice.

Each candidate has votes: for its area, though less than in proportion, and for being vivid, black or white. The entries
are chosen so that together they resemble the most votes, and lie clearly apart.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, unpacked
from vqimage.color.space import LINEAR_LIGHT, Space, squared_gaps
from vqimage.core.arrays import Array, Floats, Integers

# Oklab (Ottosson, 2020), in which black to white is 100: linear light to cone responses, and their roots to L, a and b.
CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929, 0],
        [0.2119034982, 0.6806995451, 0.1073969566, 0],
        [0.0883024619, 0.2817188376, 0.6299787005, 0],
    ]
)
AXES = 100 * np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
# Stray light, without which Oklab tells apart blacks that look alike on a screen.
FLARE = 0.008

# How much more a step in a or b counts than one in lightness.
HUE_SCALE = 2.6

# More chroma changes a colour's name less and less: past VIVID_CHROMA, colours close in on a circle of HUE_RADIUS.
VIVID_CHROMA, HUE_RADIUS = 28.0, 62.0
# Between fully vivid colours, lightness counts this much less, since it is mostly shading.
SHADING_DISCOUNT = 0.95
# Colours this far apart hardly stand for each other.
RESEMBLANCE = 22.0
# The colours within this distance are one thing, and those within this angle, in radians, one hue.
THING_WIDTH, HUE_WIDTH = 14.0, 0.4
# A thing with less than this share of the image counts by its area alone.
SPECK_SHARE = 0.002
# One with less than this share gets no entry.
NOISE_SHARE = 0.0002
# A hue that is weaker than this needs more than a speck's area for its vote.
DULL_STRENGTH = 0.03
# Black and white have this much of a hue's vote, once they have this share of the image.
EXTREME_VOTE, EXTREME_SHARE = 0.6, 0.01
# With fewer entries than this, only area keeps its full vote, so that accents do not crowd out what the image is.
ENTRIES_FOR_ACCENTS = 8
# Of a thing's shades, a vivid one is preferred by this much for each step of chroma.
VIVID_PREFERENCE = 0.09
# A flat colour is the real one among its near misses, and the more so the larger it is.
FLAT_PREFERENCE = 4.0
# If flat colours and their edges make up this share of the image, and they fit, each gets an entry.
FLAT_ART_SHARE = 0.98
# An entry nearer than this to another is a last resort.
CLEARLY_APART = 18.0
# One nearer than this is left out.
JUST_APART = 3.0
# Where no colour gains a vote, this lets the one with the most room win.
LEAST_GAIN = 1e-9
SWAP_ROUNDS = 2


class Candidates(NamedTuple):
    colors: Integers
    offered: Integers
    """The entry that each would become."""
    shares: Floats
    """0 for an antialiased edge, which only fills an entry that is left over."""
    flat: Array


@cache
def _space() -> Space:
    return Space(LINEAR_LIGHT + FLARE, CONES, AXES * [[1], [HUE_SCALE], [HUE_SCALE]], cube_root=True)


def oklab(colors: Integers) -> Floats:
    """Lightness from mid-grey, a and b of packed colours, whatever their alpha."""
    return _space().points(unpacked(colors | LEAST_OPAQUE))[:, :3].copy()


def most_notable(candidates: Candidates, kept: Integers, size: int) -> Integers:
    """`kept`, then the best colour while there is room. Then each may give way to a better one."""
    count, shares, colors = len(candidates.colors), candidates.shares, np.append(candidates.offered, kept)
    points = oklab(np.append(candidates.colors, colors))
    gaps, seen = _name_gaps(points), points[:count]
    among = gaps[:count, :count]
    accent = min(size / ENTRIES_FOR_ACCENTS, 1) ** 2
    votes = _area_votes(among, shares) + accent * (_hue_votes(seen, shares) + _extreme_votes(seen, shares))
    # Both have a row for each of `colors`: the votes that it would win, and its gaps to the offered entries.
    covered, between = _falloff(gaps[count:, :count], RESEMBLANCE) * votes, gaps[count:, count : 2 * count]

    exact = candidates.flat | (count + len(kept) <= size)
    noise = (shares > 0) & (((among < THING_WIDTH**2) * shares).sum(axis=1) < NOISE_SHARE)
    least_room = np.where(exact, 0, np.where(noise, np.inf, JUST_APART**2))
    preference = 1 + accent * VIVID_PREFERENCE * _chroma(seen)
    preference *= 1 + candidates.flat * (1 + FLAT_PREFERENCE * np.sqrt(shares))
    flat_art = candidates.flat.sum() + len(kept) <= size and shares[candidates.flat].sum() >= FLAT_ART_SHARE

    def best_beside(others: list[int]) -> list[int]:
        """The candidate that adds the most to `others`, or nothing if all are too near them."""
        gains = np.maximum(covered[:count] - covered[others].max(axis=0, initial=0), 0).sum(axis=1) + LEAST_GAIN
        room = between[others].min(axis=0, initial=np.inf)
        apart = np.minimum(room / CLEARLY_APART**2, 1)
        crowding = np.where(candidates.flat, np.sqrt(apart), apart**2)
        merits = np.where(flat_art & candidates.flat, np.inf, gains * preference * crowding)
        merits[room <= least_room] = -1
        return [int(merits.argmax())] if merits.max() >= 0 else []

    chosen = list(range(count, len(colors)))
    while len(chosen) < size and (best := best_beside(chosen)):
        chosen += best
    for _ in range(SWAP_ROUNDS * (len(chosen) - len(kept))):
        oldest = chosen.pop(len(kept))
        chosen += best_beside(chosen) or [oldest]
    return colors[chosen]


def _area_votes(gaps: Floats, shares: Floats) -> Floats:
    """The shades of one thing share a vote of about the square root of its area."""
    things = (_falloff(gaps, THING_WIDTH) * shares).sum(axis=1)
    return np.asarray(shares / np.sqrt(things + SPECK_SHARE))


def _hue_votes(points: Floats, shares: Floats) -> Floats:
    """The vivid colours of one hue share one vote, unless they are a speck."""
    directions = points[:, 1:] / (_chroma(points)[:, None] + 1e-9)
    strengths = np.square(_vividness(points) ** 2)
    same_hue = (_falloff(squared_gaps(directions), HUE_WIDTH) * shares * strengths).sum(axis=1)
    return np.asarray(shares * strengths / (same_hue + SPECK_SHARE * (strengths + DULL_STRENGTH)))


def _extreme_votes(points: Floats, shares: Floats) -> Floats:
    """Black and white are named like hues, and the greys between them are not."""
    ends = oklab(np.array([0x000000, 0xFFFFFF], np.uint32))
    amounts = _falloff(((points - ends[:, None]) ** 2).sum(axis=2), THING_WIDTH) ** 2 * shares
    return np.asarray(EXTREME_VOTE * (amounts / (amounts.sum(axis=1, keepdims=True) + EXTREME_SHARE)).sum(axis=0))


def _name_gaps(points: Floats) -> Floats:
    """Squared distances by which the shades of one hue lie close together."""
    hues = points[:, 1:] * (HUE_RADIUS / np.sqrt(_chroma(points) ** 2 + VIVID_CHROMA**2))[:, None]
    vividness = _vividness(points)
    shading = 1 - SHADING_DISCOUNT * np.minimum(vividness[:, None], vividness)
    return np.asarray(squared_gaps(hues) + squared_gaps(points[:, :1]) * shading**2)


def _chroma(points: Floats) -> Floats:
    return np.asarray(np.sqrt((points[:, 1:] ** 2).sum(axis=1)))


def _vividness(points: Floats) -> Floats:
    """From 0 for grey towards 1."""
    return np.asarray(_chroma(points) / np.sqrt(_chroma(points) ** 2 + VIVID_CHROMA**2))


def _falloff(squared_gaps: Floats, width: float) -> Floats:
    """From 1 for equal colours, through a quarter at `width`. Not `exp`, whose last digit depends on the CPU."""
    return np.asarray(1 / (1 + squared_gaps / width**2) ** 2)
