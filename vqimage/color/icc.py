"""ICC profiles: making one from primaries and a curve, finding how wide one is, and converting to sRGB."""

from __future__ import annotations

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from vqimage.color import icc_writer
from vqimage.color.space import LINEAR_LIGHT, STORED
from vqimage.core.arrays import Bytes, Floats
from vqimage.core.errors import FileError

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageCms import ImageCmsProfile

# By their numbers in ITU-T H.273: the (x, y) of white, red, green and blue, and the exponents of tone curves.
D65 = (0.3127, 0.3290)
SRGB_PRIMARIES = np.array([D65, (0.64, 0.33), (0.30, 0.60), (0.15, 0.06)])
PRIMARIES = {
    1: SRGB_PRIMARIES,
    2: SRGB_PRIMARIES,
    4: np.array([(0.310, 0.316), (0.67, 0.33), (0.21, 0.71), (0.14, 0.08)]),
    5: np.array([D65, (0.64, 0.33), (0.29, 0.60), (0.15, 0.06)]),
    6: np.array([D65, (0.630, 0.340), (0.310, 0.595), (0.155, 0.070)]),
    7: np.array([D65, (0.630, 0.340), (0.310, 0.595), (0.155, 0.070)]),
    9: np.array([D65, (0.708, 0.292), (0.170, 0.797), (0.131, 0.046)]),
    11: np.array([(0.314, 0.351), (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)]),
    12: np.array([D65, (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)]),
    22: np.array([D65, (0.630, 0.340), (0.295, 0.605), (0.155, 0.077)]),
}
EXPONENTS = {4: 2.2, 5: 2.8, 8: 1.0}
# Chromium shows television's curves as sRGB's in an AVIF file, and as a studio monitor would in a PNG file.
TELEVISION_CURVES, MONITOR_EXPONENT = (1, 6, 11, 14, 15), 2.4
CURVES_SHOWN_AS_SRGB = (2, 7, 13, *TELEVISION_CURVES)
HDR_CURVES = (16, 18)

# Profiles of sRGB differ this much among themselves, in 8-bit levels.
SAME_WITHIN = 3
# A profile is wide if a trip through sRGB moves one of its colours this far.
CLIPPED_FROM = 8


def code_point_profile(primaries: int, curve: int, *, on_monitor: bool = False) -> bytes | None:
    if curve in HDR_CURVES:
        raise FileError("the image is HDR, which a palette cannot hold: export it as SDR first")
    if primaries not in PRIMARIES or curve not in (*EXPONENTS, *CURVES_SHOWN_AS_SRGB):
        raise FileError(f"the image's colour space (CICP {primaries}/{curve}) is not supported: export it as sRGB")
    exponent = MONITOR_EXPONENT if on_monitor and curve in TELEVISION_CURVES else EXPONENTS.get(curve)
    return built_profile(PRIMARIES[primaries], exponent)


def is_grey(profile: bytes) -> bool:
    return profile[16:20] == b"GRAY"


def image_in_srgb(image: Image, profile: bytes) -> Image:
    """A grey, RGB or CMYK image as sRGB. Raises `PyCMSError` if the profile does not describe it."""
    from PIL import ImageCms

    return (
        ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    )


def pixels_in_srgb(pixels: Bytes, profile: bytes) -> Bytes:
    from PIL.Image import fromarray

    image = fromarray(pixels)
    if is_grey(profile):
        image = image.getchannel(1)
    result = np.array(image_in_srgb(image, profile).convert("RGBA"))
    result[..., 3] = pixels[..., 3]
    return result


@lru_cache(8)
def gamut(profile: bytes) -> str:
    """One of "srgb", "narrow", "wide" and "unusable", found by trying the profile on a lattice of colours."""
    from PIL import ImageCms
    from PIL.Image import fromarray

    lattice = (np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * 51).copy()
    try:
        if is_grey(profile):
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


def opened(profile: bytes) -> ImageCmsProfile:
    from PIL.ImageCms import ImageCmsProfile

    return ImageCmsProfile(io.BytesIO(profile))


def built_profile(primaries: Floats, exponent: float | None) -> bytes | None:
    if exponent is None and np.abs(primaries - SRGB_PRIMARIES).max() < 0.002:
        return None
    light = LINEAR_LIGHT if exponent is None else (STORED / 255) ** exponent
    return icc_writer.rgb_profile(icc_writer.colorants_of(primaries), light)
