"""The numbers that were found by trial. Colour distances are in steps of about one 8-bit grey level."""

from typing import NamedTuple

from vqimage.core.arrays import require_whole

# --- Colour spaces: the scales of X, Y and B − Y ---

PERCEPTUAL_SCALES = (8.5 * 255, 255.0, 1.05 * 255)
SIZE_AWARE_SCALES = (5.2 * 255, 255.0, 0.77 * 255)
# For coarse palettes and linear light, of R − Y, Y and B − Y.
COARSE_SCALES = (0.7, 1.0, 0.55)

# --- Histograms ---

# The widest sampling grid that still meets every mark of 6x6 pixels.
WIDEST_SAMPLING_STEP = 5
MOST_HISTOGRAM_COLORS = 1 << 18
FLAT_LEAST_AREA = 16
# An image is a graphic if fewer of its samples than this lie beside a soft step.
GRAPHIC_SOFT_SHARE = 0.6
MOST_GRAPHIC_COLORS = 1 << 17

# --- Learning a palette ---

# Colours weigh (the crowd in a cell this wide) ** −RARITY_POWER, which favours rare ones.
RARITY_CELL, RARITY_POWER = 16.0, 0.25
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

# --- Remapper ---

STRIP_LEAST_ROWS, STRIP_LEAST_PIXELS = 128, 1 << 16
# The search grid reaches this share of the palette's extent past it, since diffused error does too.
GRID_MARGIN = 0.15
GRID_CELLS, SEARCHES_A_CELL = 1 << 17, 4
# No pixel hands on more error than this share of the palette's extent.
ERROR_LIMIT = 1.0
# A palette is coarse if its typical error is larger than this, or if it was given and has such gaps between entries.
COARSE_ERROR, COARSE_GAP = 15.0, 45.0
# How far an ordered dither looks for entries to mix. Far ones show as specks, but a coarse palette has no others.
PATTERN_REACH, COARSE_PATTERN_REACH = 10.0, 100.0
# A strip of diffusion begins this many rows early, so that its first row has errors from above.
LEAD_IN_ROWS = 12
# With a given palette, a flat colour that lies further than this from every entry is dithered after all.
FLAT_TOLERANCE = 6.0


class Diffusion(NamedTuple):
    """The shares of an error that go ahead, below-behind, below, below-ahead, and two rows down."""

    light: tuple[float, float, float, float, float]
    color: tuple[float, float, float, float, float]


AUTO_DIFFUSION = Diffusion(light=(0.28, 0.16, 0.22, 0.07, 0.03), color=(0.38, 0.17, 0.16, 0.12, 0.0))
DEFLATE_DIFFUSION = Diffusion(light=(0.34, 0.16, 0.19, 0.0, 0.08), color=(0.32, 0.19, 0.12, 0.15, 0.0))
LZW_DIFFUSION = Diffusion(light=(0.55, 0.08, 0.12, 0.0, 0.03), color=(0.5, 0.08, 0.1, 0.04, 0))

# --- The price of a bit, in squared error ---

# It is PRICE * (the palette's own error) ** PRICE_POWER, within the two bounds.
PRICE, PRICE_POWER = 2.92, 0.36
LEAST_PRICE, MOST_PRICE_TO_ERROR = 0.01, 3.5
ERROR_SAMPLES = 2000
# With less texture than this there is little to copy from, and the price falls.
FULL_PRICE_AREA, PRICE_AREA_POWER = 250_000, 0.33
# A strip that is textured all over would lose the most, so below this mean smoothness the price falls.
BUSY_SMOOTHNESS, CALM_POWER, LEAST_CALM = 0.25, 0.35, 0.4
MOST_COLORS_FOR_PLAIN_DITHER = 16
# Motion hides more than a still does.
ANIMATED_GIF_PRICE = 13.0
# The ratio between the palette sizes that are tried for a quality or a size, with a price to turn and without.
COLORS_STEP, FINE_COLORS_STEP = 0.6, 0.88

# --- What an error costs ---

# Texture of this variance halves a pixel's smoothness.
MASKING_VARIANCE = 32.0
# The weight of the fourth power of an error in lightness, which keeps specks out.
OUTLIER_WEIGHT = 0.09
# The running sum of errors along a row, which keeps streaks out: its weight, decay and colour's share.
DRIFT_WEIGHT, DRIFT_MEMORY, COLOR_DRIFT = 0.5, 0.77, 0.66

# --- The search for deflate's copies. Distances are in units of √price ---

SEARCH_TOLERANCE = 0.6
SKETCH_PER_BIT = 0.25
# For the tables of 3, 6 and 12 pixels.
HASH_LIGHT_STEPS = (3.6, 2.2, 1.35)
HASH_COLOR_STEPS = (5.8, 3.8, 2.8)
# A literal is tried only where the best copy costs this many bits more than the cheapest literal could.
LITERAL_MARGIN = 4.0
# Bits added to the price of every copy.
COPY_MARGIN = -0.4
# DiffusionState up and pixels to the left, best first.
NEARBY = sorted(((up, left) for up in range(1, 5) for left in range(-8, 9)), key=lambda at: 1.6 * at[0] + abs(at[1]))
# Below this, libdeflate may find a shorter spelling than the search did.
GRAPHIC_BITS_A_PIXEL = 0.8
# Up to this size, every depth and filter gets a full try.
TRY_EVERY_FORM_PIXELS = 1 << 14

# --- The search for LZW's strings ---

# How slowly the estimate of a pixel's worth forgets.
LZW_MEMORY = 0.98
# A string that falls this many bits behind is dropped.
LZW_SLACK = 5.0
LZW_OTHER_STARTS = 12

# --- Animations ---

FRAME_SAMPLES_DIVISOR = 8
# A scene ends when so many pixels, and such a share of the frame, take colours that it hardly has.
CUT_LEAST_PIXELS, CUT_LEAST_SHARE, STRANGE_COLOR_SHARE = 3000, 0.15, 1e-4
# In an APNG, unchanged pixels are left transparent in runs of this length.
SEE_THROUGH_RUN = 16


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


class Effort(NamedTuple):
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


def effort_preset(effort: int) -> Effort:
    require_whole(effort, "effort", 1, 5)
    return (
        Effort(1 << 15, 3000, 1, Search((0, 0, 0, 0, 0, 0), 1, 1, 3, 1.0), 1 << 10),
        Effort(1 << 16, 4000, 2, Search((0, 1, 0, 1, 1, 1), 1, 0, 3, 1.0), 1 << 13),
        Effort(1 << 17, 6000, 4, Search((0, 1, 0, 1, 1, 1), 1, 1, 3, 1.0), 1 << 16),
        Effort(1 << 19, 32000, 10, Search((0, 1, 2, 3, 3, 3), 4, 4, 12, 1.1), 1 << 21),
        Effort(1 << 20, 40000, 30, Search((0, 1, 2, 3, 4, 5), 24, 16, 32, 1.13), 1 << 25),
    )[effort - 1]
