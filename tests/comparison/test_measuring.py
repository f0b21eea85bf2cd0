import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import badge, decoded, few_colors, noise, photo
from vqimage import LVQ, compare, compress
from vqimage.comparison.classes import Split
from vqimage.files.masks import Mask


def test_each_method_gets_a_row_at_each_size():
    rows = compare(photo(), colors=(4, 32))
    assert [(row["colors"], row["method"]) for row in rows] == [
        (colors, method) for colors in (4, 32) for method in ("kmeans", "scipy", "lvq")
    ]
    assert rows[0]["spread"]["psnr"] == 0 < rows[2]["spread"]["psnr"]
    assert all(rows[0][name] < rows[3][name] for name in ("psnr", "ssimulacra2", "bytes"))
    assert [row["colors"] for row in rows if row["recommended"]] == [4, 32]


@pytest.mark.parametrize("method", ["kmeans", "lvq"])
@pytest.mark.parametrize("settings", [{}, {"dither": "none", "effort": 2}])
def test_the_figures_are_those_of_the_file_that_compress_writes(method, settings):
    (row,) = compare(photo(), [method], 64, seeds=1, **settings)
    file = compress(photo(), 64, method, **settings).data
    error = np.square(decoded(file)[..., :3] - photo().astype(float)).mean()
    assert (row["bytes"], row["mse"], row["psnr"]) == pytest.approx((len(file), error, 10 * np.log10(255**2 / error)))


def test_many_images_give_their_own_figures_and_the_mean():
    images = [photo(40, 60), 255 - photo(50, 50)]
    alone = [compare(image, ["kmeans"], 8)[0]["mse"] for image in images]
    (row,) = compare(images, ["kmeans"], 8)
    assert [image["mse"] for image in row["images"]] == alone
    assert row["mse"] == pytest.approx(np.mean(alone))


def test_an_image_that_fits_is_a_tie():
    assert {standing for row in compare(few_colors(5), colors=8) for standing in row["standing"].values()} == {"tie"}


def test_supervised_lvq_finds_classes_that_squared_error_overlooks():
    mask = np.random.default_rng(0).integers(2, size=(96, 96))
    ramp = np.tile(np.linspace(20, 220, 96), (96, 1))
    image = np.dstack([ramp + 6 * mask, ramp, ramp + 6 * (1 - mask)]).astype(np.uint8)
    plain, supervised = compare(image, ["kmeans"], 4, labels=mask, space="srgb")
    assert plain["accuracy"] < 0.6 < 0.7 < supervised["accuracy"]


def test_a_learner_that_misses_a_small_class_is_found_out():
    mask = np.full((120, 120), "ground")
    mask[3:18, 3:18] = "spot"
    image = np.tile(np.linspace(20, 220, 120, dtype=np.uint8)[:, None], (120, 1, 3)) + noise(120, 120) // 128
    image[mask == "spot", 2] += 8
    plain, supervised = compare(image, ["kmeans"], 4, labels=mask, seeds=1)
    assert plain["accuracy"] == plain["baseline"]["accuracy"] > 0.97
    assert (plain["recall"], plain["balanced_accuracy"]) == ({"ground": 1, "spot": 0}, 0.5)
    assert supervised["recall"]["spot"] > 0.8
    assert supervised["recommended"]


def test_accuracy_is_measured_on_regions_left_out():
    mask = np.random.default_rng(0).integers(2, size=(12, 12)).repeat(8, 0).repeat(8, 1)
    a_colour_a_block = few_colors(144, 12, 12, 3).repeat(8, 0).repeat(8, 1)
    assert all(row["accuracy"] < 0.8 for row in compare(a_colour_a_block, ["kmeans"], 256, labels=mask))


@given(st.integers(0, 90), st.integers(0, 90), st.integers(2, 40), st.integers(1, 40))
def test_a_class_is_both_trained_on_and_tested_wherever_it_lies(top, left, height, width):
    numbers = np.zeros((100, 100), int)
    numbers[top : top + height, left : left + width] = 1
    split = Split.of(Mask(np.arange(2), numbers))
    assert set(numbers[split.training]) == set(numbers[split.held_out]) == {0, 1}
    assert np.array_equal(split.training, ~split.held_out)


def test_a_mask_goes_with_transparency():
    rows = compare(badge(), ["kmeans"], 8, labels=badge()[..., 0] > 128, seeds=1)
    assert all(row["accuracy"] > 0.8 for row in rows)


@pytest.mark.parametrize(
    "settings",
    [{"methods": ["glvq"]}, {"colors": [0]}, {"seeds": 0}, {"labels": np.zeros((3, 3))}, {"space": "distinct"}],
)
def test_a_bad_argument_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings)).rstrip("s")):
        compare(photo(), **settings)


def test_supervised_lvq_is_refused_without_a_mask():
    with pytest.raises(ValueError, match="needs labels"):
        compare(photo(), ["lvq+labels"])


def test_a_mask_of_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class"):
        compare(photo(), labels=np.zeros(photo().shape[:2]))


def test_a_rule_given_as_an_object_learns_from_the_mask_as_its_name_does():
    by_name, as_object, _ = compare(photo(), ["lvq1", LVQ("lvq1")], 4, labels=photo()[..., 1] > 100, seeds=1)
    assert as_object["recall"] == by_name["recall"]
