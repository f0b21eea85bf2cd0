"""A palette made ready for mapping pixels to it, and the strips in which images are mapped."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, packed, unpacked
from vqimage.color.space import Space, space_named, squared_gaps
from vqimage.core.arrays import Array, Bytes, Floats, Integers
from vqimage.core.grid_kernel import Grid
from vqimage.core.search import nearest
from vqimage.core.threads import spans
from vqimage.palette.histogram import Histogram
from vqimage.palette.palette import Palette
from vqimage.remap.diffusion_kernel import DiffusionState, Tables

STRIP_LEAST_ROWS, STRIP_LEAST_PIXELS = 128, 1 << 16
# The search grid reaches this share of the palette's extent past it, since diffused error does too.
GRID_MARGIN = 0.15
GRID_CELLS, SEARCHES_A_CELL = 1 << 17, 4
# No pixel hands on more error than this share of the palette's extent.
ERROR_LIMIT = 1.0
# A palette is coarse if its typical error is larger than this, or if it was given and has such gaps between entries.
COARSE_ERROR, COARSE_GAP = 15.0, 45.0
# With a given palette, a flat colour that lies further than this from every entry is dithered after all.
FLAT_TOLERANCE = 6.0
ERROR_SAMPLES = 2000
# With a tolerance, about so many pixels share one search.
SHARED_SEARCHES = 16

FREE = -1


class PreviousFrame(NamedTuple):
    """What remapping a subframe must know of the frames before it."""

    held: Integers
    """The entry that each pixel must take, or `FREE`."""
    needed: Array | None = None
    """Which pixels must be drawn anew, if the subframe is drawn over the others."""
    shown: Bytes | None = None
    """What shows where the subframe is transparent, for a chooser that may leave pixels so."""
    corner: tuple[int, int] = (0, 0)
    """The subframe's top and left in the frame."""
    weights: Floats | None = None
    """How much each pixel's error counts, for a chooser that can tell them apart. Their mean is about 1."""


class Remapper:
    """Opaque pixels take opaque entries, transparent ones the first transparent entry, and the rest any entry.

    A flat area takes one entry throughout, unless the palette was `given` and has none close to its colour.
    """

    def __init__(self, palette: Palette, space: Space, histogram: Histogram, given: bool = False) -> None:
        self.palette, self.space, self.histogram = palette, space, histogram
        self.given = given
        self._in_spaces: dict[str, Remapper] = {}
        self.entries = space.points(palette.colors)
        alpha = palette.colors[:, 3]
        self.transparent_entry = FREE if palette.transparent_entry is None else palette.transparent_entry
        self.opaque_entries = np.flatnonzero(alpha == alpha.max()).astype(np.uint8)
        # An error that no two entries could make up for would only pile up and smear.
        self.error_limits = np.ptp(self.entries, axis=0) * ERROR_LIMIT

        flat_colors = np.sort(histogram.colors[histogram.flat])
        flat_entries, distances = self.nearest(flat_colors)
        close = distances <= (FLAT_TOLERANCE if given else np.inf)
        self.flat_colors, self.flat_entries = flat_colors[close], flat_entries[close]

    def nearest(self, colors: Integers) -> tuple[Bytes, Floats]:
        """The entries for packed colours, and the distances to them."""
        return nearest_entries(self.space.points(unpacked(colors)), colors >= LEAST_OPAQUE, self.entries, self.palette)

    @cached_property
    def is_coarse(self) -> bool:
        """Whether every dot is plain to see: the entries lie far from the image's colours, or given ones far apart."""
        if self.given and np.median(np.sort(squared_gaps(self.entries))[:, :2].sum(axis=1)) > COARSE_GAP**2:
            return True
        return self.typical_error > COARSE_ERROR**2

    @cached_property
    def for_dots(self) -> "Remapper":
        """Far entries do not mix to their mean in the perceptual space: greys would get a cast."""
        return self.in_space("coarse") if self.is_coarse else self

    def in_space(self, name: str) -> "Remapper":
        """A space that the user chose stays."""
        if self.space is not space_named("perceptual"):
            return self
        if name not in self._in_spaces:
            self._in_spaces[name] = Remapper(self.palette, space_named(name), self.histogram, self.given)
        return self._in_spaces[name]

    @cached_property
    def entries_by_distance(self) -> Bytes:
        """For each entry: all entries, nearest first."""
        return np.argsort(squared_gaps(self.entries), axis=1, kind="stable").astype(np.uint8)

    @cached_property
    def typical_error(self) -> float:
        """The mean squared distance to the nearest entry, outside flat areas."""
        running = np.cumsum(self.histogram.textured_counts)
        if not running.any():
            return 0
        drawn = np.searchsorted(running, np.linspace(0, running[-1], ERROR_SAMPLES + 1)[1:])
        return float(np.mean(self.nearest(self.histogram.colors[drawn])[1] ** 2))

    def _grids(self, searches: int) -> tuple[Grid, Grid]:
        """New searches among the opaque entries and among all."""

        def grid(entries: Floats, cells: int) -> Grid:
            low, high = entries.min(axis=0), entries.max(axis=0)
            margin = (high - low) * GRID_MARGIN + [1, 1, 1, 0]
            return Grid(entries, low - margin, high + margin, cells)

        cells = min(searches // SEARCHES_A_CELL + 1, GRID_CELLS)
        translucent = self.histogram.colors.min(initial=LEAST_OPAQUE) < LEAST_OPAQUE
        return grid(self.entries[self.opaque_entries], cells), grid(self.entries, cells if translucent else 1)

    def state(
        self,
        pixels: Bytes,
        strip: slice,
        shares: Floats,
        previous: PreviousFrame | None,
        tolerance: float = 0,
        *,
        by_color: bool = False,
    ) -> DiffusionState:
        """For remapping some rows on one thread. `by_color` says that equal pixels will share one search."""
        rows = packed(pixels[strip])
        searches = rows.size // (SHARED_SEARCHES if tolerance else 1)
        tables = Tables(
            self.space.converter,
            self.entries.astype(np.float32),
            packed(self.palette.colors),
            self.opaque_entries,
            self.transparent_entry,
            self.flat_colors,
            self.flat_entries,
            self.error_limits,
            *self._grids(min(searches, len(self.histogram.colors)) if by_color else searches),
        )
        state = DiffusionState(tables, rows, shares, tolerance)
        if previous:
            state.hold(previous.held[strip], None if previous.shown is None else packed(previous.shown[strip]))
        return state


def nearest_entries(points: Floats, opaque: Array, entries: Floats, palette: Palette) -> tuple[Bytes, Floats]:
    """Each point's entry, and the distance to it. The `opaque` ones take only opaque entries."""
    chosen, distances = nearest(points, entries)
    alpha = palette.colors[:, 3]
    if (wrong := np.flatnonzero(opaque & (alpha[chosen] < alpha.max()))).size:
        opaque_entries = np.flatnonzero(alpha == alpha.max())
        codes, distances[wrong] = nearest(points[wrong], entries[opaque_entries])
        chosen[wrong] = opaque_entries[codes]
    return chosen.astype(np.uint8), distances


def strips(pixels: Bytes) -> list[slice]:
    """The rows that each thread takes. They depend on the image's size alone."""
    height, width = pixels.shape[:2]
    count = 1
    # Each strip starts cold, so it takes more to go past two.
    while height // (2 * count) >= max(STRIP_LEAST_ROWS, STRIP_LEAST_PIXELS * min(count, 2) / width):
        count *= 2
    return spans(height, -(-height // count))
