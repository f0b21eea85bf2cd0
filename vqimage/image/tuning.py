"""The numbers that were found by trial. Colour distances are in steps of about one 8-bit grey level."""

from dataclasses import dataclass
from typing import NamedTuple

from vqimage.core.arrays import require_whole

# Scales of X, Y and B − Y.
PERCEPTUAL_SCALES = (8.5 * 255, 255.0, 1.05 * 255)
LINEAR_SCALES = (5 * 255.0, 255.0, 0.6 * 255)

# The widest sampling grid that still meets every mark of 6x6 pixels.
WIDEST_SAMPLING_STEP = 5
MOST_HISTOGRAM_COLORS = 1 << 18

FLAT_LEAST_AREA = 16
# A flat colour weighs at least this share of an average entry's weight, so that a small mark is not lost.
FLAT_LEAST_WEIGHT = 1 / 16
FLAT_BOOST = 2.0
# An entry moves to a flat colour that makes up this share of its weight.
SNAP_SHARE = 0.3
COMMON_COLOR_SHARE = 0.2
GRAPHIC_SOFT_SHARE = 0.6
MOST_GRAPHIC_COLORS = 1 << 17
MOST_PRICE_TO_ERROR = 3.5
# With a given palette, a flat colour that lies further than this from every entry is dithered after all.
FLAT_TOLERANCE = 6.0
# A colour to keep weighs as much as this many average entries, and no colour weighs more.
HEAVIEST = 16

# Colours weigh (the crowd in a cell this wide) ** −1/4, which favours rare ones.
RARITY_CELL = 16.0
RARITY_POWER = 0.25

STRIP_LEAST_ROWS = 128
STRIP_LEAST_PIXELS = 1 << 16

ERROR_LIMIT = 0.5
ERROR_SAMPLES = 2000
GRID_MARGIN = 0.15
SEARCHES_A_CELL = 4
SEARCH_TOLERANCE = 0.6
GRID_CELLS = 1 << 17

SIZE_AWARE_SCALES = (5.2 * 255, 255.0, 0.77 * 255)
PALETTE_SPREAD = 0.2
PALETTE_SPREAD_ROOM = 0.35
PALETTE_SPREAD_NEIGHBOURS = 8


class Diffusion(NamedTuple):
    """The shares of an error that go ahead, below-behind, below, below-ahead, and two rows down."""

    light: tuple[float, float, float, float, float]
    color: tuple[float, float, float, float, float]


AUTO_DIFFUSION = Diffusion(light=(0.28, 0.16, 0.22, 0.07, 0.03), color=(0.38, 0.17, 0.16, 0.12, 0.0))
LZW_DIFFUSION = Diffusion(light=(0.55, 0.08, 0.12, 0.0, 0.03), color=(0.5, 0.08, 0.1, 0.04, 0))
DEFLATE_DIFFUSION = Diffusion(light=(0.34, 0.16, 0.19, 0.0, 0.08), color=(0.32, 0.19, 0.12, 0.15, 0.0))

LZW_MEMORY = 0.8
LZW_SLACK = 4.0
LZW_CLEAR_AT = 1.0
LZW_OTHER_STARTS = 8
LZW_GREED = 1.0
LZW_PRICE = 1.0
STRANGE_COLOR_SHARE = 1e-4
CUT_LEAST_PIXELS = 3000
CUT_LEAST_SHARE = 0.15
FRAME_SAMPLES_DIVISOR = 8
COLORS_STEP, FINE_COLORS_STEP = 0.6, 0.88
SEE_THROUGH_RUN = 16
MOST_COLORS_FOR_PLAIN_DITHER = 16
GRAPHIC_BITS_A_PIXEL = 0.8
TRY_EVERY_FORM_PIXELS = 1 << 14

PRICE = 2.65
PRICE_POWER = 0.36
FULL_PRICE_AREA = 250_000
PRICE_AREA_POWER = 0.2
LEAST_PRICE = 0.01
MASKING_VARIANCE = 32.0
OUTLIER_WEIGHT = 0.09
DRIFT_WEIGHT = 0.5
DRIFT_MEMORY = 0.77
COLOR_DRIFT = 0.66
LITERAL_MARGIN = 4.0
COPY_MARGIN = -0.4
SKETCH_PER_BIT = 0.25
HASH_LIGHT_STEPS = (3.6, 2.2, 1.35)
HASH_COLOR_STEPS = (5.8, 3.8, 2.8)
# Rows up and pixels to the left, best first.
NEARBY = sorted(
    ((up, left) for up in range(1, 5) for left in range(-8, 9)), key=lambda at: 1.6 * at[0] + abs(at[1])
)


class Search(NamedTuple):
    """How widely size-aware mapping looks for copies."""

    groups: tuple[int, int, int, int, int, int]
    """The group of lanes for runs, for nearby pixels, and for each of the four hash tables."""
    depth: int
    """Candidates for each pixel from each hash table."""
    neighbours: int
    """Candidates for each pixel from `NEARBY`, taken in turn from its first `nearby`."""
    nearby: int
    price_factor: float
    """A wider search gives a better picture at one price, which this turns into fewer bytes."""


@dataclass(frozen=True)
class Budget:
    """How much work each stage may do."""

    samples: int
    """Pixels that the histogram looks at."""
    points: int
    """Points that the learner gets."""
    rounds: int
    """Rounds of the default k-means."""
    search: Search
    deflate_bytes: int
    """The most bytes that get libdeflate's slowest level."""

    def deflate_level(self, size: int) -> int:
        return 12 if size <= self.deflate_bytes else 10 if size <= 8 * self.deflate_bytes else 8


def budget_for(effort: int) -> Budget:
    require_whole(effort, "effort", 1, 5)
    return (
        Budget(1 << 15, 3000, 1, Search((0, 0, 0, 0, 0, 0), 1, 1, 3, 1.0), 1 << 10),
        Budget(1 << 16, 4000, 2, Search((0, 1, 0, 1, 1, 1), 1, 0, 3, 1.0), 1 << 13),
        Budget(1 << 17, 6000, 4, Search((0, 1, 0, 1, 1, 1), 1, 1, 3, 1.0), 1 << 16),
        Budget(1 << 18, 20000, 10, Search((0, 1, 2, 3, 3, 3), 4, 4, 12, 1.1), 1 << 21),
        Budget(1 << 20, 40000, 30, Search((0, 1, 2, 3, 4, 5), 24, 16, 32, 1.17), 1 << 25),
    )[effort - 1]
