"""The effort presets: how much work each stage may do."""

from typing import NamedTuple

from vqimage.core.arrays import require_whole
from vqimage.formats.base import UNUSED, CodingEffort, MatchSearch, ParseEffort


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
    graphic_search: MatchSearch
    """In place of the coding's own, for a graphic's large soft areas. Gradients gain little from a wider one."""
    lambda_factor: float
    """A wider search for matches gives a better picture at one λ, which this turns into fewer bytes."""
    trials: int
    """A still's search for a quality ends after so many, if one has reached it."""


NARROWEST = MatchSearch((0, 0, 0, 0, 0, 0), depth=1, neighbours=0, nearby=3)
NARROW = NARROWEST._replace(groups=(0, 1, 0, 1, 1, 1))
USUAL = NARROW._replace(neighbours=1)
GRAPHIC = NARROWEST._replace(groups=(0, 0, UNUSED, 0, 0, 0), neighbours=1, spacing=2)
WIDE = MatchSearch((0, 1, 2, 3, 3, 3), depth=4, neighbours=4, nearby=12)
WIDEST = MatchSearch((0, 1, 2, 3, 4, 5), depth=24, neighbours=16, nearby=32)
CODINGS = (
    CodingEffort(NARROWEST, ParseEffort(depth=1), webp=(2, 50), deflate_bytes=1 << 10),
    CodingEffort(NARROW, ParseEffort(depth=2), webp=(6, 90), deflate_bytes=1 << 13),
    CodingEffort(USUAL, ParseEffort(depth=3), webp=(5, 100), deflate_bytes=1 << 16),
    CodingEffort(WIDE, ParseEffort(depth=24, passes=3, again=True), webp=(5, 100), deflate_bytes=1 << 21),
    CodingEffort(WIDEST, ParseEffort(depth=64, passes=5, again=True), webp=(6, 100), deflate_bytes=1 << 25),
)
PRESETS = (
    Effort(1 << 15, 1 << 13, 3000, 1, CODINGS[0], GRAPHIC, 1.0, 3),
    Effort(1 << 16, 1 << 14, 4000, 2, CODINGS[1], GRAPHIC, 1.0, 4),
    Effort(1 << 17, 1 << 15, 6000, 4, CODINGS[2], GRAPHIC, 1.0, 5),
    Effort(1 << 19, 1 << 16, 32000, 10, CODINGS[3], WIDE, 1.1, 9),
    Effort(1 << 20, 1 << 17, 40000, 30, CODINGS[4], WIDEST, 1.13, 12),
)


def effort_preset(effort: int) -> Effort:
    require_whole(effort, "effort", 1, len(PRESETS))
    return PRESETS[effort - 1]
