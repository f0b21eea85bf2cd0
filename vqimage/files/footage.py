"""Reads what `vqimage animate` is given: a video, frames, an animation or a pipe."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

import numpy as np

from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.files import profiles
from vqimage.files.animations import Animation
from vqimage.files.clips import Cut, Footage, Size, take
from vqimage.files.sources import SIGNATURE_BYTES, SIGNATURES, read, read_in_srgb
from vqimage.files.video import opened_video
from vqimage.formats.picture import Picture

# For stills, which have no timing of their own.
DEFAULT_FPS = 10

Progress = Callable[[float], None] | None


def in_natural_order(paths: Sequence[Path]) -> list[Path]:
    """frame2 comes before frame10."""

    def key(path: Path) -> list[int | str]:
        return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", str(path).lower()))]

    return sorted(sorted(paths), key=key)


def read_frames(paths: Sequence[Path], cut: Cut, progress: Progress = None) -> Picture:
    shape, fps = read(paths[0]).pixels.shape, cut.fps or DEFAULT_FPS

    def render(path: Path, size: Size) -> Bytes:
        picture = read_in_srgb(path)
        if picture.count > 1 or picture.pixels.shape != shape:
            raise FileError(f"{path}: frames must be stills of one size, and {paths[0]} is {shape[1]}x{shape[0]}")
        return _resized(picture.pixels, size)

    frames = ((path, 1000 / fps) for path in paths)
    return _taken(Footage(frames, render, (shape[1], shape[0]), fps, len(paths) / fps), cut, progress)


def read_file(file: BufferedReader, cut: Cut, progress: Progress = None) -> Picture:
    """A video, an animation, or stills one after another. `file` may be a pipe."""
    file = file if hasattr(file, "peek") else BufferedReader(file)
    head = file.peek(SIGNATURE_BYTES)[:SIGNATURE_BYTES]
    if not head or any(re.match(signature, head, re.DOTALL) for signature in SIGNATURES.values()):
        return _from_picture(read(file), cut, progress)
    with ExitStack() as stack:
        source: BinaryIO = file
        if head[4:8] == b"ftyp" and not file.seekable():  # An MP4 may have its index at the end.
            shutil.copyfileobj(file, source := stack.enter_context(tempfile.TemporaryFile()))
            source.seek(0)
        return _taken(stack.enter_context(opened_video(source, cut.start)), cut, progress)


def _from_picture(picture: Picture, cut: Cut, progress: Progress) -> Picture:
    is_stills = picture.format is None or picture.count == 1
    if cut == Cut() and not is_stills:
        return picture
    frames = profiles.in_srgb(picture).frames()
    if is_stills:
        seconds = picture.count / (cut.fps or DEFAULT_FPS)
        timed = ((frame.pixels, 1000 * seconds / picture.count) for frame in frames)
    else:
        seconds = sum(frame.milliseconds for frame in picture.frames()) / 1000
        timed = ((pixels, milliseconds) for pixels, milliseconds in frames)
    height, width, _ = picture.pixels.shape
    footage = Footage(timed, _resized, (width, height), picture.count / (seconds or 1), seconds)
    return _taken(footage, cut, progress, 0 if is_stills else picture.plays)


def _taken(footage: Footage, cut: Cut, progress: Progress, plays: int = 0) -> Picture:
    return read(Animation(*take(footage, cut, progress), plays))


def _resized(pixels: Bytes, size: Size) -> Bytes:
    if pixels.shape[1::-1] == size:
        return pixels
    from PIL import Image

    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))
