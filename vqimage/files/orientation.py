"""Turns a picture the way its EXIF data says that it is to be shown."""

from dataclasses import replace

import numpy as np

from vqimage.color.pixels import packed, unpacked
from vqimage.core.arrays import Array
from vqimage.formats.exif import UPRIGHT, orientation_in, unturned
from vqimage.formats.picture import Picture

FIRST_SIDEWAYS = 5
# The orientations that mirror the stored rows, and the stored columns.
ROWS_REVERSED, COLUMNS_REVERSED = (3, 4, 6, 7), (2, 3, 7, 8)


def upright(picture: Picture) -> Picture:
    """The upright picture, with tags that no longer ask for a turn."""
    tags, stored = picture.tags, picture.stored
    exif = next((content for name, content in tags.private if name == b"eXIf"), None)
    if not exif or (orientation := orientation_in(exif)) == UPRIGHT:
        return picture

    def turned(values: Array) -> Array:
        values = np.flip(values, (0,) * (orientation in ROWS_REVERSED) + (1,) * (orientation in COLUMNS_REVERSED))
        return values.swapaxes(0, 1) if orientation >= FIRST_SIDEWAYS else values

    if orientation >= FIRST_SIDEWAYS:
        tags = tags._replace(
            resolution=tuple((name, dots[4:8] + dots[:4] + dots[8:]) for name, dots in tags.resolution)
        )
    tags = tags._replace(private=tuple(map(unturned, tags.private)))
    picture = picture.changed(lambda pixels: unpacked(turned(packed(pixels))), tags)
    return replace(picture, stored=stored and stored._replace(samples=turned(stored.samples)))
