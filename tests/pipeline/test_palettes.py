import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tests.pictures import badge, decoded, images, noise, opened, photo, saved
from vqimage import KMeans, Palette, build_palette, compress, quantize, vq
from vqimage.color.pixels import unpacked
from vqimage.learners.methods import PALETTE_METHODS
from vqimage.palette.pooling import pooled_histogram
from vqimage.pipeline.effort import effort_preset

SIX = ["#ffffff", "#0066ff", "#e63946", "#2a9d8f", "#ffb703", "#14213d"]


@pytest.mark.parametrize("format", ["png", "gif"])
def test_a_given_palette_is_kept_whole_and_in_order(format):
    palette = noise(1, 16)[0]
    for used in ([3, 9], [15, 0, 9]):
        image = opened(compress(saved(palette[[used]]), palette=palette, format=format).data)
        assert image.getpalette() == palette.ravel().tolist()
        assert np.asarray(image).tolist() == [used]


@pytest.mark.parametrize("format", ["png", "gif"])
def test_transparent_magenta_serves_only_transparent_pixels(format):
    palette = Palette([(255, 0, 255, 0), (0, 0, 0, 255), (255, 255, 255, 255)])
    source = np.full((20, 20, 4), (255, 0, 255, 255), np.uint8)
    source[:10] = 0
    image = opened(compress(source, palette=palette, format=format).data)
    assert image.getpalette()[:3] == [255, 0, 255]
    assert np.array_equal(np.asarray(image) == 0, source[..., 3] == 0)


@pytest.mark.parametrize("method", PALETTE_METHODS)
def test_the_flat_colours_of_a_smooth_logo_come_back_exactly(method):
    logo = Image.new("RGB", (800, 800), SIX[0])
    for place, code in enumerate(SIX[1:]):
        ImageDraw.Draw(logo).circle((130 + 130 * place, 200 + 90 * place), 120 - 18 * place, code)
    assert set(build_palette(logo.resize((200, 200), Image.Resampling.LANCZOS), 6, method).hex) == set(SIX)


def test_shares_come_largest_first():
    source = np.zeros((400, 400), np.uint8)
    source[100:] = 200
    palette = build_palette(source)
    assert (palette.hex, palette.shares.tolist()) == (["#c8c8c8", "#000000"], [0.75, 0.25])


@given(images(), st.integers(1, 255), st.sampled_from(PALETTE_METHODS), st.sampled_from(["perceptual", "srgb"]))
def test_gives_as_many_visible_colours_as_asked_or_as_there_are(source, colors, method, space):
    source[0, 0] = 255
    palette = build_palette(source, colors, method, space=space)
    assert len(set(palette.hex)) == len(palette) == min(colors, len(np.unique(source[source[..., 3] > 0], axis=0)))
    assert palette.colors[:, 3].all()
    assert palette.shares.sum() == pytest.approx(1)


def test_knn_uses_only_colours_that_occur():
    assert not vq(build_palette(photo(), 64, "knn").colors[:, :3], photo().reshape(-1, 3))[1].any()


def test_lvq_is_within_five_percent_of_kmeans():
    def error(method):
        palette = build_palette(photo(), method=method, space="srgb")
        return np.mean(vq(photo().reshape(-1, 3), palette.colors[:, :3])[1] ** 2)

    assert error("lvq") < 1.05 * error("kmeans")


@pytest.mark.parametrize("colors", [3, 16, 256])
def test_kept_colours_stay_exact(colors):
    source, keep = photo(), ["#0066ff", "#804020"]
    source[5, 5] = 0x00, 0x66, 0xFF
    for palette in (build_palette(source, colors, keep=keep), quantize(source, colors, keep=keep).palette):
        assert len(palette) == colors
        assert set(keep) <= set(palette.hex)
    assert decoded(compress(source, colors, keep=keep).data)[5, 5].tolist() == [0x00, 0x66, 0xFF, 255]


def test_one_palette_serves_many_images():
    assert set(build_palette([np.full((9, 9), level, np.uint8) for level in (0, 255)]).hex) == {"#000000", "#ffffff"}
    assert (quantize(badge(), palette=build_palette([photo(), badge()])).to_array()[0, 0, 3]) == 0


def test_memory_does_not_grow_with_the_number_of_images():
    def peak(count):
        tracemalloc.start()
        build_palette((noise(200, 300, seed=seed) for seed in range(count)), 16)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(60) < 1.3 * peak(15)


@pytest.mark.parametrize("method", [None, "lvq1", "gmlvq", "kmeans"])
def test_with_a_mask_each_entry_keeps_its_class(method):
    source = noise(60, 60) // 4
    mask = np.where(np.arange(60) < 20, "leaf", "soil")[None].repeat(60, axis=0)
    source[mask == "leaf", 1] += 150
    palette = build_palette(source, 8, method, labels=mask)
    assert np.array_equal(palette.labels[quantize(source, palette=palette, dither="none").indices], mask)


def test_a_mask_of_another_size_is_refused():
    with pytest.raises(ValueError, match="labels is 3x2"):
        build_palette(photo(), labels=np.zeros((2, 3), int))


def test_a_mask_of_16_bits_keeps_its_classes_apart():
    mask = saved((photo()[..., 1] > 100).astype(np.uint16) + 1)
    assert set(build_palette(photo(), 4, labels=mask).labels) == {1, 2}


@given(images(), st.integers(1, 300))
def test_pooling_keeps_the_count_and_the_mean_in_distinct_colours(source, cells):
    source[..., 3] = 255
    pixels, pooled = source.reshape(-1, 4), pooled_histogram(source, 1 << 19, cells)
    assert len(set(pooled.colors)) == len(pooled.colors) >= min(cells, len(np.unique(pixels, axis=0)))
    assert pooled.counts.sum() == len(pixels)
    assert np.average(unpacked(pooled.colors), 0, pooled.counts) == pytest.approx(pixels.mean(axis=0), abs=0.501)


@pytest.mark.parametrize(("effort", "allowance"), [(1, 1.15), (4, 1.02)])
def test_pooling_costs_little_error(effort, allowance):
    source = photo(400, 600)

    def error(method):
        palette = build_palette(source, method=method, space="srgb", effort=effort)
        return np.mean(vq(source.reshape(-1, 3), palette.colors[:, :3])[1] ** 2)

    assert error("kmeans") < allowance * error(KMeans())


def test_a_kmeans_object_keeps_its_own_rounds_even_if_they_are_the_efforts():
    class Same(KMeans):
        pass

    rounds = effort_preset(4).rounds
    plain, same = (build_palette(photo(), 64, kind(rounds=rounds), space="srgb") for kind in (KMeans, Same))
    assert plain.hex == same.hex
