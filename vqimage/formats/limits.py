"""The limits past which an image is refused."""

from vqimage.core.errors import FileError

MOST_PIXELS = 300_000_000
LONGEST_SIDE = 1_000_000
MOST_FRAMES = 20_000
MOST_ANIMATION_PIXELS = 10_000_000_000
LARGEST_METADATA = 16_000_000


def check_size(width: int, height: int, frames: int = 1) -> None:
    if min(width, height, frames) < 1:
        raise FileError("the image has no pixels")
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise FileError(
            f"{width}x{height} is past the limit of {MOST_PIXELS // 10**6} megapixels and {LONGEST_SIDE:,} a side"
        )
    if frames > MOST_FRAMES or width * height * frames > MOST_ANIMATION_PIXELS:
        raise FileError(
            f"{frames:,} frames of {width}x{height} are past the limit of {MOST_FRAMES:,} frames "
            f"and {MOST_ANIMATION_PIXELS // 10**9} gigapixels in all"
        )
