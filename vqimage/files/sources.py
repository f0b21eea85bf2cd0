"""Reads whatever users give as a `source`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

import numpy as np

from vqimage.animation.frames import Frame
from vqimage.core.arrays import Array, require_whole
from vqimage.core.errors import FileError
from vqimage.files import profiles
from vqimage.files.arrays import from_array
from vqimage.files.orientation import upright
from vqimage.formats.limits import check_size
from vqimage.formats.picture import Picture
from vqimage.formats.table import FORMATS

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from PIL.Image import Image

Source: TypeAlias = "str | os.PathLike[str] | bytes | BinaryIO | Image | Array | Animation"

SIGNATURES = {
    "png": rb".PNG|\x89.NG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "bmp": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "avif": rb"....ftyp(....){0,8}avi[fs]",
    "heic": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
}
SIGNATURE_BYTES = 64
LONGEST_FRAME_MILLISECONDS = 655_350
MOST_PLAYS = 65_536


@dataclass(frozen=True)
class Animation:
    """A `source` made of stills of one size, each of which is a `source` itself.

    `durations` are in milliseconds: one for all, or one for each. `plays` is how often it is shown; 0 is for ever.
    """

    frames: Sequence[Source]
    durations: float | Sequence[float] = 100
    plays: int = 0


def read(source: Source) -> Picture:
    """The upright picture. Its colours are sRGB unless its tags say otherwise."""
    if isinstance(source, Animation):
        return _assemble(source)
    if isinstance(source, np.ndarray):
        return Picture.still(from_array(source))
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            try:
                return read(file)
            except FileError as error:
                raise FileError(f"{os.fspath(source)}: {error}") from error
    if isinstance(source, bytes | bytearray | memoryview):
        picture = _decode(bytes(source))
    elif hasattr(source, "read"):
        picture = _decode(image_bytes(cast(BinaryIO, source)))
    elif hasattr(source, "getbands"):
        from vqimage.files.pillow_reader import read_image, unread_png

        picture = _decode(data) if (data := unread_png(source)) else read_image(source)
    else:
        raise TypeError(
            f"source must be a path, bytes, a binary file, a Pillow image, an array or an Animation, "
            f"not {type(source).__name__}"
        )
    return profiles.settled(upright(picture))


def read_still(source: Source) -> Picture:
    picture = read(source)
    if picture.count > 1:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "source"
        raise ValueError(f"{name} is an animation of {picture.count} frames, where a still is needed")
    return picture


def read_in_srgb(source: Source) -> Picture:
    return profiles.in_srgb(read(source))


def each_source(sources: Source | Iterable[Source]) -> Iterator[Source]:
    """The items of a collection of sources, or a single source alone."""
    single = isinstance(sources, str | bytes | bytearray | memoryview | np.ndarray) or hasattr(sources, "read")
    return iter([sources]) if single or not hasattr(sources, "__iter__") else iter(sources)  # type: ignore[list-item, arg-type]


def image_bytes(file: BinaryIO) -> bytes:
    """All of a file, unless its start shows that it is no image: a film is refused before it is read."""
    if not isinstance(file.read(0), bytes):
        raise TypeError("source must be a file opened in binary mode")
    start = file.read(SIGNATURE_BYTES)
    if len(start) == SIGNATURE_BYTES:
        format_of(start)
    return start + file.read()


def format_of(data: bytes) -> str:
    if not data:
        raise FileError("the file is empty")
    for name, signature in SIGNATURES.items():
        if re.match(signature, data[:SIGNATURE_BYTES], re.DOTALL):
            return name
    raise FileError("the file is not a PNG, JPEG, GIF, WebP, AVIF, HEIC, TIFF or BMP image")


def _decode(data: bytes) -> Picture:
    if (format := format_of(data)) in FORMATS and (own_reader := FORMATS[format].read):
        picture = own_reader(data)
    else:
        from vqimage.files.pillow_reader import read_file

        picture = read_file(data, format)
    return replace(picture, format=format, data=data)


def _assemble(animation: Animation) -> Picture:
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
