"""What reading an image gives: upright 8-bit RGBA pixels, and what else belongs in a file made from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vqimage.animation.frames import Frame
from vqimage.core.arrays import Bytes
from vqimage.formats.png.chunks import Chunk


class Tags(NamedTuple):
    """Kept as PNG chunks, whichever format they came from."""

    color: tuple[Chunk, ...] = ()
    """What the stored values mean. With none, they are sRGB."""
    resolution: tuple[Chunk, ...] = ()
    private: tuple[Chunk, ...] = ()
    """EXIF, XMP and text, which are written only on request."""


@dataclass(frozen=True)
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

    @classmethod
    def still(cls, pixels: Bytes, tags: Tags | None = None) -> "Picture":
        return cls(lambda: iter([Frame(pixels, 0)]), tags=tags or Tags())

    @property
    def pixels(self) -> Bytes:
        """The first frame."""
        return next(self.frames()).pixels

    def changed(self, change: Callable[[Bytes], Bytes], tags: Tags | None = None) -> "Picture":
        """The picture with `change` applied to every frame."""
        tags = tags or self.tags
        if self.count == 1:
            return replace(self, frames=Picture.still(change(self.pixels)).frames, tags=tags)
        return replace(self, frames=lambda: (Frame(change(pixels), time) for pixels, time in self.frames()), tags=tags)
