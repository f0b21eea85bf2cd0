"""Colour management. A picture keeps its colour tags where sRGB would lose something, and is otherwise converted."""

from __future__ import annotations

import io
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from vqimage.color import icc_writer
from vqimage.color.space import LINEAR_LIGHT, STORED
from vqimage.core.arrays import Bytes, Floats
from vqimage.core.errors import FileError
from vqimage.formats.picture import Picture
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.chunks import Chunk

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageCms import ImageCmsProfile

ColorTags = tuple[Chunk, ...]

# By their numbers in ITU-T H.273: the (x, y) of white, red, green and blue, and the exponents of tone curves.
D65 = (0.3127, 0.3290)
SRGB_PRIMARIES = np.array([D65, (0.64, 0.33), (0.30, 0.60), (0.15, 0.06)])
PRIMARIES = {
    1: SRGB_PRIMARIES,
    2: SRGB_PRIMARIES,
    5: np.array([D65, (0.64, 0.33), (0.29, 0.60), (0.15, 0.06)]),
    6: np.array([D65, (0.630, 0.340), (0.310, 0.595), (0.155, 0.070)]),
    9: np.array([D65, (0.708, 0.292), (0.170, 0.797), (0.131, 0.046)]),
    11: np.array([(0.314, 0.351), (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)]),
    12: np.array([D65, (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)]),
}
EXPONENTS = {4: 2.2, 5: 2.8, 8: 1.0}
CURVES_SHOWN_AS_SRGB = (1, 2, 6, 13, 14, 15)
HDR_CURVES = (16, 18)

# Profiles of sRGB differ this much among themselves, in 8-bit levels.
SAME_WITHIN = 3
# A profile is wide if a trip through sRGB moves one of its colours this far.
CLIPPED_FROM = 8
# A tone curve that stores mid-grey below this level has too few dark levels for 8 bits.
DARKEST_MID_GREY = 90


def settled(picture: Picture) -> Picture:
    """The picture with only such an ICC profile as is RGB and wider than sRGB."""
    tags = dict(picture.tags.color)
    if b"cICP" in tags:  # More viewers know a profile than this chunk.
        profile = profile_of(picture.tags.color)
        return _tagged(picture, (png_chunks.profile_chunk(profile),) if profile else ())
    if b"iCCP" not in tags:
        return picture
    profile = png_chunks.profile_in(tags[b"iCCP"])
    match _gamut(profile):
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
    return picture.changed(lambda pixels: _pixels_in_srgb(pixels, profile), picture.tags._replace(color=()))


def profile_of(color: ColorTags) -> bytes | None:
    """The ICC profile that PNG's colour chunks amount to, in their order of rank. None stands for sRGB."""
    tags = dict(color)
    if b"cICP" in tags:
        return code_point_profile(*tags[b"cICP"][:2], full_range=bool(tags[b"cICP"][3]))
    if b"iCCP" in tags:
        return png_chunks.profile_in(tags[b"iCCP"])
    if b"sRGB" in tags:
        return None
    gamma = int.from_bytes(tags.get(b"gAMA", b"")) / 100_000
    # Encoders write a gamma of 1/2.2 and these primaries when they mean sRGB.
    exponent = None if gamma == 0 or abs(gamma - 1 / 2.2) < 0.01 else 1 / gamma
    primaries = np.frombuffer(tags[b"cHRM"], ">u4").reshape(4, 2) / 100_000 if b"cHRM" in tags else SRGB_PRIMARIES
    usable = primaries[0, 1] > 0 and primaries.max() <= 1 and abs(np.linalg.det(primaries[2:] - primaries[1])) > 1e-3
    return _built(primaries if usable else SRGB_PRIMARIES, exponent)


