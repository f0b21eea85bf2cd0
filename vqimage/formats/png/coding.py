"""Chooses indices for error and bits together: entropy-constrained quantization with the file's coder in the loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import packed
from vqimage.core import tuning
from vqimage.core.arrays import Bytes, Floats, Integers
from vqimage.formats.png import tokens_kernel
from vqimage.formats.png.beam_kernel import Beam
from vqimage.formats.png.match_finder_kernel import MatchFinder
from vqimage.formats.png.packed_colors import PackedColors
from vqimage.palette.indexed import IndexedImage
from vqimage.remap.diffusion_kernel import DiffusionState
from vqimage.remap.dither import shares_of
from vqimage.remap.masking_kernel import block_moments
from vqimage.remap.remapper import PreviousFrame, Remapper


class Trade(NamedTuple):
    """How error is traded for bits: at which `lambda_`, with how wide a `search`, and how strong a dither."""

    lambda_: float
    search: tuning.Search
    strength: float = 1

    def for_deflate(self, pixels: Bytes, remapper: Remapper, previous: PreviousFrame | None = None) -> Subframe:
        lattice = PackedColors(remapper)

        def spell(rows: DiffusionState, smooth: Floats, indices: Bytes) -> Integers:
            # Rounded, because how NumPy sums depends on the CPU.
            calm = min(round(float(smooth.mean(dtype=float)), 3) / tuning.BUSY_SMOOTHNESS, 1)
            lambda_ = self.lambda_ * max(calm, tuning.LEAST_CALM) ** tuning.CALM_POWER
            window, beam = MatchFinder(rows, lattice, lambda_, self.search), Beam(rows, lattice, lambda_)
            return tokens_kernel.map_strip(rows, window, beam, smooth, indices)

        return self._map(pixels, remapper, previous, tuning.DEFLATE_DIFFUSION, spell)

    def for_lzw(self, pixels: Bytes, remapper: Remapper, previous: PreviousFrame | None = None) -> Subframe:
        from vqimage.formats.gif import lzw_kernel

        others = remapper.other_entries

        def spell(rows: DiffusionState, smooth: Floats, indices: Bytes) -> Integers:
            return lzw_kernel.map_strip(
                rows, smooth, others, self.lambda_, max(remapper.palette.index_bits, 2), indices
            )

        return self._map(pixels, remapper, previous, tuning.LZW_DIFFUSION, spell)

    def _map(
        self,
        pixels: Bytes,
        remapper: Remapper,
        previous: PreviousFrame | None,
        diffusion: tuning.Diffusion,
        spell: Callable[[DiffusionState, Floats, Bytes], Integers],
    ) -> Subframe:
        indices = np.empty(pixels.shape[:2], np.uint8)
        tokens = remapper.in_strips(
            pixels,
            shares_of(diffusion) * self.strength,
            lambda rows, span: spell(rows, smoothness(pixels[span]), indices[span]),
            previous,
            tuning.SEARCH_TOLERANCE * self.lambda_**0.5,
        )
        return Subframe(IndexedImage(indices, remapper.palette), tokens)


def smoothness(pixels: Bytes) -> Floats:
    """For each square of 4x4 pixels: 1 if the 12x12 around it are even, and towards 0 the more they vary."""
    moments = np.pad(block_moments(packed(pixels)), ((0, 0), (1, 1), (1, 1)))
    moments = moments[:, :-2] + moments[:, 1:-1] + moments[:, 2:]
    counts, sums, squares = moments[..., :-2] + moments[..., 1:-1] + moments[..., 2:]
    variances = np.maximum(squares / counts - (sums / counts) ** 2, 0)
    result: Floats = 1 / (1 + variances / tuning.MASKING_VARIANCE)
    return result
