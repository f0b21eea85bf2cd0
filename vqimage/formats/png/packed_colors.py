"""Palette entries packed small, for the loops of the beam search and the match finder to load quickly."""

import numpy as np

from vqimage.core.arrays import Bytes, Floats

USABLE, OPAQUE = 0x200, 0x100
MOST_COARSE_SCALE = 4


class PackedColors:
    """A point's channels as whole numbers: (point − origin) × scale.

    A *fine* colour is two words: X and Y in 16 bits each; then the entry in 8 bits, the flags `OPAQUE` and `USABLE`,
    and B and transparency in 11 bits each. A *coarse* colour is one word, with a byte for each channel.
    """

    def __init__(self, entries: Floats, opaque_entries: Bytes) -> None:
        self.origin = entries.min(axis=0)
        offsets = entries - self.origin
        extent = max(float(offsets.max()), 1)
        self.scale, self.coarse_scale = 2047 / extent, min(255 / extent, MOST_COARSE_SCALE)

        x, y, b, a = (offsets * self.scale).round().astype(np.uint32).T
        flags = np.arange(len(offsets), dtype=np.uint32) | USABLE
        flags[opaque_entries] |= OPAQUE
        self.fine_colors = np.column_stack([x | y << 16, flags | b << 10 | a << 21])
        self.coarse_colors = (offsets * self.coarse_scale).round().astype(np.uint8).view("<u4")[:, 0]
