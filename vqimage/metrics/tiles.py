"""A picture as tiles of 8x8 pixels, each of which is flat, sharp or soft."""

from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import packed
from vqimage.core.arrays import Array, Bytes
from vqimage.metrics.tiles_kernel import count_steps

SIDE = 8
# A tile is soft if, in it and the eight around it, soft steps outnumber sharp ones by this much and are so many...
SOFT_RATIO, LEAST_SOFT_STEPS = 2.0, 48
# ...or if this share of the pixels differ from a neighbour at all, as in a texture.
TEXTURE_SHARE = 0.85
# A camera leaves steps of both kinds in a tile: at least so many of each, and so many in all.
CAMERA_STEPS, ALL_CAMERA_STEPS = 4, 48


class TileMap(NamedTuple):
    busy: Array
    """The tiles that are not flat."""
    soft: Array
    """The busy tiles of gradients, shadows and photos. The others hold sharp things: text, lines and edges."""
    photographed: int
    """How many look as if they came from a camera."""

    @classmethod
    def of(cls, pixels: Bytes) -> "TileMap":
        steps = count_steps(packed(pixels))
        around = np.pad(steps.astype(np.int16), ((0, 0), (1, 1), (1, 1)), "edge")
        around = around[:, :-2] + around[:, 1:-1] + around[:, 2:]
        soft, sharp = around[..., :-2] + around[..., 1:-1] + around[..., 2:]
        busy = (steps[0] | steps[1]) > 0
        graded = (soft > SOFT_RATIO * sharp) & (soft >= LEAST_SOFT_STEPS)
        photographed = (np.minimum(*steps) >= CAMERA_STEPS) & (steps[0] + steps[1] >= ALL_CAMERA_STEPS)
        return cls(busy, busy & (graded | (soft + sharp > TEXTURE_SHARE * 9 * SIDE**2)), int(photographed.sum()))


def by_pixel(tiles: Array, shape: tuple[int, ...]) -> Array:
    return tiles.repeat(SIDE, axis=1)[:, : shape[1]].repeat(SIDE, axis=0)[: shape[0]]
