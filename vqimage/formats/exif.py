"""Reads and resets what EXIF and XMP data say of orientation and position."""

import re
import struct
import warnings
from typing import Any

from vqimage.formats.png.chunks import Chunk

ORIENTATION_TAG, POSITION_TAG = 0x0112, 0x8825
LATITUDE_TAG, LONGITUDE_TAG = 2, 4
SHORT = 3
UPRIGHT = 1
XMP_KEYWORD = b"XML:com.adobe.xmp\0"


def orientation_in(exif: bytes) -> int:
    orientation = _tags(exif).get(ORIENTATION_TAG, UPRIGHT)
    return int(orientation) if orientation in range(1, 9) else UPRIGHT


def holds_position(chunk: Chunk) -> bool:
    name, content = chunk
    if name == b"eXIf":
        return bool({LATITUDE_TAG, LONGITUDE_TAG} & _tags(content, POSITION_TAG).keys())
    return bool(re.search(rb"(?i)GPS(Lat|Long|Coord)", content))


def only_orientation(exif: bytes) -> bytes:
    """EXIF data that turns the image as `exif` does, and says nothing else. Empty if there is no turn."""
    if (orientation := orientation_in(exif)) == UPRIGHT:
        return b""
    return b"MM\0*" + struct.pack(">IHHHIH6x", 8, 1, ORIENTATION_TAG, SHORT, 1, orientation)


def unturned(chunk: Chunk) -> Chunk:
    """Changes the one value where it stands: writing EXIF anew would break the offsets in makers' notes."""
    name, content = chunk
    if name == b"eXIf":
        order = "<" if content.startswith(b"II") else ">"
        field = struct.pack(f"{order}HHI", ORIENTATION_TAG, SHORT, 1)
        before, found, after = content.partition(field)
        return name, before + found + struct.pack(f"{order}H", UPRIGHT) + after[2:] if found else content
    return name, re.sub(rb'(tiff:Orientation(?:="|>))[2-8]', rb"\g<1>1", content)


def _tags(exif: bytes, folder: int | None = None) -> dict[int, Any]:
    from PIL.Image import Exif

    tags = Exif()
    try:
        with warnings.catch_warnings(action="ignore"):
            tags.load(exif)
            return tags.get_ifd(folder) if folder else {ORIENTATION_TAG: tags.get(ORIENTATION_TAG)}
    except Exception:  # Pillow reports damage with errors of a dozen types, and viewers ignore such data.
        return {}
