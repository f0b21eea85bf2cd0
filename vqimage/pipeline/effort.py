"""The effort presets: how much work each stage may do."""

from typing import NamedTuple

from vqimage.core.arrays import require_whole
from vqimage.formats.base import CodingEffort, MatchSearch, ParseEffort


class Effort(NamedTuple):
    """How much work each stage may do."""

    samples: int
    """Pixels that the histogram looks at."""
    tiles: int
    """Tiles by which a palette is fitted."""
    points: int
    """Points that the learner gets."""
    rounds: int
    """Rounds of the default k-means."""
    coding: CodingEffort
    lambda_factor: float
    """A wider search for matches gives a better picture at one λ, which this turns into fewer bytes."""


PRESETS = (
    Effort(
        1 << 15,
        1 << 13,
        3000,
        1,
        CodingEffort(MatchSearch((0, 0, 0, 0, 0, 0), 1, 1, 3), ParseEffort(2, 1), (2, 50), 1 << 10),
        1.0,
    ),
    Effort(
        1 << 16,
        1 << 14,
        4000,
        2,
        CodingEffort(MatchSearch((0, 1, 0, 1, 1, 1), 1, 0, 3), ParseEffort(4, 1), (6, 90), 1 << 13),
        1.0,
    ),
    Effort(
        1 << 17,
        1 << 15,
        6000,
        4,
        CodingEffort(MatchSearch((0, 1, 0, 1, 1, 1), 1, 1, 3), ParseEffort(6, 1), (5, 100), 1 << 16),
        1.0,
    ),
    Effort(
        1 << 19,
        1 << 16,
        32000,
        10,
        CodingEffort(MatchSearch((0, 1, 2, 3, 3, 3), 4, 4, 12), ParseEffort(24, 3, True), (6, 100), 1 << 21),
        1.1,
    ),
    Effort(
        1 << 20,
        1 << 17,
        40000,
        30,
        CodingEffort(MatchSearch((0, 1, 2, 3, 4, 5), 24, 16, 32), ParseEffort(64, 5, True), (6, 100), 1 << 25),
        1.13,
    ),
)


def effort_preset(effort: int) -> Effort:
    require_whole(effort, "effort", 1, len(PRESETS))
    return PRESETS[effort - 1]
