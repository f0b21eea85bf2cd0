"""Takes the part of some footage that is wanted, at the size and the frame rate that are wanted."""

import math
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any, NamedTuple

from vqimage.animation.frames import LONGEST_FRAME_MILLISECONDS
from vqimage.animation.prefetch import prefetched
from vqimage.animation.timing import ROUNDING, no_faster_than
from vqimage.core.arrays import Bytes, require_whole
from vqimage.core.errors import FileError
from vqimage.files.spool import Spool
from vqimage.formats.limits import check_size

# The longest side and the highest frame rate by default: the first pair that keeps a clip within MOST_DEFAULT_PIXELS.
DEFAULTS = [(800, 25), (640, 15), (480, 10)]
UNCHANGED = (math.inf, math.inf)
# As a GIF, so many pixels of film take about 50 MB.
MOST_DEFAULT_PIXELS = 250_000_000

Size = tuple[int, int]


class Cut(NamedTuple):
    """Times are in seconds."""

    fps: float | None = None
    width: int | None = None
    start: float | None = None
    end: float | None = None

    def check(self) -> None:
        if self.width is not None:
            require_whole(self.width, "`width`", 1)
        if self.fps is not None and not (isinstance(self.fps, Real) and 0 < self.fps <= 1000):
            raise ValueError(f"`fps` must be above 0 and at most 1000, not {self.fps!r}")
        for name, seconds in ("start", self.start), ("end", self.end):
            if seconds is not None and not (isinstance(seconds, Real) and 0 <= seconds < math.inf):
                raise ValueError(f"`{name}` must be a number of seconds from 0 up, not {seconds!r}")
        if self.end is not None and self.end <= (self.start or 0):
            raise ValueError("`end` must come after `start`")


class Footage(NamedTuple):
    """Frames that are yet to be turned into pixels, which is spared those that are dropped."""

    frames: Iterator[tuple[Any, float]]
    """Each with its milliseconds."""
    render: Callable[[Any, Size], Bytes]
    size: tuple[float, float]
    """The width and height at which it is shown."""
    fps: float
    seconds: float | None
    begins: float = 0
    """The millisecond of the first of `frames`."""
    prepared: bool = True
    """Whether someone chose its size and rate for an animation, so that they stay unless it would be huge."""


def take(footage: Footage, cut: Cut, progress: Callable[[float], None] | None = None) -> tuple[Spool, list[float]]:
    """The frames and their milliseconds. `progress` is told the share that is done, if the length is known."""
    seconds = _length(footage, cut)
    size, fps = _size_and_rate(footage, cut, seconds or 0)
    check_size(*size, max(int((seconds or 0) * min(fps, footage.fps)), 1))
    spool, durations, done = Spool(), [], 0.0
    for frame, milliseconds in prefetched(no_faster_than(_between(footage, cut), 1000 / fps)):
        durations.append(min(milliseconds, LONGEST_FRAME_MILLISECONDS))
        check_size(*size, len(durations))
        if seconds is None:
            _require_modest(cut, size, len(durations))
        spool.append(footage.render(frame, size))
        done += milliseconds / 1000
        if progress and seconds:
            progress(done / seconds)
    if not durations:
        raise FileError(f"it ends before `start` ({cut.start:g} s)" if cut.start else "it has no frames")
    return spool, durations


def _length(footage: Footage, cut: Cut) -> float | None:
    ends = [seconds for seconds in (footage.seconds, cut.end) if seconds is not None]
    return max(min(ends) - (cut.start or 0), 0) if ends else None


def _size_and_rate(footage: Footage, cut: Cut, seconds: float) -> tuple[Size, float]:
    width, height = footage.size
    for side, most_fps in [UNCHANGED] * footage.prepared + DEFAULTS:
        scale = cut.width / width if cut.width else min(side / max(width, height), 1)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        # Every second or third frame moves more evenly than five in six do.
        fps = cut.fps or (footage.fps / math.ceil(footage.fps / most_fps) if footage.fps > most_fps else most_fps)
        frames = seconds * min(fps, footage.fps)
        if math.prod(size) * frames <= MOST_DEFAULT_PIXELS:
            break
    _require_modest(cut, size, frames)
    return size, fps


def _require_modest(cut: Cut, size: Size, frames: float) -> None:
    if math.prod(size) * frames > MOST_DEFAULT_PIXELS and not (cut.fps or cut.width or cut.end):
        raise FileError(
            f"it is so long that the animation would be huge ({frames:,.0f} frames of {size[0]}x{size[1]} or more): "
            "choose a part with `start` and `end`, or give `width` or `fps` to take all of it"
        )


def _between(footage: Footage, cut: Cut) -> Iterator[tuple[Any, float]]:
    """A frame that reaches past either end is shortened."""
    first, last, now = 1000 * (cut.start or 0), 1000 * (cut.end or math.inf), footage.begins
    for frame, milliseconds in footage.frames:
        start, now = now, now + milliseconds
        inside = min(now, last) - max(start, first)
        if inside > ROUNDING or first <= start <= now <= last:
            yield frame, inside
        if now >= last:
            return
