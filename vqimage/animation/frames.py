"""What a file stores for one frame. A still is a single patch."""

from typing import NamedTuple

from vqimage.core.arrays import Integers
from vqimage.palette.indexed import IndexedImage


class Subframe(NamedTuple):
    """A rectangle that is drawn over the frames before it."""

    image: IndexedImage
    tokens: list[Integers] | None = None
    """For each strip, the deflate tokens or LZW codes that were chosen along with the indices."""
    left: int = 0
    top: int = 0
    milliseconds: float = 0
    replaces: bool = False
    """Whether even its transparent pixels replace what was there, which only an APNG can ask for."""
    dispose: bool = False
    """Whether the rectangle turns transparent when its time is up."""
