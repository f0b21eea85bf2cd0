"""Reads whatever users give as a `source`."""

from __future__ import annotations

import os
import re
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import numpy as np

from vqimage.core.errors import FileError
from vqimage.files import profiles
from vqimage.files.animations import Animation, assemble
from vqimage.files.arrays import from_array, from_indexed
from vqimage.files.orientation import upright
from vqimage.formats.headers import size_in_header
from vqimage.formats.picture import Picture
from vqimage.formats.streams import stills_in
from vqimage.formats.table import FORMATS, format_for
from vqimage.palette.indexed import IndexedImage

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from numpy.typing import ArrayLike
    from PIL.Image import Image

Source: TypeAlias = "str | os.PathLike[str] | bytes | BinaryIO | Image | ArrayLike | IndexedImage | Animation"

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
# MP4 and QuickTime, Matroska and WebM, AVI, MPEG, Flash, Ogg, Windows Media, and raw video.
VIDEO_SIGNATURE = rb"....(ftyp(?!crx)|moov|mdat)|\x1aE\xdf\xa3|RIFF....AVI |\0\0\1\xba|FLV\1|OggS|0&\xb2u|YUV4MPEG"
SIGNATURE_BYTES = 64


def read(source: Source, *, keep_profile: bool = False) -> Picture:
    """The upright picture. Its colours are sRGB unless its tags say otherwise.

    With `keep_profile`, colours are not converted even where sRGB holds them all.
    """
    if isinstance(source, Animation):
        context = copy_context()  # Frames may be read later on another thread, and under the same limit.
        return assemble(source, lambda frame: context.copy().run(read_in_srgb, frame))
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            try:
                return read(file, keep_profile=keep_profile)
            except FileError as error:
                raise FileError(f"{os.fspath(source)}: {error}") from error
    return profiles.settled(upright(_as_given(source)), keep_profile=keep_profile)


def _as_given(source: Any) -> Picture:
    if isinstance(source, IndexedImage):
        return from_indexed(source)
    if hasattr(source, "getbands"):
        from vqimage.files.pillow_reader import read_image, unread_file

        if not (data := unread_file(source)):
            return read_image(source)
        picture = _decode(data)
        # Only a file is taken to ask for its own format, and a Pillow image gets the default one.
        return picture if format_for(None).name == picture.format else replace(picture, format=None, data=None)
    if _is_array(source):
        return from_array(np.asarray(source))
    if hasattr(source, "read"):
        return _decode(image_bytes(source))
    if (view := _buffer(source)) is not None:
        return _decode(source if isinstance(source, bytes) else bytes(view))
    raise TypeError(
        f"source must be a path, bytes, a binary file, a Pillow image, an array or an Animation, "
        f"not {type(source).__name__}"
    )


def _is_array(source: object) -> bool:
    """A flat buffer is a file's bytes, and one with rows is pixels."""
    if hasattr(source, "__array__") or hasattr(source, "__array_interface__"):
        return True
    return (view := _buffer(source)) is not None and view.ndim > 1


def _buffer(source: Any) -> memoryview | None:
    try:
        return memoryview(source)
    except TypeError:
        return None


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
    single = isinstance(sources, str | bytes | bytearray | memoryview) or hasattr(sources, "read") or _is_array(sources)
    return iter([sources]) if single or not hasattr(sources, "__iter__") else iter(sources)  # type: ignore[list-item, arg-type]


def image_bytes(file: BinaryIO) -> bytes:
    """All of a file, unless its start shows that it is no image: a film is refused before it is read."""
    if not isinstance(file.read(0), bytes):
        raise TypeError("source must be a file opened in binary mode")
    start = file.read(SIGNATURE_BYTES)
    if not start and hasattr(file, "seekable") and file.seekable() and file.tell():
        raise FileError("the file or buffer is at its end: call seek(0) on it first")
    if len(start) == SIGNATURE_BYTES:
        format_of(start)
    return start + file.read()


def format_of(data: bytes) -> str:
    if not data:
        raise FileError("the file is empty")
    for name, signature in SIGNATURES.items():
        if re.match(signature, data[:SIGNATURE_BYTES], re.DOTALL):
            return name
    if re.match(VIDEO_SIGNATURE, data[:SIGNATURE_BYTES], re.DOTALL):
        raise FileError("the file is a video, not an image: vqimage animate turns it into an animation")
    raise FileError("the file is not a PNG, JPEG, GIF, WebP, AVIF, HEIC, TIFF or BMP image")


def pixel_count(data: bytes) -> int:
    """Of one frame, without decoding it."""
    if (size := size_in_header(data, format := format_of(data))) is None:
        from vqimage.files.pillow_reader import size_of

        size = size_of(data, format)
    return size[0] * size[1]


def _decode(data: bytes) -> Picture:
    format = format_of(data)
    if len(stills := stills_in(data, format)) > 1 and len(set(map(pixel_count, stills))) == 1:
        return replace(read(Animation(stills)), data=data, unwritable="several images")
    if format in FORMATS and (own_reader := FORMATS[format].read):
        picture = own_reader(data)
    else:
        from vqimage.files.pillow_reader import read_file

        picture = read_file(data, format)
    return replace(picture, format=format, data=data)
