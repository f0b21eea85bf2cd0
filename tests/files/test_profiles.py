"""Little CMS stands in for a colour-managed viewer."""

import io

import numpy as np
import pytest
from PIL import Image, ImageCms

from tests.pictures import decoded, mean_gap, opened, photo, saved, with_chunk
from vqimage import FileError, build_palette, compress, quantize
from vqimage.color.icc import code_point_profile

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
DISPLAY_P3 = code_point_profile(12, 13)
GREY = np.full((40, 40, 3), 128, np.uint8)


def viewed(data):
    image = opened(data)
    profile = image.info.get("icc_profile")
    return np.asarray(ImageCms.profileToProfile(image.convert("RGB"), io.BytesIO(profile) if profile else SRGB, SRGB))


def test_srgb_red_has_its_published_value_in_our_display_p3():
    red = ImageCms.profileToProfile(Image.new("RGB", (1, 1), "red"), SRGB, io.BytesIO(DISPLAY_P3))
    assert red.getpixel((0, 0)) == pytest.approx((234, 51, 35), abs=1)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "TIFF"])
def test_a_wide_profile_is_kept(format):
    data = saved(photo(), format, icc_profile=DISPLAY_P3)
    result = compress(data).data
    assert opened(result).info["icc_profile"] == quantize(data).to_pil().info["icc_profile"] == DISPLAY_P3
    assert mean_gap(viewed(result), viewed(data)) < 4 < mean_gap(decoded(result), viewed(data))


def test_a_profile_of_srgb_is_dropped():
    assert compress(saved(photo(), icc_profile=SRGB.tobytes())).data == compress(saved(photo())).data


def test_code_points_become_a_profile():
    result = compress(with_chunk(saved(photo()), b"cICP", bytes([12, 13, 0, 1]))).data
    assert mean_gap(viewed(result), viewed(saved(photo(), icc_profile=DISPLAY_P3))) < 3


def test_hdr_is_refused():
    with pytest.raises(FileError, match="HDR"):
        compress(with_chunk(saved(photo()), b"cICP", bytes([9, 16, 0, 1])))


def test_gamma_stays_with_a_png_and_is_applied_for_a_gif():
    linear = with_chunk(saved(GREY), b"gAMA", (100_000).to_bytes(4))
    assert opened(compress(linear).data).info["gamma"] == 1
    assert decoded(compress(linear, format="gif").data)[0, 0, 0] == pytest.approx(188, abs=1)


def test_hex_colours_are_srgb_whatever_the_images_profile():
    data = saved(np.full((9, 9, 3), (200, 100, 60), np.uint8), icc_profile=DISPLAY_P3)
    shown = viewed(data)[0, 0]
    assert np.array_equal(build_palette(data).colors[0, :3], shown)
    assert np.array_equal(viewed(compress(data, palette=[(200, 100, 60), shown]).data)[0, 0], shown)


@pytest.mark.parametrize(
    "profile", [b"rubbish", ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()], ids=["rubbish", "lab"]
)
def test_a_profile_that_does_not_fit_never_reaches_the_result(profile):
    assert b"iCCP" not in compress(saved(photo(), "JPEG", icc_profile=profile)).data
