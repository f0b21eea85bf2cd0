"""Learns palettes for a still by how visible their errors are. Rate control says how large, and within which bounds."""

from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, unpacked
from vqimage.color.space import space_named
from vqimage.core.arrays import Floats, sums_by
from vqimage.core.distinct import numbered
from vqimage.metrics.visibility import Tiles
from vqimage.palette.histogram import Histogram, shadow_weights
from vqimage.palette.palette import Palette
from vqimage.palette.repair_kernel import repair
from vqimage.pipeline.learn import learn_entries
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.remapper import Remapper, nearest_entries

# A colour whose worst tile is past this share of the bound weighs more the next time, up to so many times.
BOOST_FROM, MOST_BOOST = 0.3, 12
LEAST_WEIGHT, COMMON_SHARE = 1e-3, 0.05
# The share of the tiles whose errors are below a high one.
HIGH_RANK = 0.98
# The repairs make up for a coarser start, so the learner gets fewer points than for a photo.
POINTS_DIVISOR = 3


class Fit(NamedTuple):
    palette: Palette
    shown: Floats
    """For each of the tiles' colours, the point of its entry."""
    errors: Floats
    """For each tile."""
    mean_error: float

    @property
    def high_error(self) -> float:
        rank = int(len(self.errors) * HIGH_RANK)
        return float(np.partition(self.errors, rank)[rank])


class Fitter:
    """Each palette that it learns makes up for the worst errors of the one before."""

    def __init__(self, tiles: Tiles, histogram: Histogram, options: PaletteOptions) -> None:
        self.tiles, self.histogram = tiles, histogram
        self.options = options._replace(effort=options.effort._replace(points=options.effort.points // POINTS_DIVISOR))
        self.visible = tiles.colors >= LEAST_VISIBLE
        # The repairs see to shadows too, so they need less of a lead than in a photo.
        self.weights = tiles.color_weights() * np.sqrt(shadow_weights(tiles.colors)) + LEAST_WEIGHT
        codes, _ = numbered(np.append(tiles.colors, histogram.colors[histogram.flat]))
        self.flatness = sums_by(codes[len(tiles.colors) :], histogram.flatness[histogram.flat], len(tiles.colors))

    def learn(self, size: int) -> Fit:
        visible = self.visible
        weighted = Histogram(
            self.tiles.colors[visible], self.weights[visible], self.flatness[visible], self.histogram.transparent
        )
        return self._measured(learn_entries(self.options._replace(colors=size), weighted, dithered=False))

    def boost(self, fit: Fit, bound: float) -> None:
        past = fit.errors * (fit.errors > BOOST_FROM * bound) / (BOOST_FROM * bound)
        self.weights = self.weights * self.tiles.worst_by_color(past).clip(1, MOST_BOOST)

    def repaired(self, fit: Fit, bound: float, size: int) -> Fit:
        """With entries added, up to `size`, until no tile's error is past the bound."""
        past = np.flatnonzero(fit.errors > bound)
        worst_first = past[np.argsort(-fit.errors[past], kind="stable")]
        if not (added := repair(self.tiles, fit.shown, worst_first, bound, max(size - len(fit.palette), 0))):
            return fit
        return self._measured(Palette(np.concatenate([fit.palette.colors, unpacked(self.tiles.colors[added])])))

    def remapper(self, fit: Fit) -> Remapper:
        """The commonest colours are enough to find the entry that should come first."""
        common, space = (
            self.histogram.counts >= self.histogram.counts.max(initial=0) * COMMON_SHARE,
            self.options.mapping_space,
        )
        colors, counts = self.histogram.colors[common], self.histogram.counts[common]
        entries = nearest_entries(
            space.points(unpacked(colors)), colors >= LEAST_OPAQUE, space.points(fit.palette.colors), fit.palette
        )[0]
        palette = Palette(fit.palette.colors, sums_by(entries, counts, len(fit.palette)) + 1)
        return Remapper(palette.in_file_order(), space, self.histogram)

    def _measured(self, palette: Palette) -> Fit:
        entries = space_named("perceptual").points(palette.colors)
        chosen = nearest_entries(self.tiles.points, self.tiles.colors >= LEAST_OPAQUE, entries, palette)[0]
        errors = self.tiles.errors(entries[chosen])
        return Fit(palette, entries[chosen], errors, self.tiles.mean(errors))
