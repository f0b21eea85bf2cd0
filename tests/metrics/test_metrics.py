import numpy as np
import pytest
from hypothesis import given

from tests.pictures import SAMPLES, decoded, images, noise, photo, rgba
from vqimage.color.space import space_named
from vqimage.metrics.differences import cielab, differences
from vqimage.metrics.ssimulacra import ssimulacra2


@pytest.mark.parametrize("name", ["perceptual", "srgb", "linear"])
def test_opaque_colours_come_back_from_their_points(name):
    colors, space = rgba(noise(1, 5000))[0], space_named(name)
    assert np.array_equal(space.colors(space.points(colors)), colors)


def test_distance_with_alpha_is_the_mean_error_over_black_and_white():
    colors = noise(2, 100, 4)
    first, second = (space_named("srgb").points(row) for row in colors)
    alpha = colors[..., 3:] / 255
    errors = [
        (np.diff(colors[..., :3] * alpha + level * (1 - alpha), axis=0)[0] ** 2).sum(axis=1) for level in (0, 255)
    ]
    assert np.allclose(((first - second) ** 2).sum(axis=1), np.mean(errors, axis=0), rtol=1e-4)


@given(images())
def test_an_image_of_any_size_scores_100_against_itself_and_less_when_changed(pixels):
    assert ssimulacra2(pixels, pixels) == pytest.approx(100)
    assert ssimulacra2(pixels, pixels ^ np.uint8(0x90)) < 99


@pytest.mark.parametrize(
    ("picture", "step", "by_vszip"),
    [
        ("photo", 2, 96.93),
        ("photo", 8, 83.52),
        ("photo", 32, 19.28),
        ("badge", 2, 95.63),
        ("badge", 8, 78.47),
        ("badge", 32, 34.82),
    ],
)
def test_the_score_of_coarser_levels_is_that_of_vszip(picture, step, by_vszip):
    original = decoded((SAMPLES / f"{picture}.png").read_bytes())
    result = np.dstack([original[..., :3] // step * step + step // 2, original[..., 3]])
    assert ssimulacra2(original, result) == pytest.approx(by_vszip, abs=0.25)


def test_the_score_falls_as_levels_get_coarser():
    scores = [ssimulacra2(rgba(photo()), rgba(photo() // step * step)) for step in (2, 4, 8, 16, 32)]
    assert scores == sorted(scores, reverse=True)


def test_cielab_of_known_colours():
    red_and_white = np.array([[255, 255], [0, 255], [0, 255]], np.uint8)
    assert np.allclose(cielab(red_and_white).T, [[53.24, 80.09, 67.20], [100, 0, 0]], atol=0.05)


def test_squared_error_is_for_each_channel():
    assert differences(rgba(np.full((3, 3), 10, np.uint8)), rgba(np.full((3, 3), 13, np.uint8))).mse == 9
