"""Reads videos with PyAV, as a player shows them."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from vqimage.color.icc import HDR_CURVES
from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.core.threads import thread_count
from vqimage.files.clips import Footage, Size
from vqimage.formats.limits import MOST_PIXELS

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

USUAL_FPS = 25
# Scaling to an even size leaves pixels this far from square. Mending that would only blur them.
SQUARE_ENOUGH = 0.01
# A video whose frames end so much sooner than its header says, in seconds and as a share, has been cut off.
MISSING_SECONDS, MISSING_SHARE = 0.5, 0.1
# FFmpeg takes any text for a film of a terminal.
TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")
# In others, a seek may land past the time that it was for.
INDEXED_FORMATS = ("mov", "matroska")


@contextmanager
def opened_video(file: BinaryIO, start: float | None) -> Iterator[Footage]:
    """Its frames from `start` on, or from a little before."""
    try:
        import av
    except ImportError:
        raise FileError("reading a video needs PyAV: pip install 'vqimage[video]'") from None
    try:
        # With no protocols, a playlist cannot lead to other files or to the network.
        container = av.open(file, "r", container_options={"protocol_whitelist": "none"})
    except (av.FFmpegError, OSError) as error:  # In an empty file, it seeks before the start.
        raise FileError("the file is neither an image nor a video, or is cut off") from error
    with container:
        try:
            yield _footage(container, start if file.seekable() else None)
        except av.FFmpegError as error:
            raise FileError(f"the video is damaged, or its codec is unknown: {error.strerror}") from error


def _footage(container: InputContainer, start: float | None) -> Footage:
    from av.stream import Disposition
    from av.video.reformatter import Interpolation, VideoReformatter

    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams or container.format.name in TEXT_FORMATS:
        raise FileError("the file has no video")
    stream = streams[0]
    if not stream.codec_context:
        raise FileError("the video's codec is unknown")
    stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", thread_count()
    stream.codec_context.options["max_pixels"] = str(MOST_PIXELS)
    fps, unit = float(stream.average_rate or stream.guessed_rate or USUAL_FPS), float(stream.time_base or 0)
    origin = (stream.start_time or 0) * unit

    decoded = _decoded(container, stream, origin + start if start else None)
    if (first := next(decoded, None)) is None:
        raise FileError(f"it ends before `start` ({start:g} s)" if start else "the video has no frames")
    if first.color_trc in HDR_CURVES:
        raise FileError("the video is HDR, which a palette cannot hold: export it as SDR first")
    transposed, rows, columns = _orientation(first)
    aspect = float(stream.sample_aspect_ratio or 1)
    width, height = first.width * (aspect if abs(aspect - 1) > SQUARE_ENOUGH else 1), first.height
    reformatter = VideoReformatter()
    finely = Interpolation.BICUBIC | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND | Interpolation.BITEXACT

    def render(frame: VideoFrame, size: Size) -> Bytes:
        size = (size[1], size[0]) if transposed else size
        scaling = None if size == (frame.width, frame.height) else finely
        pixels = reformatter.reformat(frame, *size, "rgba", interpolation=scaling).to_ndarray()
        return np.ascontiguousarray((pixels.swapaxes(0, 1) if transposed else pixels)[::rows, ::columns], np.uint8)

    begins = first.time - origin if start and first.time is not None else 0
    declared = stream.duration * unit if stream.duration and stream.frames else None
    return Footage(
        _timed(chain([first], decoded), fps, declared and declared - begins),
        render,
        (height, width) if transposed else (width, height),
        fps,
        declared or (container.duration / 1e6 if container.duration else None),
        1000 * begins,
        prepared=False,
    )


def _decoded(container: InputContainer, stream: VideoStream, time: float | None) -> Iterator[VideoFrame]:
    """From a key frame at or before `time`."""
    if time and stream.time_base and container.format.name.startswith(INDEXED_FORMATS):
        container.seek(int(time / stream.time_base), stream=stream)
    return container.decode(stream)


def _timed(frames: Iterator[VideoFrame], fps: float, declared: float | None) -> Iterator[tuple[VideoFrame, float]]:
    """Each frame lasts until the next one's timestamp, so a variable frame rate keeps its timing."""
    frame, total = next(frames), 0.0
    for following in frames:
        gap = 0 if frame.time is None or following.time is None else following.time - frame.time
        total += (seconds := gap if gap > 0 else 1 / fps)
        yield frame, 1000 * seconds
        frame = following
    seconds = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else 1 / fps
    if declared and declared - total - seconds > max(MISSING_SECONDS, MISSING_SHARE * declared):
        raise FileError("the video is cut off")
    yield frame, 1000 * seconds


def _orientation(frame: VideoFrame) -> tuple[bool, int, int]:
    """Whether rows and columns swap, and then the direction of each. From FFmpeg's display matrix."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False, 1, 1
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    transposed = abs(b) > abs(a)
    rows, columns = (-1 if term < 0 else 1 for term in ((b, c) if transposed else (d, a)))
    return transposed, rows, columns
