"""Reads whatever users give as a `source`."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

import numpy as np

from vqimage.core.arrays import Array
from vqimage.core.errors import FileError
from vqimage.files import profiles
from vqimage.files.animations import Animation, assemble
from vqimage.files.arrays import from_array
from vqimage.files.orientation import upright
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


def read(source: Source) -> Picture:
    """The upright picture. Its colours are sRGB unless its tags say otherwise."""
    if isinstance(source, Animation):
        return assemble(source, read_in_srgb)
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
