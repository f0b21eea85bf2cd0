"""The options that say which palette an image gets, checked once and before any work is done."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from vqimage.color.pixels import LEAST_VISIBLE, packed, union, unpacked
from vqimage.color.space import Space, space_named
from vqimage.core.arrays import Bytes, require_whole
from vqimage.learners.base import Learner
from vqimage.learners.kmeans import KMeans
from vqimage.learners.methods import learner_for
from vqimage.palette.palette import MOST_COLORS, Palette, color_of
from vqimage.pipeline.effort import Effort, effort_preset
from vqimage.remap.dither import Dither

Colors: TypeAlias = "str | Iterable[object]"
PaletteLike: TypeAlias = "Palette | os.PathLike[str] | Colors"

SPACES = ("perceptual", "srgb")


class PaletteOptions(NamedTuple):
    """Which palette an image gets, and how it is mapped to it."""

    colors: int | None
    learner: Learner
    palette: Palette | None
    keep: Bytes
    dither: Dither
    space: str
    effort: Effort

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
        preset = effort_preset(effort)
        kept = unpacked(union(packed(_colors(keep, "keep"))))
        if colors is not None:
            require_whole(colors, "colors", 1, MOST_COLORS)
        if len(kept) > (colors or MOST_COLORS):
            raise ValueError(f"keep has {len(kept)} colours, which is more than colors ({colors or MOST_COLORS})")
        if len(kept) and palette is not None:
            raise ValueError("keep and palette cannot both be given: a given palette is kept whole")
        if space not in SPACES:
            raise ValueError(f"space must be {' or '.join(SPACES)}, not {space!r}")
        learner = KMeans(rounds=preset.rounds) if method == "kmeans" else learner_for(method)
        given = None if palette is None else _palette(palette)
        if given and len(given) > (colors or MOST_COLORS):
            raise ValueError(f"palette has {len(given)} entries, which is more than colors ({colors})")
        return cls(colors, learner, given, kept[packed(kept) >= LEAST_VISIBLE], Dither.of(dither), space, preset)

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
