"""A palette made ready for mapping pixels to it, and the strips in which images are mapped."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, packed, unpacked
from vqimage.color.space import Space, space_named, squared_gaps
from vqimage.core import tuning
from vqimage.core.arrays import Bytes, Floats, Integers
from vqimage.core.grid_kernel import Grid
from vqimage.core.search import nearest
from vqimage.core.threads import in_parallel, spans
from vqimage.palette.histogram import Histogram
from vqimage.palette.palette import Palette
from vqimage.remap.diffusion_kernel import DiffusionState

Result = TypeVar("Result")

FREE = -1


class PreviousFrame(NamedTuple):
    """What mapping a patch must know of the frames before it."""

    held: Integers
    """The entry that each pixel must take, or `FREE`."""
    shown: Bytes | None = None
    """What shows where the patch is transparent, for a chooser that may leave pixels so."""
    corner: tuple[int, int] = (0, 0)
    """The patch's top and left in the frame."""


class Remapper:
    """Opaque pixels take opaque entries, transparent ones the first transparent entry, and the rest any entry.

    A flat area takes one entry throughout, unless the palette was `given` and has none close to its colour.
    """

    def __init__(self, palette: Palette, space: Space, histogram: Histogram, given: bool = False) -> None:
        self.palette, self.space, self.histogram = palette, space, histogram
        self.given = given
        self.entries = space.points(palette.colors)
        alpha = palette.colors[:, 3]
        self.transparent_entry = FREE if palette.transparent_entry is None else palette.transparent_entry
        self.opaque_entries = np.flatnonzero(alpha == alpha.max()).astype(np.uint8)
        # An error that no two entries could make up for would only pile up and smear.
        self.error_limits = np.ptp(self.entries, axis=0) * tuning.ERROR_LIMIT

        flat_colors = np.sort(histogram.colors[histogram.flat])
        flat_entries, distances = self.nearest(flat_colors)
        close = distances <= (tuning.FLAT_TOLERANCE if given else np.inf)
        self.flat_colors, self.flat_entries = flat_colors[close], flat_entries[close]

    def nearest(self, colors: Integers) -> tuple[Bytes, Floats]:
        """The entries for packed colours, and the distances to them."""
        points, opaque = self.space.points(unpacked(colors)), colors >= LEAST_OPAQUE
        entries, distances = np.empty(len(colors), np.uint8), np.empty(len(colors))
        codes, distances[opaque] = nearest(points[opaque], self.entries[self.opaque_entries])
        entries[opaque] = self.opaque_entries[codes]
        entries[~opaque], distances[~opaque] = nearest(points[~opaque], self.entries)
        return entries, distances

    @cached_property
    def for_size(self) -> "Remapper":
        """For size-aware mapping, which weighs colour less against lightness than learning a palette does."""
        return self._in_space("size-aware")

    @cached_property
    def is_coarse(self) -> bool:
        """Whether every dot is plain to see: the entries lie far from the image's colours, or given ones far apart."""
        if self.given and np.median(np.sort(squared_gaps(self.entries))[:, :2].sum(axis=1)) > tuning.COARSE_GAP**2:
            return True
        return self.typical_error() > tuning.COARSE_ERROR**2

    @cached_property
    def for_dots(self) -> "Remapper":
        """Far entries do not mix to their mean in the perceptual space: greys would get a cast."""
        return self._in_space("coarse") if self.is_coarse else self

    def _in_space(self, name: str) -> "Remapper":
        """A space that the user chose stays."""
        if self.space is not space_named("perceptual"):
            return self
        return Remapper(self.palette, space_named(name), self.histogram, self.given)

    @cached_property
    def usual_price(self) -> float:
        """λ, the squared error that one bit is worth. It follows the palette's own error, so near-lossless stays so.

        It is 0 for a palette so small that its dots are plain to see, since copying them would show as streaks.
        """
        if np.count_nonzero(self.palette.colors[:, 3]) <= tuning.MOST_COLORS_FOR_PLAIN_DITHER or self.is_coarse:
            return 0
        error, area = self.for_size.typical_error(), float(self.histogram.textured_counts.sum())
        lambda_ = min(tuning.PRICE * error**tuning.PRICE_POWER, tuning.MOST_PRICE_TO_ERROR * error)
        lambda_ *= min(area / tuning.FULL_PRICE_AREA, 1) ** tuning.PRICE_AREA_POWER
        return float(max(lambda_, tuning.LEAST_PRICE))

    @cached_property
    def other_entries(self) -> Bytes:
        """For each entry: the transparent one, then those nearest to it."""
        by_distance = np.argsort(squared_gaps(self.entries), axis=1, kind="stable")
        others = by_distance[:, : tuning.LZW_OTHER_STARTS + 1].astype(np.uint8)
        others[:, 0] = max(self.transparent_entry, 0)
        return others

    def typical_error(self) -> float:
        """The mean squared distance to the nearest entry, outside flat areas."""
        running = np.cumsum(self.histogram.textured_counts)
        if not running.any():
            return 0
        drawn = np.searchsorted(running, np.linspace(0, running[-1], tuning.ERROR_SAMPLES + 1)[1:])
        return float(np.mean(self.nearest(self.histogram.colors[drawn])[1] ** 2))

    def grids(self, searches: int) -> tuple[Grid, Grid]:
        """New searches among the opaque entries and among all."""

        def grid(entries: Floats, cells: int) -> Grid:
            low, high = entries.min(axis=0), entries.max(axis=0)
            margin = (high - low) * tuning.GRID_MARGIN + [1, 1, 1, 0]
            return Grid(entries, low - margin, high + margin, cells)

        cells = min(searches // tuning.SEARCHES_A_CELL + 1, tuning.GRID_CELLS)
        translucent = self.histogram.colors.min(initial=LEAST_OPAQUE) < LEAST_OPAQUE
        return grid(self.entries[self.opaque_entries], cells), grid(self.entries, cells if translucent else 1)

    def in_strips(
        self,
        pixels: Bytes,
        shares: Floats,
        choose: Callable[[DiffusionState, slice], Result],
        previous: PreviousFrame | None,
        tolerance: float = 0,
        lead_in: int = 0,
    ) -> list[Result]:
        """Run `choose` on each strip, on all cores. Its `DiffusionState` begin up to `lead_in` rows above it.

        The strips depend on the image's size alone.
        """
        height, width = pixels.shape[:2]
        strips = 1
        # Each strip starts cold, so it takes more to go past two.
        while height // (2 * strips) >= max(
            tuning.STRIP_LEAST_ROWS, tuning.STRIP_LEAST_PIXELS * min(strips, 2) / width
        ):
            strips *= 2

        def run(span: slice) -> Result:
            seen = slice(max(span.start - lead_in, 0), span.stop)
            rows = DiffusionState(self, packed(pixels[seen]), shares, tolerance)
            if previous:
                rows.hold(previous.held[seen], None if previous.shown is None else packed(previous.shown[seen]))
            return choose(rows, span)

        return in_parallel(run, spans(height, -(-height // strips)))
