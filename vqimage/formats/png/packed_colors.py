"""Palette entries packed small, for the loops of size-aware mapping to load quickly."""

import numpy as np

from vqimage.remap.remapper import Remapper

USABLE, OPAQUE = 0x200, 0x100
FINEST_SKETCH = 4


class PackedColors:
    """A point's channels as whole numbers: (point − origin) × scale.

    A *shade* is two words: X and Y in 16 bits each; then the entry in 8 bits, the flags `OPAQUE` and `USABLE`, and B
    and transparency in 11 bits each. A *sketch* is one word, with a byte for each channel.
    """

    def __init__(self, remapper: Remapper) -> None:
        self.origin = remapper.entries.min(axis=0)
        offsets = remapper.entries - self.origin
        extent = max(float(offsets.max()), 1)
        self.scale, self.sketch_scale = 2047 / extent, min(255 / extent, FINEST_SKETCH)

        x, y, b, a = (offsets * self.scale).round().astype(np.uint32).T
        flags = np.arange(len(offsets), dtype=np.uint32) | USABLE
        flags[remapper.opaque_entries] |= OPAQUE
        self.shades = np.column_stack([x | y << 16, flags | b << 10 | a << 21])
        self.sketches = (offsets * self.sketch_scale).round().astype(np.uint8).view("<u4")[:, 0]
