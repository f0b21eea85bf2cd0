"""Makes one file from a picture, with a given number of colours and price of bits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from vqimage.animation.differences import Canvas, Painter, see_through
from vqimage.animation.frames import Subframe
from vqimage.animation.scenes import scenes
from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, union, unpacked
from vqimage.color.space import space_named
from vqimage.core import tuning
from vqimage.core.arrays import Array, Bytes
from vqimage.formats.gif.write import write_gif
from vqimage.formats.picture import Picture
from vqimage.formats.png.coding import Trade
from vqimage.formats.png.write import write_png
from vqimage.palette.histogram import Histogram, index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import MOST_COLORS, Palette
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.remapper import FREE, PreviousFrame, Remapper


class Encoded(NamedTuple):
    data: bytes
    colors: int
    """The size of its largest palette."""


class _TooManyColorsError(Exception):
    """A frame cannot be stored as it is."""


@dataclass(frozen=True)
class Encoder:
    """For a GIF, the picture must have no soft alpha."""

    picture: Picture
    options: PaletteOptions
    format: str

    def with_colors(self, colors: int) -> Encoder:
        return replace(self, options=self.options.with_colors(colors))

    def lossless(self) -> Encoded | None:
        """The picture unchanged, if its colours fit."""
        if self.options.palette is not None:
            return None
        if self.picture.count == 1 and not len(self.options.keep):
            image = index_exactly(self.picture.pixels, self.options.most_colors)
            return self._write([self._spelled(image.on(image.palette.in_file_order()))]) if image else None
        if palette := self._whole_palette:
            return self._write(self._patches(repeat((palette, partial(self._paint_exactly, palette)))))
        if self.picture.count == 1 or not self._may_change_palette:
            return None
        try:
            return self._write(self._patches(repeat((None, self._paint_on_own_palette))))
        except _TooManyColorsError:
            return None

    def lossy(self, lambda_: float | None = None) -> Encoded:
        """At a `lambda_` of 0, for looks alone. At None, at the price that suits each palette."""
        if self.picture.count == 1:
            return self._write([self._paint(self._still_mapping, lambda_, self.picture.pixels, None, None)])
        frames = (frame.pixels for frame in self.picture.frames())
        found = scenes(
            frames, self.options.effort.samples // tuning.FRAME_SAMPLES_DIVISOR, cuts=self._may_change_palette
        )

        def painters() -> Iterator[tuple[Palette, Painter]]:
            for length, histogram in found:
                remapper = self.options.remapper(histogram, animated=True)
                yield from repeat((remapper.palette, partial(self._paint, remapper, lambda_)), length)

        return self._write(self._patches(painters()))

    def fits(self) -> bool:
        """Whether one palette holds all the picture's colours."""
        return self._whole_palette is not None

    def colors_at_hand(self) -> int:
        """The most colours that it makes sense to ask for."""
        return min(self.options.most_colors, len(self._whole_palette) if self._whole_palette else MOST_COLORS)

    @property
    def trades_bits(self) -> bool:
        """Any dither but the automatic one asks for a look that size-aware mapping would spoil."""
        return self.options.dither.kind == "auto"

    @property
    def _may_change_palette(self) -> bool:
        return self.format == "gif" and self.options.palette is None and self.options.colors is None

    @cached_property
    def _still_mapping(self) -> Remapper:
        return self.options.remapper(Histogram.of(self.picture.pixels, self.options.effort.samples))

    def _paint(
        self,
        remapper: Remapper,
        lambda_: float | None,
        pixels: Bytes,
        needed: Array | None,
        previous: PreviousFrame | None,
    ) -> Subframe:
        if previous and needed is not None and self.format == "png":
            previous = previous._replace(held=see_through(previous.held, needed, remapper.palette), shown=None)
        if lambda_ is None:
            lambda_ = self._usual_price(remapper)
        if lambda_ == 0 or not self.trades_bits:
            return self._spelled(self.options.dither.apply(pixels, remapper, previous), previous)
        trade = Trade(lambda_, self.options.effort.search, self.options.dither.strength)
        return (trade.for_lzw if self.format == "gif" else trade.for_deflate)(pixels, remapper.for_size, previous)

    def _usual_price(self, remapper: Remapper) -> float:
        if self.format == "png":
            return remapper.usual_price * self.options.effort.search.price_factor
        if self.picture.count > 1 and remapper.usual_price:
            return max(remapper.usual_price, tuning.ANIMATED_GIF_PRICE)
        return remapper.usual_price

    def _paint_exactly(self, palette: Palette, pixels: Bytes, needed: Array, previous: PreviousFrame) -> Subframe:
        if (image := index_exactly(pixels, MOST_COLORS)) is None:
            raise _TooManyColorsError
        indices = np.where(previous.held == FREE, image.on(palette).indices, previous.held)
        if self.format == "png":
            indices = see_through(indices, needed, palette)
        return self._spelled(IndexedImage(indices.astype(np.uint8), palette), previous)

    def _paint_on_own_palette(self, pixels: Bytes, needed: Array, previous: PreviousFrame) -> Subframe:
        image = index_exactly(unpacked(packed(pixels) * needed), MOST_COLORS) or index_exactly(pixels, MOST_COLORS)
        if image is None:
            raise _TooManyColorsError
        palette = image.palette.in_file_order()
        return self._spelled(image.on(palette.with_transparent(first=True) if len(palette) < MOST_COLORS else palette))

    def _spelled(self, image: IndexedImage, previous: PreviousFrame | None = None) -> Subframe:
        """A patch of indices that are settled. A GIF's codes come from the same search as ever, with no choice left."""
        if self.format == "png":
            return Subframe(image)
        remapper = Remapper(image.palette, space_named("srgb"), Histogram.empty())
        held = PreviousFrame(image.indices, previous and previous.shown)
        return Trade(1, self.options.effort.search, 0).for_lzw(image.to_array(), remapper, held)

    @cached_property
    def _whole_palette(self) -> Palette | None:
        """Every colour of every frame, if they fit."""
        colors = packed(self.options.keep)
        for frame in self.picture.frames():
            if (image := index_exactly(frame.pixels, self.options.most_colors)) is None:
                return None
            used = packed(image.palette.colors)
            colors = union(colors, used * (used >= LEAST_VISIBLE))
            if len(colors) > self.options.most_colors:
                return None
        palette = Palette(unpacked(colors))
        if self.picture.count == 1 or (len(palette) == MOST_COLORS and colors[0] >= LEAST_OPAQUE):
            return palette
        return palette.with_transparent(first=True) if len(palette) < MOST_COLORS or colors[0] == 0 else None

    def _patches(self, painters: Iterable[tuple[Palette | None, Painter]]) -> Iterator[Subframe]:
        canvas = None
        for (frame, following), (palette, paint) in zip(
            pairwise(chain(self.picture.frames(), [None])), painters, strict=False
        ):
            assert frame
            canvas = canvas or Canvas(frame.pixels)
            # Soft alpha that is drawn over a frame would add up, and Pillow even blends the indices.
            replaces = self.format == "png" and palette is not None and palette.has_soft_alpha
            subframe = canvas.draw(
                frame.pixels, following.pixels if following else None, palette, paint, replaces=replaces
            )
            yield subframe._replace(milliseconds=frame.milliseconds)

    def _write(self, subframes: Iterable[Subframe]) -> Encoded:
        sizes = set()

        def noted() -> Iterator[Subframe]:
            for subframe in subframes:
                sizes.add(len(subframe.image.palette))
                yield subframe

        data = (
            write_gif(noted(), self.picture)
            if self.format == "gif"
            else write_png(noted(), self.picture, self.options.effort)
        )
        return Encoded(data, max(sizes))
