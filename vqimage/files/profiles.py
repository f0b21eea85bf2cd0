"""Colour management. A picture keeps its colour tags where sRGB would lose something, and is otherwise converted."""

from dataclasses import replace

from vqimage.color.icc import gamut, is_grey, pixels_in_srgb
from vqimage.formats.picture import Picture
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.color_chunks import ColorTags, profile_of

SRGB_PRIMARIES_NUMBER = 1


def settled(picture: Picture, *, keep_profile: bool = False) -> Picture:
    """The picture with only such an ICC profile as is RGB and, unless `keep_profile`, wider than sRGB."""
    tags = dict(picture.tags.color)
    if b"cICP" in tags:
        if not (profile := profile_of(picture.tags.color)):
            return _tagged(picture, ())
        # More viewers know a profile than this chunk. Where it names only a curve, those others are better off without.
        only_curve = tags[b"cICP"][0] == SRGB_PRIMARIES_NUMBER
        return _tagged(picture, ((b"cICP", tags[b"cICP"]) if only_curve else png_chunks.profile_chunk(profile),))
    if b"iCCP" not in tags:
        return picture
    profile = png_chunks.profile_in(tags[b"iCCP"])
    match gamut(profile):
        case "narrow" if is_grey(profile) or not keep_profile:
            return replace(in_srgb(picture), stored=picture.stored)
        case "wide" | "narrow":
            return _tagged(picture, (png_chunks.profile_chunk(profile),))
        case "srgb":
            color: ColorTags = ()
        case _:
            color = tuple(chunk for chunk in tags.items() if chunk[0] != b"iCCP")
    return replace(_tagged(picture, color), stored=picture.stored and picture.stored._replace(color=color))


def in_srgb(picture: Picture) -> Picture:
    if (profile := profile_of(picture.tags.color)) is None:
        return picture
    return picture.changed(lambda pixels: pixels_in_srgb(pixels, profile), picture.tags._replace(color=()))


def _tagged(picture: Picture, color: ColorTags) -> Picture:
    return replace(picture, tags=picture.tags._replace(color=color))
