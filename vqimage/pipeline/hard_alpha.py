"""For a format whose pixels are either opaque or transparent."""

from dataclasses import dataclass

from vqimage.color.pixels import without_soft_alpha
from vqimage.formats.picture import Picture
from vqimage.palette.palette import Color


@dataclass(frozen=True)
class HardAlphaPicture(Picture):
    """It remembers what it was made from, since a result is scored against that."""

    soft: Picture | None = None
    matte: Color | None = None


def with_hard_alpha(picture: Picture, matte: Color | None) -> Picture:
    hard = picture.changed(lambda pixels: without_soft_alpha(pixels, matte))
    return HardAlphaPicture(**vars(hard), soft=picture, matte=matte)
