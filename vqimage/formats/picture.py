"""What reading an image gives: upright 8-bit RGBA pixels, and what else belongs in a file made from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vqimage.animation.frames import Frame
from vqimage.color.pixels import is_opaque, packed
from vqimage.core.arrays import Array, Bytes
from vqimage.core.threads import spans
from vqimage.formats.png.chunks import Chunk
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Color

TRAILING_DATA = "data after its end"
# A picture in colour is told from a grey one after so many rows.
GREY_CHECK_ROWS = 64


class Tags(NamedTuple):
    """Kept as PNG chunks, whichever format they came from."""

    color: tuple[Chunk, ...] = ()
    """What the stored values mean. With none, they are sRGB."""
    resolution: tuple[Chunk, ...] = ()
    private: tuple[Chunk, ...] = ()
    """EXIF, XMP, text and applications' chunks. The pipeline drops those that are not to be written."""


class Stored(NamedTuple):
    """The numbers that a program reads from a still. An exact result has these very numbers."""

    samples: Array
    """(H, W, channels): indices, or grey or RGB with or without alpha."""
    depth: int = 8
    palette: Bytes | None = None
    """Every entry, used or not, as RGBA."""
    key: bytes = b""
    """The samples of a transparent pixel, as in PNG's tRNS chunk."""
    color: tuple[Chunk, ...] = ()
    """What the numbers mean. The picture's own pixels may have been converted."""

    @classmethod
    def of(cls, image: IndexedImage) -> "Stored":
        return cls(image.indices[..., None], palette=image.palette.colors)

    @classmethod
    def of_pixels(cls, pixels: Bytes, color: tuple[Chunk, ...]) -> "Stored":
        """With only the channels that they need. A grey file cannot have an RGB profile."""
        grey = b"iCCP" not in dict(color) and all(
            _is_grey(pixels[rows]) for rows in spans(len(pixels), GREY_CHECK_ROWS)
        )
        samples = pixels[..., 2:] if grey else pixels
        return cls(samples[..., :-1] if is_opaque(pixels) else samples, color=color)

    @property
    def is_grey(self) -> bool:
        return self.palette is None and self.samples.shape[2] < 3


def _is_grey(pixels: Bytes) -> bool:
    colors = packed(pixels)
    return not ((colors ^ colors >> 8) & 0xFFFF).any()


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """A still or an animation. `frames()` decodes an animation anew each time, so only one frame is in memory."""

    frames: Callable[[], Iterator[Frame]]
    count: int = 1
    plays: int = 0
    """How often an animation is shown. 0 is for ever."""
    tags: Tags = field(default_factory=Tags)
    format: str | None = None
    data: bytes | None = None
    """The file that it was read from."""
    stored: Stored | None = None
    """For a still that is indexed, grey or `deep`."""
    indexed: bool = False
    """Whether the file has a palette already."""
    deep: bool = False
    """Whether the source has more than the 8 bits a sample that the frames hold."""
    unwritable: str = ""
    """Names something in the file that no result could carry."""
    hidden_color: Color | None = None
    """The colour for a still's transparent entry."""

    @classmethod
    def still(cls, pixels: Bytes, tags: Tags | None = None) -> "Picture":
        return cls(lambda: iter([Frame(pixels, 0)]), tags=tags or Tags())

    @property
    def pixels(self) -> Bytes:
        """The first frame."""
        return next(self.frames()).pixels

    def changed(self, change: Callable[[Bytes], Bytes], tags: Tags | None = None) -> "Picture":
        """The picture with `change` applied to every frame. It no longer has `stored` numbers."""
        picture = replace(self, tags=tags or self.tags, stored=None)
        if self.count == 1:
            return replace(picture, frames=Picture.still(change(self.pixels)).frames)
        return replace(picture, frames=lambda: (Frame(change(pixels), time) for pixels, time in self.frames()))
