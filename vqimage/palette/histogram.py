"""What a palette is learned from: the distinct colours of one image or many, and how often they occur."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from vqimage.color.pixels import LEAST_OPAQUE, LEAST_VISIBLE, has_transparent, packed, unpacked
from vqimage.core.arrays import Array, Bytes, Floats, Integers, sums_by
from vqimage.core.distinct import numbered
from vqimage.core.distinct_kernel import find_distinct
from vqimage.palette import histogram_kernel
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import MOST_COLORS, Palette

# The widest sampling grid that still meets every mark of 6x6 pixels.
WIDEST_SAMPLING_STEP = 5
MOST_HISTOGRAM_COLORS = 1 << 18
FLAT_LEAST_AREA = 16
# In a mosaic, a flat area is large if it fills so many entries' share of all flat areas.
LARGE_FLAT_SHARES = 4
# In a masked histogram, a pixel counts as (1 + the variance around it / this) ** (−5/8).
MASKING_VARIANCE = 8
# Rings in a soft shadow catch the eye more than their error says, so a translucent pixel counts so many times.
SHADOW_WEIGHT = 25
# An image is a graphic if fewer of its samples than this lie beside a soft step.
GRAPHIC_SOFT_SHARE = 0.6
MOST_GRAPHIC_COLORS = 1 << 17

NO_CODES = np.empty(0, np.uint8)


@dataclass(frozen=True, eq=False, repr=False)
class Histogram:
    """Visible colours, packed and distinct. Counts are in pixels, estimated where the image was sampled.

    `flatness` is a colour's area inside flat shapes, less its area beside soft steps.
    """

    colors: Integers
    counts: Floats
    flatness: Floats
    transparent: bool
    masked: bool = False
    """Whether pixels count for less where texture hides their errors."""

    @classmethod
    def of(cls, pixels: Bytes, samples: int, *, masked: bool = False) -> Histogram:
        """Looks at `samples` pixels or more, and at every pixel of a graphic or of an image that fits a palette.

        Only a photo's can be `masked`.
        """
        area = pixels.shape[0] * pixels.shape[1]
        step = min(math.ceil(math.sqrt(area / samples)), WIDEST_SAMPLING_STEP)
        colors, votes, variances = histogram_kernel.sample(packed(pixels), step)
        while step > 1 and len(colors) < min(samples, area / step**2) / 8:  # Little of the image is visible.
            step //= 2
            colors, votes, variances = histogram_kernel.sample(packed(pixels), step)
        codes, (firsts, found) = numbered(colors)
        counts: Array = found
        if masked:
            root = np.sqrt(1 + variances / MASKING_VARIANCE)
            counts = sums_by(codes, shadow_weights(colors) / (root * np.sqrt(np.sqrt(root))))
        flatness = sums_by(codes, votes) * float(step**2)
        sampled = cls(colors[firsts], counts * float(step**2), flatness, has_transparent(pixels), masked)

        # A graphic's rare colours are its letters and lines, and its long runs make counting them all cheap.
        is_graphic = np.count_nonzero(votes < 0) < GRAPHIC_SOFT_SHARE * len(votes)
        every = packed(pixels).reshape(-1)
        if whole := find_distinct(every, NO_CODES, MOST_GRAPHIC_COLORS if is_graphic else MOST_COLORS):
            visible = every[whole.firsts] >= LEAST_VISIBLE
            return replace(sampled, counts=counts * 0.0) + cls.counted(
                every[whole.firsts[visible]], whole.counts[visible]
            )
        if colors.max(initial=0) < LEAST_OPAQUE and (top := every.max()) >= LEAST_VISIBLE:
            return sampled + cls.counted(np.array([top]), np.ones(1))  # Opaque pixels that were missed need an entry.
        return sampled

    @classmethod
    def counted(cls, colors: Integers, counts: Array) -> Histogram:
        return cls(colors, counts, np.zeros(len(colors)), transparent=False)

    @classmethod
    def empty(cls) -> Histogram:
        return cls.counted(np.zeros(0, np.uint32), np.zeros(0))

    def __add__(self, other: Histogram) -> Histogram:
        """Both together, in bounded memory: past a limit, near colours are counted as one."""
        colors = np.append(self.colors, other.colors)
        counts, flatness = np.append(self.counts, other.counts), np.append(self.flatness, other.flatness)
        total = Histogram(colors, counts, flatness, self.transparent or other.transparent)._merged(colors)
        for low_bits in (0x00010101, 0x00030303, 0x00070707, 0x000F0F0F, 0x001F1F1F):
            if len(total.colors) > MOST_HISTOGRAM_COLORS:
                near = (total.colors | low_bits).astype(np.uint64) << 32
                total = total._merged(np.where(total.flat & (low_bits < 0x000F0F0F), total.colors, near))
        return total

    @property
    def flat(self) -> Array:
        """Which colours fill flat areas."""
        return self.flatness >= FLAT_LEAST_AREA

    @property
    def textured_counts(self) -> Floats:
        """The counts outside flat areas."""
        counts: Floats = np.maximum(self.counts - self.flatness * self.flat, 0)
        return counts

    def without_mosaic(self) -> Histogram:
        """If flat colours outnumber any palette, as in enlarged pixel art, only those of large areas count as flat."""
        if np.count_nonzero(self.flat) <= MOST_COLORS:
            return self
        is_large = self.flatness * MOST_COLORS > self.flatness[self.flat].sum() * LARGE_FLAT_SHARES
        return replace(self, flatness=self.flatness * is_large)

    def _merged(self, keys: Array) -> Histogram:
        codes, (firsts, _) = numbered(keys)
        counts, flatness = (sums_by(codes, values) for values in (self.counts, self.flatness))
        return Histogram(self.colors[firsts], counts, flatness, self.transparent)


def shadow_weights(colors: Integers) -> Floats:
    return np.asarray(np.where(colors < LEAST_OPAQUE, SHADOW_WEIGHT, 1.0))


def index_exactly(pixels: Bytes, limit: int) -> IndexedImage | None:
    """The same picture on a palette of at most `limit` entries, if it has so few colours."""
    colors = packed(pixels).reshape(-1)
    indices = np.empty(len(colors), np.uint8)
    found = find_distinct(colors, indices, limit)
    if not found and has_transparent(pixels):  # Colours that nobody sees need not be told apart.
        colors = colors * (colors >= LEAST_VISIBLE)
        found = find_distinct(colors, indices, limit)
    return found and IndexedImage(
        indices.reshape(pixels.shape[:2]), Palette(unpacked(colors[found.firsts]), found.counts)
    )
