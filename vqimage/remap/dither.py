"""Remapper for looks alone: the kinds of dithering, and how they are named."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vqimage.core import tuning
from vqimage.core.arrays import Bytes, Floats
from vqimage.palette.indexed import IndexedImage
from vqimage.remap import dither_kernel, patterns
from vqimage.remap.diffusion_kernel import DiffusionState
from vqimage.remap.remapper import PreviousFrame, Remapper

# The share of a pixel's error that each neighbour gets. The pixel is in the middle of the top row.
DIFFUSIONS = {
    "floyd-steinberg": np.array([[0, 0, 0, 7, 0], [0, 3, 5, 1, 0], [0, 0, 0, 0, 0]]) / 16,
    "atkinson": np.array([[0, 0, 0, 1, 1], [0, 1, 1, 1, 0], [0, 0, 1, 0, 0]]) / 8,
}
PATTERNS: dict[str, Callable[[], Floats]] = {"bayer": patterns.bayer, "blue-noise": patterns.blue_noise}
KINDS = ("auto", "none", *DIFFUSIONS, *PATTERNS)


@dataclass(frozen=True)
class Dither:
    """`strength` runs from 0 to 1. With `linear`, dots mix to the right amount of light, as seen from afar."""

    kind: str = "auto"
    strength: float = 1.0
    linear: bool = False

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"dither must be one of {', '.join(KINDS)}, not {self.kind!r}")
        if not 0 <= self.strength <= 1:
            raise ValueError(f"dither strength must be from 0 to 1, not {self.strength!r}")

    @classmethod
    def of(cls, dither: str | Dither) -> Dither:
        """From text such as "atkinson", "bayer:0.5" or "floyd-steinberg:0.8:linear"."""
        if isinstance(dither, Dither):
            return dither
        kind, *options = str(dither).split(":")
        numbers = [option for option in options if option != "linear"]
        try:
            (strength,) = map(float, numbers or ["1"])
        except ValueError:
            raise ValueError(f"dither must look like KIND[:STRENGTH][:linear], not {dither!r}") from None
        return cls(kind, strength, "linear" in options)

    def apply(self, pixels: Bytes, remapper: Remapper, previous: PreviousFrame | None = None) -> IndexedImage:
        indices = np.empty(pixels.shape[:2], np.uint8)
        pattern = PATTERNS[self.kind]() if self.kind in PATTERNS else None
        top, left = previous.corner if previous else (0, 0)

        def choose(rows: DiffusionState, span: slice) -> None:
            if pattern is None:
                dither_kernel.diffuse(rows, indices[span])
            else:
                shifted = np.roll(pattern, (-top - span.start, -left), (0, 1))
                reach = tuning.COARSE_PATTERN_REACH if remapper.is_coarse else tuning.PATTERN_REACH
                dither_kernel.threshold(rows, indices[span], shifted, self.strength, reach)

        if self.kind != "none" and self.strength:
            remapper = remapper.for_dots
        shares = self._shares(remapper) * self.strength
        remapper.in_strips(pixels, shares, choose, previous, lead_in=tuning.LEAD_IN_ROWS if shares.any() else 0)
        return IndexedImage(indices, remapper.palette)

    def _shares(self, remapper: Remapper) -> Floats:
        """The automatic kind lets some error go, which is calmer, unless the palette is too coarse to afford that."""
        if self.kind == "auto" and not remapper.is_coarse:
            return shares_of(tuning.AUTO_DIFFUSION)
        kernel: Floats = DIFFUSIONS.get("floyd-steinberg" if self.kind == "auto" else self.kind, np.zeros((3, 5)))
        return kernel[..., None].repeat(4, axis=2)


def shares_of(diffusion: tuning.Diffusion) -> Floats:
    """The shares for all four channels. Transparency diffuses as lightness does."""
    shares = np.zeros((3, 5, 4))
    for channel, (ahead, *below) in enumerate([diffusion.color, diffusion.light] * 2):
        shares[0, 3, channel], shares[1, 1:4, channel], shares[2, 2, channel] = ahead, below[:3], below[3]
    return shares
