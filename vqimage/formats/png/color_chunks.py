"""What PNG's colour chunks say of the stored values."""

import numpy as np

from vqimage.color import icc_writer
from vqimage.color.icc import (
    HDR_CURVES,
    SRGB_PRIMARIES,
    built_profile,
    code_point_profile,
    gamut,
    opened,
    pixels_in_srgb,
)
from vqimage.color.space import LINEAR_LIGHT, STORED
from vqimage.core.arrays import Bytes
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.chunks import Chunk

ColorTags = tuple[Chunk, ...]

# A tone curve that stores mid-grey below this level has too few dark levels for 8 bits.
DARKEST_MID_GREY = 90
# The numbers that ITU-T H.273 assigns. 2 is "unspecified".
ASSIGNED_PRIMARIES, ASSIGNED_CURVES = (1, *range(4, 13), 22), (1, *range(4, 19))


def is_specific(code_points: bytes) -> bool:
    """Whether a cICP chunk names a colour space. Otherwise browsers go by the other colour chunks."""
    primaries, curve, _, full_range = code_points
    return curve in HDR_CURVES or (primaries in ASSIGNED_PRIMARIES and curve in ASSIGNED_CURVES and bool(full_range))


def profile_of(color: ColorTags) -> bytes | None:
    """The ICC profile that PNG's colour chunks amount to, in their order of rank. None stands for sRGB."""
    tags = dict(color)
    if b"cICP" in tags:
        return code_point_profile(*tags[b"cICP"][:2], on_monitor=True)
    if b"iCCP" in tags:
        return png_chunks.profile_in(tags[b"iCCP"])
    if b"sRGB" in tags or b"gAMA" not in tags:  # Browsers ignore primaries that come without a gamma.
        return None
    gamma = int.from_bytes(tags[b"gAMA"]) / 100_000
    # Encoders write a gamma of 1/2.2 and these primaries when they mean sRGB.
    exponent = None if gamma == 0 or abs(gamma - 1 / 2.2) < 0.01 else 1 / gamma
    primaries = np.frombuffer(tags[b"cHRM"], ">u4").reshape(4, 2) / 100_000 if b"cHRM" in tags else SRGB_PRIMARIES
    usable = primaries[0, 1] > 0 and primaries.max() <= 1 and abs(np.linalg.det(primaries[2:] - primaries[1])) > 1e-3
    return built_profile(primaries if usable else SRGB_PRIMARIES, exponent)


def evened_out(color: ColorTags) -> tuple[Bytes, ColorTags] | None:
    """For 16-bit values with a profile in nearly linear light: their 8-bit values on sRGB's curve, and new tags."""
    if not {b"iCCP", b"cICP"} & dict(color).keys() or not (profile := profile_of(color)):
        return None
    if gamut(profile) == "unusable" or not (described := opened(profile).profile).is_matrix_shaper:
        return None
    if not (described.red_colorant and described.green_colorant and described.blue_colorant):
        return None
    greys = pixels_in_srgb(STORED.astype(np.uint8).repeat(4).reshape(1, 256, 4), profile)[0, :, 1]
    if greys[DARKEST_MID_GREY] < 128:
        return None
    light = np.interp(np.arange(65536) / 257, STORED, LINEAR_LIGHT[greys])
    colorants = np.array([described.red_colorant[0], described.green_colorant[0], described.blue_colorant[0]])
    curve = np.interp(light, LINEAR_LIGHT, STORED).round().astype(np.uint8)
    return curve, (png_chunks.profile_chunk(icc_writer.rgb_profile(colorants, LINEAR_LIGHT)),)
