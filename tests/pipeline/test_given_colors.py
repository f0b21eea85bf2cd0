from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.pictures import badge, images, noise, photo
from vqimage import Palette, build_palette, quantize, vq
from vqimage.learners.methods import PALETTE_METHODS


def error(source, colors):
    return np.mean(vq(source.reshape(-1, 3), np.asarray(colors)[:, :3])[1] ** 2)


def rounded(colors, bits):
    """The top bits of each channel, repeated."""
    depths = np.array([int(digit) for digit in str(bits)])
    top = np.asarray(colors)[..., :3].astype(int) >> (8 - depths) << (8 - depths)
    return top | top >> depths | top >> 2 * depths | top >> 3 * depths


@pytest.mark.parametrize("method", PALETTE_METHODS)
def test_the_best_of_a_small_master_are_found(method):
    master, source = noise(1, 12, seed=3)[0], photo(40, 60)
    best = min(error(source, three) for three in combinations(master, 3))
    assert error(source, build_palette(source, 3, method, space="srgb", palette=master).colors) < 1.01 * best


@given(images(), st.integers(2, 40), st.sampled_from(PALETTE_METHODS), st.sampled_from([50, 4096]))
def test_every_entry_is_the_masters(source, colors, method, count):
    master = Palette(noise(1, count)[0])
    chosen = quantize(source, colors, method, master).palette
    assert len(set(chosen.hex)) == len(chosen) <= colors
    assert set(chosen.hex) <= {*master.hex, "#00000000"}


@given(images(), st.integers(1, 256), st.sampled_from(PALETTE_METHODS), st.sampled_from([565, 555, 444, "332"]))
def test_every_entry_can_be_shown_in_so_many_bits(source, colors, method, bits):
    source[0, 0] = 255
    chosen = build_palette(source, colors, method, bits=bits).colors
    assert np.array_equal(chosen[:, :3], rounded(chosen, bits))
    assert chosen[:, 3].max() == 255


@pytest.mark.parametrize(("bits", "colors"), [(332, 16), (444, 64), (565, 256)])
def test_learning_under_the_constraint_beats_rounding_afterwards(bits, colors):
    source = photo()
    every = np.unique(rounded(np.indices((64, 64, 64)).reshape(3, -1).T * 4, bits), axis=0)
    afterwards = every[vq(build_palette(source, colors, space="srgb").colors[:, :3], every)[0]]
    under = build_palette(source, colors, space="srgb", bits=bits)
    assert len(under) == colors
    assert error(source, under.colors) < 0.98 * error(source, afterwards)


def test_spare_entries_go_to_what_a_dither_mixes():
    source = noise(60, 60) // 64 + np.uint8(120)
    assert (
        np.abs(
            quantize(source, 27, palette=np.indices((4, 4, 4)).reshape(3, -1).T * 85).to_array()[..., :3].mean() - 121.5
        )
        < 8
    )


def test_kept_colours_must_be_allowed():
    assert "#0000ff" in build_palette(photo(), 4, bits=332, keep="#00f").hex
    with pytest.raises(ValueError, match="bits 332 cannot show"):
        build_palette(photo(), 4, bits=332, keep="#0066ff")


@pytest.mark.parametrize("settings", [{"bits": 888}, {"bits": 565, "palette": "#000"}, {"palette": noise(1, 4097)[0]}])
def test_a_bad_set_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        build_palette(photo(), 4, **settings)


def test_a_pillow_image_gives_its_palette():
    image = Image.new("P", (1, 1))
    image.putpalette([255, 0, 255, 0, 0, 0, 255, 255, 255])
    image.info["transparency"] = 0
    assert quantize(badge(), palette=image).palette.hex == ["#ff00ff00", "#000000", "#ffffff"]
    assert image.info["transparency"] == 0
    with pytest.raises(TypeError, match='mode "P"'):
        quantize(badge(), palette=image.convert("RGB"))


@pytest.mark.parametrize(("switch", "kind"), [(False, "none"), (True, "auto")])
def test_dither_may_be_a_switch(switch, kind):
    assert np.array_equal(quantize(photo(), 4, dither=switch).indices, quantize(photo(), 4, dither=kind).indices)


@pytest.mark.parametrize("colors", [4, 256])
def test_labels_survive_transparency(colors):
    source = np.dstack([photo(), np.full(photo().shape[:2], 255, np.uint8)])
    source[:10, :, 3] = 0
    mask = np.where(source[..., 1] > 100, "light", "dark")
    image = quantize(source, palette=build_palette(source, colors, labels=mask), dither="none")
    classes = image.palette.labels[image.indices]
    assert set(classes[:10].ravel()) == {None}
    assert np.mean(classes[10:] == mask[10:]) > 0.9
