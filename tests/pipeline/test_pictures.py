"""What holds for the picture, whether it is mapped for looks or for size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import badge, cut_out, decoded, few_colors, images, mean_gap, noise, opened, photo, rgba, visible
from vqimage import CodeBook, compress, quantize
from vqimage.learners.methods import PALETTE_METHODS
from vqimage.metrics.ssimulacra import ssimulacra2
from vqimage.remap.dither import KINDS


def quantized(source, **settings):
    return quantize(source, **settings).to_array()


def compressed(source, **settings):
    return decoded(compress(source, **settings).data)


both_ways = pytest.mark.parametrize("mapped", [quantized, compressed])


@both_ways
@pytest.mark.parametrize("count", [1, 2, 3, 16, 17, 256])
def test_an_image_that_fits_comes_back_unchanged(mapped, count):
    assert np.array_equal(mapped(few_colors(count), colors=count), few_colors(count))


@pytest.mark.parametrize(("count", "depth"), [(2, 1), (4, 2), (16, 4), (17, 8)])
def test_few_colours_take_few_bits(count, depth):
    assert compress(few_colors(count, 100, 100)).data[24] == depth


@both_ways
@pytest.mark.parametrize("colors", [4, 16, 256])
def test_a_feathered_edge_keeps_its_ends_and_gets_no_dark_dots(mapped, colors):
    source = cut_out()
    source[..., :3] = 160 + source[..., :3] // 3
    source[source[..., 3] == 0] = 0
    result = mapped(source, colors=colors)
    for level in (0, 255):
        assert (result[source[..., 3] == level, 3] == level).all()
    assert result[result[..., 3] > 32, :3].min() > 120


@both_ways
@given(images(), st.sampled_from([3, 17, 256]), st.sampled_from(KINDS), st.integers(1, 5))
def test_any_image_keeps_its_shape_its_budget_and_the_ends_of_alpha(mapped, source, colors, dither, effort):
    result = mapped(source, colors=colors, dither=dither, effort=effort)
    assert result.shape == source.shape
    assert len(np.unique(result.reshape(-1, 4), axis=0)) <= colors
    for level in (0, 255):
        assert (result[source[..., 3] == level, 3] == level).all()


def test_rgb_and_opaque_rgba_give_the_same_bytes():
    assert compress(photo()).data == compress(rgba(photo())).data


@both_ways
@pytest.mark.parametrize("colors", [32, 256])
def test_a_small_patch_beside_a_photo_keeps_its_colour(mapped, colors):
    source = photo(800, 1200)
    source[301:307, 703:709] = 0x00, 0x66, 0xFF
    assert (mapped(source, colors=colors)[301:307, 703:709] == (0x00, 0x66, 0xFF, 255)).all()


@both_ways
def test_a_small_red_region_among_purples_stays_red(mapped):
    source = noise(300, 300) // 3 + np.uint8([90, 10, 130])
    source[100:110, 100:110] = noise(10, 10) // 16 + np.uint8([220, 10, 10])
    assert mean_gap(mapped(source, colors=64)[100:110, 100:110], source[100:110, 100:110]) < 6


@both_ways
def test_white_padding_stays_exact_and_costs_the_photo_little(mapped):
    padded, inside = np.full((520, 760, 3), 255, np.uint8), np.s_[180:340, 260:500]
    padded[inside] = photo()
    result = mapped(padded).copy()
    assert ssimulacra2(rgba(photo()), result[inside]) > ssimulacra2(rgba(photo()), mapped(photo())) - 2
    result[inside] = 255
    assert (result == 255).all()


@both_ways
@pytest.mark.parametrize(
    "source",
    [
        noise(1, 1),
        photo(1, 20000),
        photo(20000, 1),
        photo(3, 40000),
        np.full((30, 30, 3), 77, np.uint8),
        photo()[..., 0],
    ],
    ids=["1x1", "row", "column", "wider than deflate's window", "one colour", "grey"],
)
def test_odd_shapes_come_out_right(mapped, source):
    assert mean_gap(mapped(source), source) < 3


@both_ways
def test_a_wholly_transparent_image_stays_so(mapped):
    assert not visible(mapped(np.dstack([noise(40, 40), np.zeros((40, 40), np.uint8)]))).any()


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("method", PALETTE_METHODS)
def test_the_bytes_do_not_depend_on_the_threads(monkeypatch, method, format):
    files = set()
    for threads in "125":
        monkeypatch.setenv("VQIMAGE_THREADS", threads)
        files.add(compress(photo(520, 300), method=method, format=format).data)
    assert len(files) == 1


def test_strips_leave_no_seam():
    ramp = (np.linspace(0, 1, 600)[:, None] * [200, 90, 255] + noise(512, 600) / 64).clip(0, 255).astype(np.uint8)
    errors = np.square(compressed(ramp, colors=32)[..., :3] - ramp.astype(float)).mean(axis=(1, 2))
    assert errors.max() < 1.5 * np.median(errors)


@pytest.mark.parametrize("method", PALETTE_METHODS)
def test_every_method_gives_a_good_picture(method):
    for source in (rgba(photo()), badge()):
        assert ssimulacra2(source, quantized(source, method=method)) > 80


def test_takes_a_users_own_learner():
    class Heaviest:
        def learn(self, points, size, *, weights=None, labels=None):
            return CodeBook(points[np.argsort(-weights)[:size]])

    assert len(quantize(photo(), 5, Heaviest()).palette) == 5


def test_an_indexed_image_converts_and_shows_itself():
    image = quantize(badge(), 40)
    assert (image.indices.dtype, image.indices.shape, image.to_pil().mode) == (np.uint8, (256, 256), "P")
    assert np.array_equal(image.to_pil().convert("RGBA"), image.to_array())
    assert np.array_equal(opened(image._repr_png_()).convert("RGBA"), image.to_array())
    assert all(code in image.palette._repr_html_() for code in image.palette.hex)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"source": np.zeros((4, 4, 5), np.uint8)}, "source"),
        ({"source": np.zeros((0, 4), np.uint8)}, "source"),
        ({"source": np.full((4, 4), np.nan)}, "source"),
        ({"source": np.full((4, 4), 300)}, "source"),
        ({"source": 7}, "source"),
        ({"colors": 0}, "colors"),
        ({"colors": 257}, "colors"),
        ({"colors": 2.5}, "colors"),
        ({"method": "median"}, "method"),
        ({"effort": 6}, "effort"),
        ({"keep": "#12"}, "keep"),
        ({"keep": "#111,#222", "colors": 1}, "keep"),
        ({"palette": []}, "palette"),
    ],
)
@pytest.mark.parametrize("call", [quantize, compress])
def test_bad_arguments_are_named(call, settings, name):
    with pytest.raises((ValueError, TypeError), match=name):
        call(**{"source": photo(8, 8)} | settings)
