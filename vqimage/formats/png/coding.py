"""Chooses indices for error and bits together: entropy-constrained quantization with the file's coder in the loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Patch
from vqimage.color.pixels import packed
from vqimage.core import tuning
from vqimage.core.arrays import Bytes, Floats, Integers
from vqimage.formats.png import tokens_kernel
from vqimage.formats.png.beam_kernel import Beam
from vqimage.formats.png.match_finder_kernel import Window
from vqimage.formats.png.packed_colors import Lattice
from vqimage.palette.indexed import IndexedImage
from vqimage.remap.diffusion_kernel import Rows
from vqimage.remap.dither import shares_of
from vqimage.remap.masking_kernel import block_moments
from vqimage.remap.remapper import Backdrop, Mapping


class Trade(NamedTuple):
    """How error is traded for bits: at which `price`, with how wide a `search`, and how strong a dither."""

    price: float
    search: tuning.Search
    strength: float = 1

    def for_deflate(self, pixels: Bytes, mapping: Mapping, backdrop: Backdrop | None = None) -> Patch:
        lattice = Lattice(mapping)

        def spell(rows: Rows, smooth: Floats, indices: Bytes) -> Integers:
            # Rounded, because how NumPy sums depends on the CPU.
            calm = min(round(float(smooth.mean(dtype=float)), 3) / tuning.BUSY_SMOOTHNESS, 1)
            price = self.price * max(calm, tuning.LEAST_CALM) ** tuning.CALM_POWER
            window, beam = Window(rows, lattice, price, self.search), Beam(rows, lattice, price)
            return tokens_kernel.map_strip(rows, window, beam, smooth, indices)

        return self._map(pixels, mapping, backdrop, tuning.DEFLATE_DIFFUSION, spell)

    def for_lzw(self, pixels: Bytes, mapping: Mapping, backdrop: Backdrop | None = None) -> Patch:
        from vqimage.formats.gif import lzw_kernel

        others = mapping.other_entries

        def spell(rows: Rows, smooth: Floats, indices: Bytes) -> Integers:
            return lzw_kernel.map_strip(rows, smooth, others, self.price, max(mapping.palette.index_bits, 2), indices)

        return self._map(pixels, mapping, backdrop, tuning.LZW_DIFFUSION, spell)

    def _map(
        self,
        pixels: Bytes,
        mapping: Mapping,
        backdrop: Backdrop | None,
        diffusion: tuning.Diffusion,
        spell: Callable[[Rows, Floats, Bytes], Integers],
    ) -> Patch:
        indices = np.empty(pixels.shape[:2], np.uint8)
        spelling = mapping.in_strips(
            pixels,
            shares_of(diffusion) * self.strength,
            lambda rows, span: spell(rows, smoothness(pixels[span]), indices[span]),
            backdrop,
            tuning.SEARCH_TOLERANCE * self.price**0.5,
        )
        return Patch(IndexedImage(indices, mapping.palette), spelling)


def smoothness(pixels: Bytes) -> Floats:
    """For each square of 4x4 pixels: 1 if the 12x12 around it are even, and towards 0 the more they vary."""
    moments = np.pad(block_moments(packed(pixels)), ((0, 0), (1, 1), (1, 1)))
    moments = moments[:, :-2] + moments[:, 1:-1] + moments[:, 2:]
    counts, sums, squares = moments[..., :-2] + moments[..., 1:-1] + moments[..., 2:]
    variances = np.maximum(squares / counts - (sums / counts) ** 2, 0)
    result: Floats = 1 / (1 + variances / tuning.MASKING_VARIANCE)
    return result
