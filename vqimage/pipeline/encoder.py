"""Makes one file from a picture, with a given number of colours and price of bits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from vqimage.animation.differences import Canvas, Painter, see_through
from vqimage.animation.frames import Patch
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
from vqimage.pipeline.palette_options import Look
from vqimage.remap.remapper import FREE, Backdrop, Mapping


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
    look: Look
    format: str

    def with_colors(self, colors: int) -> Encoder:
        return replace(self, look=self.look.with_colors(colors))

    def lossless(self) -> Encoded | None:
        """The picture unchanged, if its colours fit."""
        if self.look.palette is not None:
            return None
        if self.picture.count == 1 and not len(self.look.keep):
            image = index_exactly(self.picture.pixels, self.look.most_colors)
            return self._write([self._spelled(image.on(image.palette.in_file_order()))]) if image else None
        if palette := self._whole_palette:
            return self._write(self._patches(repeat((palette, partial(self._paint_exactly, palette)))))
        if self.picture.count == 1 or not self._may_change_palette:
            return None
        try:
            return self._write(self._patches(repeat((None, self._paint_on_own_palette))))
        except _TooManyColorsError:
            return None

    def lossy(self, price: float | None = None) -> Encoded:
        """At a `price` of 0, for looks alone. At None, at the price that suits each palette."""
        if self.picture.count == 1:
            return self._write([self._paint(self._still_mapping, price, self.picture.pixels, None, None)])
        frames = (frame.pixels for frame in self.picture.frames())
        found = scenes(frames, self.look.budget.samples // tuning.FRAME_SAMPLES_DIVISOR, cuts=self._may_change_palette)

        def painters() -> Iterator[tuple[Palette, Painter]]:
            for length, histogram in found:
                mapping = self.look.mapping(histogram, animated=True)
                yield from repeat((mapping.palette, partial(self._paint, mapping, price)), length)

        return self._write(self._patches(painters()))

    def fits(self) -> bool:
        """Whether one palette holds all the picture's colours."""
        return self._whole_palette is not None

    def colors_at_hand(self) -> int:
        """The most colours that it makes sense to ask for."""
        return min(self.look.most_colors, len(self._whole_palette) if self._whole_palette else MOST_COLORS)

    @property
    def trades_bits(self) -> bool:
        """Any dither but the automatic one asks for a look that size-aware mapping would spoil."""
        return self.look.dither.kind == "auto"

    @property
    def _may_change_palette(self) -> bool:
        return self.format == "gif" and self.look.palette is None and self.look.colors is None

    @cached_property
    def _still_mapping(self) -> Mapping:
        return self.look.mapping(Histogram.of(self.picture.pixels, self.look.budget.samples))

    def _paint(
        self, mapping: Mapping, price: float | None, pixels: Bytes, needed: Array | None, backdrop: Backdrop | None
    ) -> Patch:
        if backdrop and needed is not None and self.format == "png":
            backdrop = backdrop._replace(held=see_through(backdrop.held, needed, mapping.palette), shown=None)
        if price is None:
            price = self._usual_price(mapping)
        if price == 0 or not self.trades_bits:
            return self._spelled(self.look.dither.apply(pixels, mapping, backdrop), backdrop)
        trade = Trade(price, self.look.budget.search, self.look.dither.strength)
        return (trade.for_lzw if self.format == "gif" else trade.for_deflate)(pixels, mapping.for_size, backdrop)

    def _usual_price(self, mapping: Mapping) -> float:
        if self.format == "png":
            return mapping.usual_price * self.look.budget.search.price_factor
        if self.picture.count > 1 and mapping.usual_price:
            return max(mapping.usual_price, tuning.ANIMATED_GIF_PRICE)
        return mapping.usual_price

    def _paint_exactly(self, palette: Palette, pixels: Bytes, needed: Array, backdrop: Backdrop) -> Patch:
        if (image := index_exactly(pixels, MOST_COLORS)) is None:
            raise _TooManyColorsError
        indices = np.where(backdrop.held == FREE, image.on(palette).indices, backdrop.held)
        if self.format == "png":
            indices = see_through(indices, needed, palette)
        return self._spelled(IndexedImage(indices.astype(np.uint8), palette), backdrop)

    def _paint_on_own_palette(self, pixels: Bytes, needed: Array, backdrop: Backdrop) -> Patch:
        image = index_exactly(unpacked(packed(pixels) * needed), MOST_COLORS) or index_exactly(pixels, MOST_COLORS)
        if image is None:
            raise _TooManyColorsError
        palette = image.palette.in_file_order()
        return self._spelled(image.on(palette.with_transparent(first=True) if len(palette) < MOST_COLORS else palette))

    def _spelled(self, image: IndexedImage, backdrop: Backdrop | None = None) -> Patch:
        """A patch of indices that are settled. A GIF's codes come from the same search as ever, with no choice left."""
        if self.format == "png":
            return Patch(image)
        mapping = Mapping(image.palette, space_named("srgb"), Histogram.empty())
        held = Backdrop(image.indices, backdrop and backdrop.shown)
        return Trade(1, self.look.budget.search, 0).for_lzw(image.to_array(), mapping, held)

    @cached_property
    def _whole_palette(self) -> Palette | None:
        """Every colour of every frame, if they fit."""
        colors = packed(self.look.keep)
        for frame in self.picture.frames():
            if (image := index_exactly(frame.pixels, self.look.most_colors)) is None:
                return None
            used = packed(image.palette.colors)
            colors = union(colors, used * (used >= LEAST_VISIBLE))
            if len(colors) > self.look.most_colors:
                return None
        palette = Palette(unpacked(colors))
        if self.picture.count == 1 or (len(palette) == MOST_COLORS and colors[0] >= LEAST_OPAQUE):
            return palette
        return palette.with_transparent(first=True) if len(palette) < MOST_COLORS or colors[0] == 0 else None

    def _patches(self, painters: Iterable[tuple[Palette | None, Painter]]) -> Iterator[Patch]:
        canvas = None
        for (frame, following), (palette, paint) in zip(
            pairwise(chain(self.picture.frames(), [None])), painters, strict=False
        ):
            assert frame
            canvas = canvas or Canvas(frame.pixels)
            # Soft alpha that is drawn over a frame would add up, and Pillow even blends the indices.
            replaces = self.format == "png" and palette is not None and palette.has_soft_alpha
            patch = canvas.draw(
                frame.pixels, following.pixels if following else None, palette, paint, replaces=replaces
            )
            yield patch._replace(milliseconds=frame.milliseconds)

    def _write(self, patches: Iterable[Patch]) -> Encoded:
        sizes = set()

        def noted() -> Iterator[Patch]:
            for patch in patches:
                sizes.add(len(patch.image.palette))
                yield patch

        data = (
            write_gif(noted(), self.picture)
            if self.format == "gif"
            else write_png(noted(), self.picture, self.look.budget)
        )
        return Encoded(data, max(sizes))
