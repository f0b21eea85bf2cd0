import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tests.pictures import SAMPLES, images, noise, photo
from vqimage import Palette, build_palette, quantize
from vqimage.learners.methods import PALETTE_METHODS
from vqimage.metrics.differences import cielab

FLATS = ["#ffffff", "#f4f4f4", "#0066ff", "#e63946", "#2a9d8f", "#14213d"]


def distinct(source, colors=8, **settings):
    return build_palette(source, colors, space="distinct", **settings)


def logo(ground):
    image = Image.new("RGBA", (800, 800), ground)
    for place, code in enumerate(FLATS[1:]):
        ImageDraw.Draw(image).circle((130 + 130 * place, 200 + 90 * place), 120 - 18 * place, code)
    return image.resize((200, 200), Image.Resampling.LANCZOS)


@given(images(), st.integers(1, 20), st.sampled_from(PALETTE_METHODS))
def test_entries_are_opaque_distinct_and_occur(source, colors, method):
    source[0, 0] = 255
    palette = distinct(source, colors, method=method)
    assert 1 <= len(set(palette.hex)) == len(palette) <= colors
    assert (palette.colors[:, 3] == 255).all()
    assert set(map(bytes, palette.colors[:, :3])) <= set(map(bytes, source[source[..., 3] > 0][:, :3]))
    assert (np.diff(palette.shares) <= 0).all()


@pytest.mark.parametrize("method", PALETTE_METHODS)
def test_flat_colours_come_back_exactly_and_before_their_blends(method):
    assert set(distinct(logo(FLATS[0]), 6, method=method).hex) == set(FLATS)


def test_a_colour_comes_once_whatever_its_alpha():
    source = np.zeros((30, 30, 4), np.uint8)
    source[..., 2], source[..., 3] = 200, np.linspace(1, 255, 30)
    assert distinct(source).hex == ["#0000c8"]


@pytest.mark.parametrize("space", ["distinct", "perceptual", "srgb"])
def test_a_pixel_counts_by_its_alpha(space):
    palette = build_palette(np.array([[(255, 0, 0, 255), *[(0, 0, 0, 17)] * 5]], np.uint8), space=space)
    assert (palette.hex[0], palette.shares.tolist()) == ("#ff0000", pytest.approx([0.75, 0.25]))


def test_a_faint_shadow_is_not_among_the_main_colours():
    assert distinct(SAMPLES / "badge.png", 5).colors[1, :3].max() > 100


def test_small_vivid_things_are_found_and_specks_are_not():
    source = (photo(200, 300) * 0.7).astype(np.uint8)
    source[10:30, 10:25] = noise(20, 15) // 16 + (20, 170, 60)
    source[50:70, 10:25] = noise(20, 15) // 16 + (40, 70, 200)
    source[100, 100] = 255, 0, 255
    colors = distinct(source).colors[:, :3].astype(int)
    for wanted in ((28, 178, 68), (48, 78, 208)):
        assert np.abs(colors - wanted).max(axis=1).min() <= 8
    assert [255, 0, 255] not in colors.tolist()


def test_a_photos_entries_lie_clearly_apart():
    places = cielab(distinct(SAMPLES / "photo.png").colors.T[:3]).T
    assert len(places) == 8
    assert np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1].min() > 10


def test_it_obeys_keep_a_master_and_bits():
    assert "#123456" in distinct(photo(), keep="#123456").hex
    master = Palette(noise(1, 60)[0])
    assert set(distinct(photo(), palette=master).hex) <= set(master.hex)
    assert not (distinct(photo(), bits=444).colors % 17).any()


def test_an_image_can_be_mapped_to_its_distinct_colours():
    assert quantize(photo(), 6, space="distinct", effort=4).palette.hex == distinct(photo(), 6).hex


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("kodim03", [(190, 205, 20), (215, 55, 25), (85, 150, 60), (245, 65, 110), (65, 85, 125)]),
        ("kodim05", [(185, 30, 45), (85, 140, 60), (210, 170, 40), (50, 60, 95)]),
    ],
)
def test_the_caps_and_the_bikes_are_named(corpus, name, wanted):
    colors = distinct(corpus / "photos" / f"{name}.png").colors[:, :3].astype(int)
    assert max(np.abs(colors - color).max(axis=1).min() for color in wanted) < 40
