"""The options that say which file is to be made, checked once and before any work is done."""

from __future__ import annotations

import re
from numbers import Real
from typing import NamedTuple

from vqimage.core.arrays import require_whole
from vqimage.formats.base import Format
from vqimage.formats.table import FORMATS, format_for
from vqimage.palette.palette import Color, color_of

UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}


class OutputOptions(NamedTuple):
    """Which file is to be made."""

    format: str | None
    quality: float | None
    max_size: int | None
    matte: Color | None
    keep_metadata: bool
    lossless: bool = False
    strip: bool = False
    """Whether text and applications' chunks go even in place."""
    max_pixels: int | None = None

    @classmethod
    def of(
        cls,
        format: str | None = None,
        quality: float | None = None,
        max_size: int | str | None = None,
        matte: object = None,
        keep_metadata: bool = False,
        lossless: bool = False,
        strip: bool = False,
        max_pixels: int | None = None,
    ) -> OutputOptions:
        if format not in (None, *FORMATS):
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        if quality is not None and not (isinstance(quality, Real) and 0 <= float(quality) <= 100):
            raise ValueError(f"quality must be a number from 0 to 100, not {quality!r}")
        if strip and keep_metadata:
            raise ValueError("`strip` and `keep_metadata` cannot both be given")
        if max_pixels is not None:
            require_whole(max_pixels, "max_pixels", 1)
        size = None if max_size is None else _bytes(max_size)
        color = None if matte is None else color_of(matte)
        return cls(format, quality, size, color, keep_metadata, lossless, strip, max_pixels)

    @property
    def has_target(self) -> bool:
        return self.quality is not None or self.max_size is not None

    def format_for(self, source_format: str | None) -> Format:
        return format_for(source_format, self.format)


def _bytes(size: int | str) -> int:
    number = re.fullmatch(r"(\d+\.?\d*|\.\d+) *((?:[kmg]i?)?)b?", str(size).strip().lower())
    if not number or (count := round(float(number[1]) * UNITS[number[2]])) < 1:
        raise ValueError(f"max_size must be a size such as 50000, 100kB or 1.5MB, not {size!r}")
    return count
