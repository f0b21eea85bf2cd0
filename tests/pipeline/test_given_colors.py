from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.drawings import pan
from tests.pictures import badge, decoded, few_colors, images, noise, opened, photo, saved
from vqimage import Animation, Palette, build_palette, compress, quantize, vq
from vqimage.files.sources import read
from vqimage.learners.methods import PALETTE_METHODS
from vqimage.palette.allowed import allows
from vqimage.pipeline.palette_options import PaletteOptions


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


@pytest.mark.parametrize("allowed", [{"bits": 332}, {"palette": "#000,#fff,#c64,#f00"}])
def test_entries_with_classes_are_allowed_ones_too(allowed):
    mask = photo()[..., 1] > 100
    palette = build_palette(photo(), 8, labels=mask, **allowed)
    assert allows(PaletteOptions.of(8, **allowed, as_master=True).allowed, palette.colors)
    assert len(set(palette.hex)) == len(palette)
    assert np.mean(palette.labels[quantize(photo(), palette=palette, dither="none").indices] == mask) > 0.75
    with pytest.raises(ValueError, match="more classes"):
        build_palette(photo(), 8, labels=mask, palette="#000")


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


INKS, DEVICE = "#2a2a33,#c8c8be,#96463c,#c8aa46", "#000000,#ffffff,#ff0000,#ffff00"


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("source", [photo(), few_colors(5)], ids=["photo", "few colours"])
def test_a_file_has_only_allowed_colours(source, format):
    pixels = decoded(compress(saved(source), bits=444, format=format).data)
    assert not (pixels[pixels[..., 3] > 0, :3] % 17).any()
    master = Palette(noise(1, 300)[0])
    pixels = decoded(compress(saved(source), 6, palette=master, format=format).data)
    assert set(map(bytes, pixels[pixels[..., 3] > 0])) <= set(map(bytes, master.colors))


def test_a_master_that_no_image_can_hold_asks_for_colors():
    with pytest.raises(ValueError, match=r"300 entries.*colors"):
        compress(photo(), palette=noise(1, 300)[0])


@pytest.mark.parametrize("settings", [{"format": "png"}, {"format": "gif"}, {"max_size": 5000}])
def test_the_devices_colours_are_written_at_the_inks_indices(settings):
    inked, written = (compress(photo(), palette=INKS, write_as=codes, **settings) for codes in (None, DEVICE))
    assert np.array_equal(np.asarray(opened(written.data)), np.asarray(opened(inked.data)))
    assert bytes(opened(written.data).getpalette()).hex() == DEVICE.replace("#", "").replace(",", "")
    assert written.score == inked.score


def test_an_animation_is_written_in_the_devices_colours():
    files = (compress(Animation(pan(3)), palette=INKS, write_as=codes, format="gif") for codes in (None, DEVICE))
    last = [list(read(file.data).frames())[-1].pixels for file in files]
    assert np.array_equal(PaletteOptions.of(palette=INKS, write_as=DEVICE).as_shown(last[1]), last[0])


def test_write_as_follows_a_choice_of_inks_and_keeps_transparency():
    inked, written = (quantize(badge(), 3, palette=INKS, write_as=codes) for codes in (None, DEVICE))
    device = dict(zip(INKS.split(","), DEVICE.split(","), strict=True))
    assert np.array_equal(written.indices, inked.indices)
    assert written.palette.hex == [device.get(code, "#00000000") for code in inked.palette.hex]


@pytest.mark.parametrize("palette", [None, "#000,#fff"])
def test_write_as_needs_an_ink_for_each_colour(palette):
    with pytest.raises(ValueError, match="write_as needs"):
        quantize(photo(), palette=palette, write_as=DEVICE)
