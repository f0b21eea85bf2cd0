"""No bytes go to what cannot be seen, and no error is left that can."""

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter, uniform_filter

from tests import drawings
from tests.pictures import SAMPLES, decoded, noise, opened, photo, rgba, saved
from vqimage import compress
from vqimage.metrics.ssimulacra import ssimulacra2

LUMA = (0.3, 0.6, 0.1, 0)


def errors(source, **settings):
    return decoded(compress(source, **settings).data).astype(float) - rgba(source)


@pytest.mark.parametrize("drawing", [drawings.screenshot, drawings.chart, drawings.window])
def test_a_graphic_looks_the_same(drawing):
    assert ssimulacra2(rgba(drawing()), decoded(compress(drawing()).data)) >= 90


def test_a_simple_graphic_gets_few_entries_even_if_more_are_allowed():
    assert compress(drawings.chart()).colors == compress(drawings.chart(), colors=256).colors < 100


def test_repeated_letters_stay_repeats():
    text = drawings.screenshot()[:96]
    result = decoded(compress(np.concatenate([text, np.roll(text, 3, axis=1)])).data)
    assert np.array_equal(np.roll(result[:96], 3, axis=1), result[96:])


def test_a_small_icon_of_rare_colours_keeps_them():
    source = drawings.chart(600, 800)
    source[20:32, 20:32] = np.linspace((120, 0, 200), (250, 200, 250), 12)
    assert np.abs(errors(source)[20:32, 20:32, :3]).mean() < 5


@pytest.mark.parametrize("settings", [{}, {"quality": 90}], ids=["default", "quality"])
def test_edges_in_a_wide_flat_picture_stay_smooth(settings):
    source = np.pad(drawings.chart(), ((300, 300), (400, 400), (0, 0)), constant_values=255)
    assert np.abs(uniform_filter(errors(source, **settings) @ LUMA, 2)).max() < 10


@pytest.mark.parametrize("settings", [{}, {"quality": 90}], ids=["default", "quality"])
def test_a_heat_map_has_no_bands(settings):
    y, x = np.mgrid[:240, :320]
    heat = 0.5 + 0.5 * np.sin(x / 60) * np.cos(y / 50)
    source = np.dstack([70 + 180 * heat**3, 230 * heat, 140 - 240 * (heat - 0.4) ** 2]).round().astype(np.uint8)
    assert np.abs(gaussian_filter(errors(source, **settings) @ LUMA, 1.5, mode="constant")).max() < 1.5


def test_a_shadow_around_a_colourful_picture_has_no_rings():
    source = drawings.window()
    card = source[..., 3] == 255
    source[card, :3] = np.asarray(Image.fromarray(noise(12, 16)).resize((320, 240), Image.Resampling.BICUBIC))[card]
    assert uniform_filter(errors(source)[..., 3], 3)[~card & (source[..., 3] > 0)].std() < 0.6


def test_flat_padding_buys_no_error():
    subject = photo()
    padded = np.pad(subject, ((200, 200), (240, 240), (0, 0)), constant_values=255)
    inside, alone = errors(padded, quality=75)[200:-200, 240:-240], errors(subject, quality=75)
    assert 10 * np.log10(np.mean(inside**2) / np.mean(alone**2)) < 1


def test_the_coffee_stays_orange_in_16_colours():
    coffee = errors(np.array(Image.open(SAMPLES / "photo.png")), colors=16)[125:160, 255:320]
    assert np.abs(coffee.mean(axis=(0, 1))).max() < 8


def test_a_large_photo_meets_its_targets_from_an_estimate_on_bands():
    source = rgba(np.tile(photo(400, 600), (3, 2, 1)))
    assert 75 <= ssimulacra2(source, decoded(compress(source, quality=75).data)) <= 76
    assert 0.95 * 200_000 <= len(compress(source, max_size=200_000).data) <= 200_000


def test_filters_are_used_where_they_pay():
    enlarged = np.asarray(Image.fromarray(drawings.chart(30, 40)).resize((400, 300), Image.Resampling.BILINEAR))
    source = enlarged[..., 2:].repeat(3, axis=2) // np.uint8([1, 1, 2])
    result = compress(source).data
    assert np.array_equal(decoded(result), rgba(source))
    assert len(result) < 0.9 * len(saved(opened(result), optimize=True))


def test_exact_greys_need_no_palette_unless_one_is_asked_for():
    greys = photo(40, 60)[..., [1, 1, 1]]
    assert [opened(compress(greys, colors).data).mode for colors in (None, 256)] == ["L", "P"]
    assert np.array_equal(decoded(compress(greys).data), rgba(greys))


@pytest.mark.parametrize("drawing", [drawings.screenshot, drawings.chart, drawings.window])
def test_a_second_run_finds_nothing(drawing):
    assert compress(compress(drawing()).data).kept


def test_a_tight_size_keeps_the_backgrounds():
    source = drawings.screenshot()
    result = errors(source, max_size=len(compress(source).data) * 2 // 5)
    assert not np.median(result[:, :120], axis=(0, 1)).any() and not np.median(result[:, 120:], axis=(0, 1)).any()


def test_enlarged_pixel_art_is_no_worse_than_without_dither():
    source = rgba(photo(60, 90).repeat(4, 0).repeat(4, 1))
    default, plain = (ssimulacra2(source, decoded(compress(source, dither=kind).data)) for kind in ("auto", "none"))
    assert default > plain - 2


def icon():
    """Small, with many colours on its edges and few in all."""
    return np.asarray(Image.fromarray(drawings.window()).resize((48, 36), Image.Resampling.LANCZOS))


def test_a_lower_quality_gives_no_larger_graphic():
    sizes = [len(compress(icon(), quality=quality).data) for quality in (50, 60, 70, 80, 90)]
    assert all(size <= 1.05 * min(sizes[place:]) for place, size in enumerate(sizes))


@pytest.mark.parametrize("quality", [50, 70, 85])
def test_a_size_gives_as_good_a_graphic_as_the_quality_that_takes_it(quality):
    by_quality = compress(icon(), quality=quality)
    assert compress(icon(), max_size=round(1.03 * len(by_quality.data))).score > by_quality.score - 5
