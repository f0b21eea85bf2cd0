"""A frame as it is shown, and as a file stores it. A still is a single subframe."""

from typing import NamedTuple

from vqimage.core.arrays import Bytes, Integers
from vqimage.palette.indexed import IndexedImage

# The longest that every format can show a frame for.
LONGEST_FRAME_MILLISECONDS = 655_350


class Frame(NamedTuple):
    pixels: Bytes
    milliseconds: float


class Subframe(NamedTuple):
    """A rectangle that is drawn over the frames before it."""

    image: IndexedImage
    tokens: list[Integers] | None = None
    """For each strip, the LZ77 tokens or LZW codes that were chosen along with the indices."""
    left: int = 0
    top: int = 0
    milliseconds: float = 0
    blend: bool = True
    """Whether what was there shows through its transparent pixels. Otherwise they replace it."""
    dispose: bool = False
    """Whether the rectangle turns transparent when its time is up."""
    hints: Integers | None = None
    """Without tokens: rows of (position, distance) where LZ77 matches were chosen, in unfiltered rows of 8 bits."""
    any_order: bool = False
    """Whether the writer may reorder the palette."""
    any_color_type: bool = False
    """Whether the writer may do without a palette."""
