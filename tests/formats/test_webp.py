import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

from tests import drawings
from tests.pictures import badge, decoded, few_colors, images, opened, photo, rgba, saved, visible
from vqimage import FileError, compress
from vqimage.color.icc import code_point_profile


@settings(max_examples=15)
@given(images())
def test_it_shows_the_pixels_that_the_png_would(source):
    webp, png = (decoded(compress(source, format=format, effort=2).data) for format in ("webp", "png"))
    assert np.array_equal(visible(webp), visible(png))


@pytest.mark.parametrize("source", [badge(), drawings.screenshot()], ids=["alpha", "text"])
def test_it_is_smaller_than_the_png_and_than_plain_lossless_webp(source):
    size = len(compress(source, format="webp").data)
    assert size < min(len(compress(source).data), len(saved(source, "WEBP", lossless=True)))


def test_colours_that_fit_stay_exact_and_lossless_keeps_them_all():
    assert np.array_equal(decoded(compress(few_colors(200), format="webp").data), few_colors(200))
    assert np.array_equal(decoded(compress(photo(), format="webp", lossless=True).data), rgba(photo()))


def test_a_wide_profile_stays_and_exif_only_on_request():
    profile, exif = code_point_profile(12, 13), Image.Exif()
    exif[0x010F] = "A camera"
    source = saved(photo(), icc_profile=profile, exif=exif)
    plain, kept = (opened(compress(source, format="webp", keep_metadata=keep).data) for keep in (False, True))
    assert plain.info["icc_profile"] == kept.info["icc_profile"] == profile
    assert (dict(plain.getexif()), dict(kept.getexif())) == ({}, {0x010F: "A camera"})


def test_the_outputs_name_asks_for_it(run, folder):
    run("compress", "badge.png", "-o", "badge.webp")
    assert Image.open(folder / "badge.webp").format == "WEBP"


def test_a_side_past_the_formats_limit_is_refused():
    with pytest.raises(FileError, match="16,383"):
        compress(np.zeros((1, 16384), np.uint8), format="webp")
