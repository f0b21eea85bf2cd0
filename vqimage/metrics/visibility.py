"""How visible a palette's errors are, tile by tile. It is quick enough to steer the learning of a palette.

A tile's error is a weighted sum of squared errors. Those in lightness count for more where neighbours share them, and
for less in texture; those in colour count where the whole tile shares them. The weights were fitted to Butteraugli's
peak, which is about the worst tile's error to the power 0.375, give or take a fifth.
"""

from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.color.space import space_named
from vqimage.core.arrays import Array, Bytes, Floats, Integers
from vqimage.core.distinct import numbered
from vqimage.metrics import visibility_kernel
from vqimage.metrics.tiles import SIDE
from vqimage.metrics.tiles_kernel import gather

# An error in a flat area counts once for every so many of its pixels, up to a limit.
FLAT_PIXELS, MOST_FLAT_WEIGHT = 32, 8


class Tiles(NamedTuple):
    """A picture's busy tiles, or an even sample of them, followed by one tile for each flat colour."""

    numbers: Integers
    """The places of the busy ones in the picture, row by row."""
    colors: Integers
    """Their distinct colours, packed."""
    points: Floats
    codes: Integers
    """For each pixel of each tile, its place in `colors`."""
    masks: Floats

    @classmethod
    def of(cls, pixels: Bytes, busy: Array, most: int, flat_colors: Integers, flat_areas: Floats) -> "Tiles":
        numbers = np.flatnonzero(busy)
        if len(numbers) > most:
            numbers = numbers[np.arange(most) * len(numbers) // most]
        tiles = np.concatenate([gather(packed(pixels), numbers), flat_colors.repeat(SIDE**2).reshape(-1, SIDE**2)])
        codes, (firsts, _) = numbered(tiles.reshape(-1))
        colors, codes = tiles.reshape(-1)[firsts], codes.reshape(tiles.shape)
        points = space_named("perceptual").points(unpacked(colors)).astype(np.float32)
        masks = visibility_kernel.masks_of(codes, over_grounds(points))
        masks[len(numbers) :] *= np.minimum(flat_areas / FLAT_PIXELS, MOST_FLAT_WEIGHT)[:, None]
        return cls(numbers, colors, points, codes, masks)

    def weighted(self, tiles: Array, weight: float, flat_weight: float) -> "Tiles":
        """With the errors in some of the picture's tiles counted so many times, and those of flat areas too."""
        masks = self.masks.copy()
        masks[: len(self.numbers)][tiles.flat[self.numbers]] *= weight
        masks[len(self.numbers) :] *= flat_weight
        return self._replace(masks=masks)

    def errors(self, shown: Floats) -> Floats:
        """Of each tile, if each colour is shown as that point."""
        return visibility_kernel.tile_errors(self.codes, over_grounds(shown - self.points), self.masks)

    def mean(self, errors: Floats) -> float:
        """Over the busy tiles alone, so that flat padding buys no error."""
        return float(errors[: len(self.numbers)].cumsum()[-1] / len(self.numbers))  # In one order on every CPU.

    def past(self, errors: Floats, bound: float, shape: tuple[int, ...]) -> Array:
        """Which of the picture's tiles have an error past the bound."""
        found = np.zeros(shape, bool)
        found.flat[self.numbers] = errors[: len(self.numbers)] > bound
        return found

    def color_weights(self) -> Floats:
        """How much an error in each colour shows, in all."""
        return visibility_kernel.sums_by_code(self.codes, np.maximum(*self.masks.T[:2], dtype=float), len(self.colors))

    def worst_by_color(self, errors: Floats) -> Floats:
        return visibility_kernel.largest_by_code(self.codes, errors, len(self.colors))


def over_grounds(points: Floats) -> Floats:
    """With the lightness over white and over black in place of lightness and transparency."""
    rows = points.astype(np.float32)
    rows[:, 1], rows[:, 3] = rows[:, 1] + rows[:, 3], rows[:, 1] - rows[:, 3]
    return rows
