"""The settings that the calls share, checked once and before any work is done."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, packed, union, unpacked
from vqimage.color.space import Space, space_named
from vqimage.core import tuning
from vqimage.core.arrays import Bytes, require_whole
from vqimage.learners.base import Learner
from vqimage.learners.kmeans import KMeans
from vqimage.learners.methods import learner_for
from vqimage.palette.histogram import Histogram
from vqimage.palette.learning import PaletteLearner
from vqimage.palette.palette import MOST_COLORS, Color, Palette, color_of
from vqimage.remap.dither import Dither
from vqimage.remap.remapper import Remapper

Colors: TypeAlias = "str | Iterable[object]"
PaletteLike: TypeAlias = "Palette | os.PathLike[str] | Colors"

FORMATS = ("png", "gif")
SPACES = ("perceptual", "srgb")
UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}


class PaletteOptions(NamedTuple):
    """Which palette an image gets, and how it is mapped to it."""

    colors: int | None
    learner: Learner
    palette: Palette | None
    keep: Bytes
    dither: Dither
    space: str
    effort: tuning.Effort

    @classmethod
    def of(
        cls,
        colors: int | None = None,
        method: str | Learner = "kmeans",
        palette: PaletteLike | None = None,
        keep: Colors = (),
        dither: str | Dither = "auto",
        space: str = "perceptual",
        effort: int = 3,
    ) -> PaletteOptions:
        effort = tuning.effort_preset(effort)
        kept = unpacked(union(packed(_colors(keep, "keep"))))
        if colors is not None:
            require_whole(colors, "colors", 1, MOST_COLORS)
        if len(kept) > (colors or MOST_COLORS):
            raise ValueError(f"keep has {len(kept)} colours, which is more than colors ({colors or MOST_COLORS})")
        if len(kept) and palette is not None:
            raise ValueError("keep and palette cannot both be given: a given palette is kept whole")
        if space not in SPACES:
            raise ValueError(f"space must be {' or '.join(SPACES)}, not {space!r}")
        learner = KMeans(effort.rounds) if method == "kmeans" else learner_for(method)
        given = None if palette is None else _palette(palette)
        if given and len(given) > (colors or MOST_COLORS):
            raise ValueError(f"palette has {len(given)} entries, which is more than colors ({colors})")
        return cls(colors, learner, given, kept[packed(kept) >= LEAST_VISIBLE], Dither.of(dither), space, effort)

    @property
    def most_colors(self) -> int:
        return self.colors or MOST_COLORS

    @property
    def names_colors(self) -> bool:
        """Whether the user gave colours, which are sRGB, so that the image must be too."""
        return self.palette is not None or len(self.keep) > 0

    @property
    def mapping_space(self) -> Space:
        return space_named("linear" if self.dither.linear else self.space)

    def with_colors(self, colors: int) -> PaletteOptions:
        return self._replace(colors=colors)

    def learn(self, histogram: Histogram, size: int, *, dithered: bool) -> Palette:
        """`size` visible colours, largest share first."""
        spread = tuning.PALETTE_SPREAD if dithered and self.space == "perceptual" else 0
        return PaletteLearner(self.learner, self.space, self.effort.points, spread).learn(histogram, size, self.keep)

    def remapper(self, histogram: Histogram, *, animated: bool = False) -> Remapper:
        """An animation's palette gets a transparent entry if there is room, for the pixels that stay as they are."""
        space = self.mapping_space
        if self.palette is None:
            return Remapper(self._learned(histogram, animated), space, histogram)
        palette = self.palette
        if len(histogram.colors) and not palette.colors[:, 3].any():
            raise ValueError("palette has no visible colour")
        translucent = histogram.colors.min(initial=LEAST_OPAQUE) < LEAST_OPAQUE
        if histogram.transparent or (animated and (translucent or len(palette) < MOST_COLORS)):
            palette = palette.with_transparent(first=False)
        return Remapper(palette, space, histogram, given=True)

    def _learned(self, histogram: Histogram, animated: bool) -> Palette:
        if not len(histogram.colors) + len(self.keep):
            return Palette([(0, 0, 0, 0)])
        size = min(self.most_colors - histogram.transparent, MOST_COLORS - animated)
        if size < max(len(self.keep), 1):
            raise ValueError(
                f"colors must be at least {max(len(self.keep), 1) + 1}, since transparency takes one entry"
            )
        palette = self.learn(histogram, size, dithered=self.dither.kind != "none").in_file_order()
        return palette.with_transparent(first=True) if histogram.transparent or animated else palette


class OutputOptions(NamedTuple):
    """Which file is to be made."""

    format: str | None
    quality: float | None
    max_size: int | None
    matte: Color | None
    keep_metadata: bool

    @classmethod
    def of(
        cls,
        format: str | None = None,
        quality: float | None = None,
        max_size: int | str | None = None,
        matte: object = None,
        keep_metadata: bool = False,
    ) -> OutputOptions:
        if format not in (None, *FORMATS):
            raise ValueError(f"format must be {' or '.join(FORMATS)}, not {format!r}")
        if quality is not None and not (isinstance(quality, Real) and 0 <= float(quality) <= 100):
            raise ValueError(f"quality must be a number from 0 to 100, not {quality!r}")
        size = None if max_size is None else _bytes(max_size)
        return cls(format, quality, size, None if matte is None else color_of(matte), keep_metadata)

    def format_for(self, source_format: str | None) -> str:
        return self.format or ("gif" if source_format == "gif" else "png")


def _bytes(size: int | str) -> int:
    number = re.fullmatch(r"(\d+\.?\d*|\.\d+) *((?:[kmg]i?)?)b?", str(size).strip().lower())
    if not number or (count := round(float(number[1]) * UNITS[number[2]])) < 1:
        raise ValueError(f"max_size must be a size such as 50000, 100kB or 1.5MB, not {size!r}")
    return count


def _colors(colors: Colors, name: str) -> Bytes:
    try:
        items = colors.replace(",", " ").split() if isinstance(colors, str) else colors
        return np.array([color_of(item) for item in items], np.uint8).reshape(-1, 4)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _palette(palette: PaletteLike) -> Palette:
    if isinstance(palette, Palette):
        return palette
    if isinstance(palette, os.PathLike) or (isinstance(palette, str) and Path(palette).suffix):
        from vqimage.files.palette_files import load_palette

        return load_palette(palette)
    if hasattr(palette, "getpalette"):
        raise TypeError("palette must be colours, not a Pillow image: try palette=build_palette(image)")
    return Palette(_colors(palette, "palette"))
