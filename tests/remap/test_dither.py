import numpy as np
import pytest
from hypothesis import given
from scipy.ndimage import gaussian_filter

from tests.pictures import images, noise, photo
from vqimage import quantize, vq
from vqimage.remap.dither import KINDS

MIXING = ["floyd-steinberg", "bayer", "blue-noise"]
GREY = np.full((128, 128), 128, np.uint8)
BLACK_AND_WHITE = "#000,#fff"


@pytest.mark.parametrize("kind", MIXING)
def test_mid_grey_becomes_half_white_or_a_fifth_in_linear_light(kind):
    assert quantize(GREY, palette=BLACK_AND_WHITE, dither=kind, space="srgb").indices.mean() == pytest.approx(
        0.5, abs=0.02
    )
    assert quantize(GREY, palette=BLACK_AND_WHITE, dither=f"{kind}:linear").indices.mean() == pytest.approx(
        0.216, abs=0.01
    )


@pytest.mark.parametrize("kind", KINDS)
def test_no_strength_is_no_dither(kind):
    palette = noise(1, 20)[0]
    plain, weak = (quantize(photo(), palette=palette, dither=dither).indices for dither in ("none", f"{kind}:0"))
    assert np.array_equal(plain, weak)


@pytest.mark.parametrize("kind", ["auto", "atkinson", *MIXING])
def test_from_afar_dithering_is_nearer_to_the_source(kind):
    def error(dither):
        result = quantize(photo(), 16, dither=dither).to_array()[..., :3]
        return np.square(gaussian_filter(result - photo().astype(float), (2, 2, 0))).mean()

    assert error(kind) < 0.8 * error("none")


@given(images())
def test_without_dither_each_pixel_gets_its_nearest_entry(pixels):
    colors, palette = pixels[..., :3], noise(1, 37)[0]
    indices = quantize(colors, palette=palette, dither="none", space="srgb").indices
    assert np.array_equal(indices.ravel(), vq(colors.reshape(-1, 3), palette)[0])


@pytest.mark.parametrize("kind", KINDS)
def test_white_takes_the_true_nearest_of_two_near_greys(kind):
    assert quantize(np.full((9, 9), 255, np.uint8), palette="#fcfcfc,#ffffff", dither=kind).indices.all()


@pytest.mark.parametrize("dither", ["fancy", "bayer:2", "bayer:x", "bayer:0.5:0.5", "bayer:nan"])
def test_a_bad_dither_is_named(dither):
    with pytest.raises(ValueError, match="dither"):
        quantize(GREY, dither=dither)


@pytest.mark.parametrize("kind", ["auto", *MIXING])
@pytest.mark.parametrize("level", [20, 128, 240])
def test_grey_stays_grey_on_an_e_ink_panel(kind, level):
    panel = "#000,#fff,#0f0,#00f,#f00,#ff0,#ff8000"
    result = quantize(np.full((128, 128), level, np.uint8), palette=panel, dither=kind).to_array()
    assert result[..., :3].mean(axis=(0, 1)) == pytest.approx(level, abs=7)
