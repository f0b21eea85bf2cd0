"""The limits past which an image is refused."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from vqimage.core.arrays import require_whole
from vqimage.core.errors import FileError

MOST_PIXELS = 300_000_000
LONGEST_SIDE = 1_000_000
MOST_FRAMES = 20_000
# An 8K screen fits. Several whole frames are held at once, however little of them a file draws.
MOST_CANVAS_PIXELS = 36_000_000
MOST_ANIMATION_PIXELS = 10_000_000_000
LARGEST_METADATA = 16_000_000
PILLOWS_USUAL_LIMIT = 89_478_485

_max_pixels: ContextVar[int | None] = ContextVar("max_pixels", default=None)


@contextmanager
def limited_to(max_pixels: int | None) -> Iterator[None]:
    """Meanwhile, whatever this thread reads may have so many pixels, counted over all its frames."""
    if max_pixels is not None:
        require_whole(max_pixels, "max_pixels", 1)
    token = _max_pixels.set(max_pixels)
    try:
        yield
    finally:
        _max_pixels.reset(token)


def check_size(width: int, height: int, frames: int = 1) -> None:
    pixels = width * height
    size = f"{width}x{height} is" if frames == 1 else f"{frames:,} frames of {width}x{height} are"
    if min(width, height, frames) < 1:
        raise FileError("the image has no pixels")
    if (max_pixels := _max_pixels.get()) and pixels * frames > max_pixels:
        raise FileError(f"{size} past the limit of {max_pixels:,} pixels that `max_pixels` sets")
    if pixels > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise FileError(f"{size} past the limit of {MOST_PIXELS // 10**6} megapixels and {LONGEST_SIDE:,} a side")
    if frames > 1 and pixels > MOST_CANVAS_PIXELS:
        raise FileError(f"{size} past the limit of {MOST_CANVAS_PIXELS // 10**6} megapixels for an animation's canvas")
    if frames > MOST_FRAMES or pixels * frames > MOST_ANIMATION_PIXELS:
        raise FileError(
            f"{size} past the limit of {MOST_FRAMES:,} frames and {MOST_ANIMATION_PIXELS // 10**9} gigapixels in all"
        )


def check_file_size(width: int, height: int, frames: int = 1) -> None:
    """For a file that is about to be decoded. A program that has lowered Pillow's limit means it for all files."""
    check_size(width, height, frames)
    pillows = getattr(sys.modules.get("PIL.Image"), "MAX_IMAGE_PIXELS", None)
    if pillows and pillows < min(PILLOWS_USUAL_LIMIT, width * height):
        raise FileError(f"{width}x{height} is past the limit of {pillows:,} pixels in PIL.Image.MAX_IMAGE_PIXELS")
