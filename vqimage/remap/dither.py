"""Remapping for looks alone: the kinds of dithering, and how they are named."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Bytes, Floats
from vqimage.core.threads import in_parallel
from vqimage.palette.indexed import IndexedImage
from vqimage.remap import dither_kernel, patterns
from vqimage.remap.diffusion import Diffusion
from vqimage.remap.remapper import PreviousFrame, Remapper, strips

# How far an ordered dither looks for entries to mix. Far ones show as specks, but a coarse palette has no others.
PATTERN_REACH, COARSE_PATTERN_REACH = 10.0, 100.0
# A strip of diffusion begins this many rows early, so that its first row has errors from above.
LEAD_IN_ROWS = 12
AUTO_DIFFUSION = Diffusion(light=(0.28, 0.16, 0.22, 0.07, 0.03), color=(0.38, 0.17, 0.16, 0.12, 0.0))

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

    @property
    def trades_bits(self) -> bool:
        """Any kind but the automatic one asks for a look that rate-distortion optimisation would spoil."""
        return self.kind == "auto"

    def apply(self, pixels: Bytes, remapper: Remapper, previous: PreviousFrame | None = None) -> IndexedImage:
        indices = np.empty(pixels.shape[:2], np.uint8)
        pattern = PATTERNS[self.kind]() if self.kind in PATTERNS else None
        top, left = previous.corner if previous else (0, 0)

        if self.kind != "none" and self.strength:
            remapper = remapper.for_dots
        by_color = self.kind == "none" and not previous
        shares = self._shares(remapper) * self.strength
        reach = COARSE_PATTERN_REACH if pattern is not None and remapper.is_coarse else PATTERN_REACH

        def remap(strip: slice) -> None:
            with_lead_in = slice(max(strip.start - LEAD_IN_ROWS * bool(shares.any()), 0), strip.stop)
            state = remapper.state(pixels, with_lead_in, shares, previous, by_color=by_color)
            if by_color:
                dither_kernel.nearest(state, indices[strip])
            elif pattern is None:
                dither_kernel.diffuse(state, indices[strip])
            else:
                shifted = np.roll(pattern, (-top - strip.start, -left), (0, 1))
                dither_kernel.threshold(state, indices[strip], shifted, self.strength, reach)

        in_parallel(remap, strips(pixels))
        return IndexedImage(indices, remapper.palette)

    def _shares(self, remapper: Remapper) -> Floats:
        """The automatic kind lets some error go, which is calmer, unless the palette is too coarse to afford that."""
        if self.kind == "auto" and not remapper.is_coarse:
            return AUTO_DIFFUSION.shares
        kernel: Floats = DIFFUSIONS.get("floyd-steinberg" if self.kind == "auto" else self.kind, np.zeros((3, 5)))
        return kernel[..., None].repeat(4, axis=2)
