"""Turns a picture the way its EXIF data says that it is to be shown."""

import re
import struct
import warnings

import numpy as np

from vqimage.core.arrays import Bytes
from vqimage.formats.picture import Picture
from vqimage.formats.png.chunks import Chunk

ORIENTATION_TAG = 0x0112
# For each orientation, the name of Pillow's transposition that undoes it.
UNDOING = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_270",
    7: "TRANSVERSE",
    8: "ROTATE_90",
}
FIRST_SIDEWAYS = 5


def upright(picture: Picture) -> Picture:
    """The upright picture, with tags that no longer ask for a turn."""
    tags = picture.tags
    if not (stored := dict(tags.private).get(b"eXIf")):
        return picture
    from PIL import Image

    exif = Image.Exif()
    try:
        with warnings.catch_warnings(action="ignore"):
            exif.load(stored)
            orientation = exif.get(ORIENTATION_TAG)
    except (SyntaxError, ValueError, OSError, struct.error):  # Viewers ignore EXIF data that is damaged.
        return picture
    if orientation not in UNDOING:
        return picture

    def turn(pixels: Bytes) -> Bytes:
        return np.asarray(Image.fromarray(pixels).transpose(Image.Transpose[UNDOING[orientation]]))

    if orientation >= FIRST_SIDEWAYS:
        tags = tags._replace(
            resolution=tuple((name, dots[4:8] + dots[:4] + dots[8:]) for name, dots in tags.resolution)
        )
    return picture.changed(turn, tags._replace(private=tuple(map(_unturned, tags.private))))


def _unturned(chunk: Chunk) -> Chunk:
    """Changes the one value where it stands: writing EXIF anew would break the offsets in makers' notes."""
    name, content = chunk
    if name == b"eXIf":
        order = "<" if content.startswith(b"II") else ">"
        field = struct.pack(f"{order}HHI", ORIENTATION_TAG, 3, 1)
        before, found, after = content.partition(field)
        return name, before + found + struct.pack(f"{order}H", 1) + after[2:] if found else content
    return name, re.sub(rb'(tiff:Orientation(?:="|>))[2-8]', rb"\g<1>1", content)
