"""Makes one file from a picture: learn, remap, write. Rate control says with how many entries, and at which λ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Array
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture
from vqimage.metrics.tiles import TileMap
from vqimage.metrics.visibility import Tiles
from vqimage.palette.histogram import Histogram, index_exactly
from vqimage.pipeline.exact import TooManyColorsError
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.lossless import with_own_numbers
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.pipeline.remapping import Scene, remap_still
from vqimage.pipeline.sprites import with_hidden_color
from vqimage.remap.remapper import Remapper

if TYPE_CHECKING:
    from vqimage.pipeline.sampling import Sample

# Every colour of a graphic is counted anyway, so its samples only have to find the flat areas.
GRAPHIC_SOFT_SHARE, GRAPHIC_SAMPLES_DIVISOR = 0.15, 8


class Encoded(NamedTuple):
    data: bytes
    colors: int
    """The size of its largest palette."""


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """The picture must have only such alpha as the format holds."""

    picture: Picture
    options: PaletteOptions
    format: Format

    def with_colors(self, colors: int) -> Encoder:
        return replace(self, options=self.options._replace(colors=colors))

    def lossless(self) -> Encoded | None:
        """The picture unchanged, if its colours fit."""
        if self.options.restricts_colors:
            return None
        if own := with_own_numbers(self.picture, self.options, self.format):
            return Encoded(*own)
        if self.picture.count == 1 and not len(self.options.keep):
            image = index_exactly(self.picture.pixels, self.options.most_colors)
            if image is None:
                return None
            subframe = self.format.code(image.on(image.palette.in_file_order()), None)
            return self._write([subframe._replace(any_color_type=self.options.colors is None)])
        from vqimage.pipeline import animated

        try:
            return self._write(animated.exact_subframes(self.picture, self.options, self.format))
        except TooManyColorsError:
            return None

    @cached_property
    def scenes(self) -> list[Scene]:
        if self.picture.count > 1:
            from vqimage.pipeline import animated

            return animated.learn_scenes(self.picture, self.options, self.format)
        return [Scene(1, learn_remapper(self.options, self.histogram))]

    @cached_property
    def tile_map(self) -> TileMap:
        """Of a still."""
        return TileMap.of(self.picture.pixels)

    @cached_property
    def histogram(self) -> Histogram:
        """Of a still."""
        is_graphic = self.tile_map.soft.mean() < GRAPHIC_SOFT_SHARE
        samples = self.options.effort.samples // (GRAPHIC_SAMPLES_DIVISOR if is_graphic else 1)
        return Histogram.of(self.picture.pixels, samples, masked=self.options.dither.trades_bits).without_mosaic()

    @cached_property
    def tiles(self) -> Tiles:
        """Of a still."""
        histogram = self.histogram
        flat_colors, flat_areas = histogram.colors[histogram.flat], histogram.flatness[histogram.flat]
        return Tiles.of(self.picture.pixels, self.tile_map.busy, self.options.effort.tiles, flat_colors, flat_areas)

    @cached_property
    def sample(self) -> Sample | None:
        from vqimage.pipeline import animated
        from vqimage.pipeline.sampling import bands_of

        return bands_of(self.picture) if self.picture.count == 1 else animated.sample_frames(self.picture, self.format)

    def lossy(self, lambdas: Iterable[float]) -> Encoded:
        """With a λ for each scene. At 0, indices are chosen for looks alone."""
        if self.picture.count > 1:
            from vqimage.pipeline import animated

            return self._write(animated.lossy_subframes(self.picture, self.options, self.format, self.scenes, lambdas))
        return self.still(self.scenes[0].remapper, next(iter(lambdas)))

    def still(self, remapper: Remapper, lambda_: float, free: Array | None = None) -> Encoded:
        return self._write([remap_still(self.picture.pixels, remapper, lambda_, self.options, self.format, free)])

    def _write(self, subframes: Iterable[Subframe]) -> Encoded:
        sizes = set()

        def noted() -> Iterator[Subframe]:
            for subframe in subframes:
                sizes.add(len(subframe.image.palette))
                image = with_hidden_color(subframe.image, self.picture.hidden_color)
                yield subframe._replace(image=self.options.as_written(image), any_order=self.options.palette is None)

        data = self.format.write(noted(), self.picture, self.options.effort.coding)
        return Encoded(data, max(sizes))
