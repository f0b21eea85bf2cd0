"""The options that say which palette an image gets, checked once and before any work is done."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from vqimage.color.pixels import LEAST_VISIBLE, packed, union, unpacked
from vqimage.color.space import Space, space_named
from vqimage.core.arrays import Bytes, require_whole
from vqimage.learners.base import Learner
from vqimage.learners.kmeans import KMeans
from vqimage.learners.methods import learner_for
from vqimage.palette.allowed import BITS, Allowed, BitDepth, Master, allows
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.inks import Inks
from vqimage.palette.palette import MOST_COLORS, Palette, color_of
from vqimage.pipeline.effort import Effort, effort_preset
from vqimage.remap.dither import Dither

if TYPE_CHECKING:
    from PIL.Image import Image

Colors: TypeAlias = "str | Iterable[object]"
PaletteLike: TypeAlias = "Palette | Image | os.PathLike[str] | Colors"

SPACES = ("perceptual", "srgb", "distinct")


class PaletteOptions(NamedTuple):
    """Which palette an image gets, and how it is mapped to it."""

    colors: int | None
    learner: Learner
    palette: Palette | None
    """A palette to use whole, so that nothing is learned."""
    keep: Bytes
    dither: Dither
    space: str
    effort: Effort
    allowed: Allowed | None = None
    """The set that learned entries must come from."""
    inks: Inks | None = None

    @classmethod
    def of(
        cls,
        colors: int | None = None,
        method: str | Learner = "kmeans",
        palette: PaletteLike | None = None,
        keep: Colors = (),
        dither: str | bool | Dither = "auto",
        space: str = "perceptual",
        effort: int = 3,
        bits: int | str | None = None,
        write_as: PaletteLike | None = None,
        *,
        as_master: bool = False,
    ) -> PaletteOptions:
        """A `palette` is a master to choose from if it has more entries than `colors`, or `as_master`."""
        preset = effort_preset(effort)
        kept = unpacked(union(packed(_colors(keep, "keep"))))
        if colors is not None:
            require_whole(colors, "colors", 1, MOST_COLORS)
        if len(kept) > (colors or MOST_COLORS):
            raise ValueError(f"keep has {len(kept)} colours, which is more than colors ({colors or MOST_COLORS})")
        kept = kept[packed(kept) >= LEAST_VISIBLE]
        if space not in SPACES:
            raise ValueError(f"space must be one of {', '.join(SPACES)}, not {space!r}")
        learner = KMeans(rounds=preset.rounds) if method == "kmeans" else learner_for(method)
        dither = Dither.of(("auto" if dither else "none") if isinstance(dither, bool) else dither)

        given = None if palette is None else _palette(palette, "palette")
        if write_as is not None and not given:
            raise ValueError("write_as needs palette, which gives the colours that the device shows")
        inks = Inks.of(given, _palette(write_as, "write_as")) if given and write_as is not None else None
        allowed = _allowed(given, bits, colors, as_master)
        whole = None if allowed else given
        if len(kept) and whole:
            raise ValueError("keep and palette cannot both be given: a given palette is kept whole")
        if not allows(allowed, kept):
            raise ValueError(f"keep has a colour that {'palette lacks' if given else f'bits {bits} cannot show'}")
        return cls(colors, learner, whole, kept, dither, space, preset, allowed, inks)

    @property
    def most_colors(self) -> int:
        return self.colors or MOST_COLORS

    @property
    def restricts_colors(self) -> bool:
        """Whether only some colours may be used, so that an image's own will not do, however few they are."""
        return self.palette is not None or self.allowed is not None

    @property
    def asks_for_palette(self) -> bool:
        return self.colors is not None or self.restricts_colors

    @property
    def names_colors(self) -> bool:
        """Whether the user gave colours, which are sRGB, so that the image must be too."""
        return self.restricts_colors or len(self.keep) > 0

    @property
    def mapping_space(self) -> Space:
        """The space "distinct" only says which colours to choose."""
        return space_named("linear" if self.dither.linear else self.space.replace("distinct", "perceptual"))

    def as_written(self, image: IndexedImage) -> IndexedImage:
        """With the colours of `write_as`, if that was given."""
        return self.inks.written(image) if self.inks else image

    def as_shown(self, pixels: Bytes) -> Bytes:
        """Undoes `as_written`, for measuring."""
        return self.inks.shown(pixels) if self.inks else pixels


def _allowed(given: Palette | None, bits: int | str | None, colors: int | None, as_master: bool) -> Allowed | None:
    if bits is not None:
        if str(bits) not in map(str, BITS):
            raise ValueError(f"bits must be one of {', '.join(map(str, BITS))}, not {bits!r}")
        if given:
            raise ValueError("bits and palette cannot both be given: each says which colours may be used")
        return BitDepth(int(bits))
    if not given or (len(given) <= (colors or MOST_COLORS) and not as_master):
        return None
    if colors is None:
        raise ValueError(f"palette has {len(given):,} entries, and an image holds {MOST_COLORS}: set colors to choose")
    if not len(visible := given.colors[packed(given.colors) >= LEAST_VISIBLE]):
        raise ValueError("palette has no visible colour")
    return Master(visible)


def _colors(colors: Colors, name: str) -> Bytes:
    try:
        items = colors.replace(",", " ").split() if isinstance(colors, str) else colors
        return np.array([color_of(item) for item in items], np.uint8).reshape(-1, 4)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _palette(palette: PaletteLike, name: str) -> Palette:
    if isinstance(palette, Palette):
        return palette
    if isinstance(palette, os.PathLike) or (isinstance(palette, str) and Path(palette).suffix):
        from vqimage.files.palette_files import load_palette

        return load_palette(palette)
    return Palette(_colors(palette, name)) if isinstance(palette, Iterable) else _palette_of_image(palette, name)


def _palette_of_image(image: Image, name: str) -> Palette:
    if not hasattr(image, "getpalette"):
        raise TypeError(f"{name} must be colours or a file's path, not {type(image).__name__}")
    if image.mode != "P":
        raise TypeError(f'{name} must be colours or a Pillow image of mode "P": try {name}=build_palette(image)')
    image = image.copy()
    image.apply_transparency()
    return Palette(np.reshape(image.getpalette("RGBA") or [], (-1, 4)))