def code_point_profile(primaries: int, curve: int, *, full_range: bool) -> bytes | None:
    if curve in HDR_CURVES:
        raise FileError("the image is HDR, which a palette cannot hold: export it as SDR first")
    if primaries not in PRIMARIES or curve not in (*EXPONENTS, *CURVES_SHOWN_AS_SRGB) or not full_range:
        raise FileError(f"the image's colour space (CICP {primaries}/{curve}) is not supported: export it as sRGB")
    return _built(PRIMARIES[primaries], EXPONENTS.get(curve))


def evened_out(color: ColorTags) -> tuple[Bytes, ColorTags] | None:
    """For 16-bit values with a profile in nearly linear light: their 8-bit values on sRGB's curve, and new tags."""
    if not {b"iCCP", b"cICP"} & dict(color).keys() or not (profile := profile_of(color)):
        return None
    if _gamut(profile) == "unusable" or not (described := _opened(profile).profile).is_matrix_shaper:
        return None
    if not (described.red_colorant and described.green_colorant and described.blue_colorant):
        return None
    greys = _pixels_in_srgb(STORED.astype(np.uint8).repeat(4).reshape(1, 256, 4), profile)[0, :, 1]
    if greys[DARKEST_MID_GREY] < 128:
        return None
    light = np.interp(np.arange(65536) / 257, STORED, LINEAR_LIGHT[greys])
    colorants = np.array([described.red_colorant[0], described.green_colorant[0], described.blue_colorant[0]])
    curve = np.interp(light, LINEAR_LIGHT, STORED).round().astype(np.uint8)
    return curve, (png_chunks.profile_chunk(icc_writer.rgb_profile(colorants, LINEAR_LIGHT)),)


def image_in_srgb(image: Image, profile: bytes) -> Image:
    """A grey, RGB or CMYK image as sRGB. Raises `PyCMSError` if the profile does not describe it."""
    from PIL import ImageCms

    return (
        ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    )


def _pixels_in_srgb(pixels: Bytes, profile: bytes) -> Bytes:
    from PIL.Image import fromarray

    image = fromarray(pixels)
    if _opened(profile).profile.xcolor_space == "GRAY":
        image = image.getchannel(1)
    result = np.array(image_in_srgb(image, profile).convert("RGBA"))
    result[..., 3] = pixels[..., 3]
    return result


@lru_cache(8)
def _gamut(profile: bytes) -> str:
    """One of "srgb", "narrow", "wide" and "unusable", found by trying the profile on a lattice of colours."""
    from PIL import ImageCms
    from PIL.Image import fromarray

    lattice = (np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * 51).copy()
    try:
        if _opened(profile).profile.xcolor_space == "GRAY":
            image_in_srgb(fromarray(lattice[..., 0]), profile)
            return "narrow"
        shown = image_in_srgb(fromarray(lattice), profile)
    except (OSError, ValueError, ImageCms.PyCMSError):
        return "unusable"
    if np.abs(np.asarray(shown, int) - lattice).max() <= SAME_WITHIN:
        return "srgb"
    try:
        back = ImageCms.profileToProfile(shown, ImageCms.createProfile("sRGB"), io.BytesIO(profile))
    except ImageCms.PyCMSError:  # A camera's or scanner's profile may lead one way only.
        return "wide"
    return "wide" if np.abs(np.asarray(back, int) - lattice).max() >= CLIPPED_FROM else "narrow"


def _opened(profile: bytes) -> ImageCmsProfile:
    from PIL.ImageCms import ImageCmsProfile

    return ImageCmsProfile(io.BytesIO(profile))


def _built(primaries: Floats, exponent: float | None) -> bytes | None:
    if exponent is None and np.abs(primaries - SRGB_PRIMARIES).max() < 0.002:
        return None
    light = LINEAR_LIGHT if exponent is None else (STORED / 255) ** exponent
    return icc_writer.rgb_profile(icc_writer.colorants_of(primaries), light)


def _tagged(picture: Picture, color: ColorTags) -> Picture:
    return replace(picture, tags=picture.tags._replace(color=color))
