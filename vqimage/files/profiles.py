"""Colour management. A picture keeps its colour tags where sRGB would lose something, and is otherwise converted."""

from dataclasses import replace

from vqimage.color.icc import gamut, pixels_in_srgb
from vqimage.formats.picture import Picture
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.color_chunks import ColorTags, profile_of


def settled(picture: Picture) -> Picture:
    """The picture with only such an ICC profile as is RGB and wider than sRGB."""
    tags = dict(picture.tags.color)
    if b"cICP" in tags:  # More viewers know a profile than this chunk.
        profile = profile_of(picture.tags.color)
        return _tagged(picture, (png_chunks.profile_chunk(profile),) if profile else ())
    if b"iCCP" not in tags:
        return picture
    profile = png_chunks.profile_in(tags[b"iCCP"])
    match gamut(profile):
        case "wide":
            return _tagged(picture, (png_chunks.profile_chunk(profile),))
        case "narrow":
            return in_srgb(picture)
        case "srgb":
            return _tagged(picture, ())
    return _tagged(picture, tuple(chunk for chunk in tags.items() if chunk[0] != b"iCCP"))


def in_srgb(picture: Picture) -> Picture:
    if (profile := profile_of(picture.tags.color)) is None:
        return picture
    return picture.changed(lambda pixels: pixels_in_srgb(pixels, profile), picture.tags._replace(color=()))


def _tagged(picture: Picture, color: ColorTags) -> Picture:
    return replace(picture, tags=picture.tags._replace(color=color))
