"""A few frames that stand for a long animation, so that rate control can try its settings quickly."""

from vqimage.animation.frames import Frame
from vqimage.animation.timing import no_faster_than
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture

# Frames are taken in runs, since a frame costs less and looks otherwise when it follows its neighbour.
RUN_FRAMES, LEAST_RUNS = 3, 2
# A sample has about this share of the frames, and no more pixels than this unless its least runs do.
SHARE, MOST_PIXELS = 1 / 6, 3_000_000
# An animation with fewer frames is its own sample.
LEAST_FRAMES = 18


def sample_of(picture: Picture, format: Format) -> Picture | None:
    """Evenly spaced runs of frames, in memory."""
    if picture.count < LEAST_FRAMES:
        return None
    runs = max(int(min(SHARE * picture.count, MOST_PIXELS / picture.pixels[..., 0].size)) // RUN_FRAMES, LEAST_RUNS)
    starts = [(2 * run + 1) * (picture.count - RUN_FRAMES) // (2 * runs) for run in range(runs)]
    numbered = (((number, pixels), time) for number, (pixels, time) in enumerate(picture.frames()))
    frames: list[Frame] = []
    for (number, pixels), milliseconds in no_faster_than(numbered, format.briefest_frame):
        if number >= starts[len(frames) // RUN_FRAMES]:
            frames.append(Frame(pixels, milliseconds))
        if len(frames) == runs * RUN_FRAMES:
            break
    return Picture(lambda: iter(frames), len(frames), tags=picture.tags) if len(frames) > 1 else None
