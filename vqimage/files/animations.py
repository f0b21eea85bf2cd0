"""Animations that are put together from stills."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vqimage.animation.frames import LONGEST_FRAME_MILLISECONDS, Frame
from vqimage.core.arrays import require_whole
from vqimage.core.errors import FileError
from vqimage.formats.limits import check_size
from vqimage.formats.picture import Picture

if TYPE_CHECKING:
    from vqimage.files.sources import Source

MOST_PLAYS = 65_536


@dataclass(frozen=True)
class Animation:
    """A `source` made of stills of one size, each of which is a `source` itself.

    `durations` are in milliseconds: one for all, or one for each. `plays` is how often it is shown; 0 is for ever.
    """

    frames: Sequence[Source]
    durations: float | Sequence[float] = 100
    plays: int = 0

    @classmethod
    def from_video(
        cls,
        path: str | os.PathLike[str],
        fps: float | None = None,
        width: int | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Animation:
        """The part of a video from `start` to `end`, in seconds. This needs the extra `video`.

        By default it fits in 800x800 and has up to 25 frames a second, or less if it is long.
        The frames wait in a temporary file for as long as the animation exists.
        """
        from vqimage.files.clips import Cut, take
        from vqimage.files.video import opened_video

        cut = Cut(fps, width, start, end)
        cut.check()
        try:
            with Path(path).open("rb") as file, opened_video(file, start) as footage:
                return cls(*take(footage, cut))
        except FileError as error:
            raise FileError(f"{os.fspath(path)}: {error}") from error


def assemble(animation: Animation, read_in_srgb: Callable[[Source], Picture]) -> Picture:
    if not hasattr(animation.frames, "__len__"):
        raise TypeError("frames must be a sequence such as a list, since they are read more than once")
    count, durations = len(animation.frames), np.asarray(animation.durations, float)
    if count == 0:
        raise ValueError("frames is empty")
    if (
        durations.shape not in ((), (count,))
        or not 0 <= durations.min() <= durations.max() <= LONGEST_FRAME_MILLISECONDS
    ):
        raise ValueError(f"durations must be one number or {count}, each from 0 to {LONGEST_FRAME_MILLISECONDS:,} ms")
    require_whole(animation.plays, "plays", 0, MOST_PLAYS)

    def frames() -> Iterator[Frame]:
        first_shape = None
        for index, (source, time) in enumerate(zip(animation.frames, np.broadcast_to(durations, count), strict=True)):
            if hasattr(source, "read") and hasattr(source, "seek"):
                source.seek(0)  # Frames are read more than once.
            picture = read_in_srgb(source)
            pixels = picture.pixels
            first_shape = first_shape or pixels.shape
            if picture.count > 1 or pixels.shape != first_shape:
                raise ValueError(f"frames must be stills of one size, and frame {index} is not")
            check_size(pixels.shape[1], pixels.shape[0], count)
            yield Frame(pixels, float(time))

    return Picture(frames, count, animation.plays)
