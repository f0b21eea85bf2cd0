"""What the pipeline knows of an output format."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from vqimage.animation.frames import Subframe
from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.formats.picture import Picture, Stored
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette
from vqimage.remap.rate_distortion import RateDistortion
from vqimage.remap.remapper import PreviousFrame, Remapper

# In place of a group of lanes, for a hash table that is left out.
UNUSED = -1


class MatchSearch(NamedTuple):
    """How widely remapping looks for LZ77 matches."""

    groups: tuple[int, int, int, int, int, int] = (0, 0, 0, 0, 0, 0)
    """The group of lanes for runs, for nearby pixels, and for each of the four hash tables."""
    depth: int = 1
    """Candidates for each pixel from each hash table."""
    neighbours: int = 1
    """Candidates for each pixel from the rows above, taken in turn from the best `nearby` offsets."""
    nearby: int = 3
    spacing: int = 1
    """Matches start only at every so many pixels: a power of two."""


class ParseEffort(NamedTuple):
    """How hard the LZ77 parse of settled indices tries."""

    depth: int = 2
    """Candidates from each hash chain."""
    passes: int = 1
    again: bool = False
    """Whether it also runs where remapping has chosen every token."""


class CodingEffort(NamedTuple):
    search: MatchSearch = MatchSearch()
    parse: ParseEffort = ParseEffort()
    webp: tuple[int, int] = (4, 75)
    """libwebp's `method` and `quality`."""
    deflate_bytes: int = 1 << 10
    """The most bytes that get libdeflate's slowest level."""

    def deflate_level(self, size: int) -> int:
        return 12 if size <= self.deflate_bytes else 10 if size <= 8 * self.deflate_bytes else 8


class Format(NamedTuple):
    name: str
    title: str
    """Its name in messages."""
    longest_side: int
    holds_soft_alpha: bool
    holds_profile: bool
    has_local_palettes: bool
    """Whether each frame may have a palette of its own."""
    error_space: str
    """The colour space in which `remap` measures errors."""
    searches_matches: bool
    """Whether `remap` follows the effort's `MatchSearch`."""

    hold: Callable[[PreviousFrame, Palette], PreviousFrame]
    """Settles how a subframe leaves pixels as they are."""
    remap: Callable[[Bytes, Remapper, RateDistortion, CodingEffort, PreviousFrame | None], Subframe]
    """Chooses indices for their error and their bits in this format."""
    code: Callable[[IndexedImage, PreviousFrame | None], Subframe]
    """Readies indices that are settled."""
    write: Callable[[Iterable[Subframe], Picture, CodingEffort], bytes]
    write_stored: Callable[[Stored, Picture, CodingEffort], bytes | None] | None = None
    """A still with these very numbers, if the format can hold them."""
    read: Callable[[bytes], Picture] | None = None
    """Without a reader of our own, Pillow reads it."""
    subframe_step: int = 1
    """A subframe's top and left are multiples of this."""
    replaces_pixels: bool = True
    """Whether a subframe may replace what was there. Otherwise the frame before it must clear that away."""
    briefest_frame: float = 0
    """In milliseconds. Frames that come faster are dropped."""

    def check_size(self, width: int, height: int) -> None:
        if max(width, height) > self.longest_side:
            raise FileError(f"{width}x{height} is past {self.title}'s limit of {self.longest_side:,} pixels a side")
