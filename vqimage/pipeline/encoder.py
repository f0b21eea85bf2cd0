"""Makes one file from a picture: learn, remap, write. Rate control says with how many entries, and at which λ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from vqimage.animation.frames import Subframe
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture
from vqimage.palette.histogram import Histogram, index_exactly
from vqimage.palette.palette import MOST_COLORS
from vqimage.pipeline import animated
from vqimage.pipeline.exact import TooManyColorsError, whole_palette
from vqimage.pipeline.frame_sampling import sample_of
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.lossless import with_own_numbers
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.pipeline.remapping import Scene, remap
from vqimage.pipeline.sprites import with_hidden_color


class Encoded(NamedTuple):
    data: bytes
    colors: int
    """The size of its largest palette."""


@dataclass(frozen=True)
class Encoder:
    """The picture must have only such alpha as the format holds."""

    picture: Picture
    options: PaletteOptions
    format: Format
    is_sample: bool = False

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
            return self._write([self.format.code(image.on(image.palette.in_file_order()), None)]) if image else None
        try:
            return self._write(animated.exact_subframes(self.picture, self.options, self.format))
        except TooManyColorsError:
            return None

    @cached_property
    def scenes(self) -> list[Scene]:
        if self.picture.count > 1:
            return animated.learn_scenes(self.picture, self.options, self.format)
        return [Scene(1, learn_remapper(self.options, Histogram.of(self.picture.pixels, self.options.effort.samples)))]

    @cached_property
    def sample(self) -> Encoder | None:
        """For a small part that stands for the picture, if trials on that save time."""
        picture = None if self.is_sample else sample_of(self.picture, self.format)
        return replace(self, picture=picture, is_sample=True) if picture else None

    def lossy(self, lambdas: Iterable[float]) -> Encoded:
        """With a λ for each scene. At 0, indices are chosen for looks alone."""
        if self.picture.count > 1:
            return self._write(animated.lossy_subframes(self.picture, self.options, self.format, self.scenes, lambdas))
        remapper, lambda_ = self.scenes[0].remapper, next(iter(lambdas))
        return self._write([remap(self.picture.pixels, remapper, lambda_, self.options, self.format)])

    def colors_at_hand(self) -> int:
        """The most colours that it makes sense to ask for."""
        palette = whole_palette(self.picture, self.options)
        return min(self.options.most_colors, len(palette) if palette else MOST_COLORS)

    def _write(self, subframes: Iterable[Subframe]) -> Encoded:
        sizes = set()

        def noted() -> Iterator[Subframe]:
            for subframe in subframes:
                sizes.add(len(subframe.image.palette))
                image = with_hidden_color(subframe.image, self.picture.hidden_color)
                yield subframe._replace(image=self.options.as_written(image))

        data = self.format.write(noted(), self.picture, self.options.effort.coding)
        return Encoded(data, max(sizes))
