import numpy as np
import pytest

from tests.pictures import few_colors, photo
from vqimage import KMeans, compare, quantize
from vqimage.comparison.summary import Run, Study, summarise, verdict


def test_each_method_gets_a_row_at_each_size_with_the_figures_of_its_picture():
    rows = compare(photo(), colors=(4, 32))
    assert [(row["colors"], row["method"]) for row in rows] == [
        (colors, method) for colors in (4, 32) for method in ("kmeans", "scipy", "lvq")
    ]
    picture = quantize(photo(), 4, KMeans(), dither="none", effort=4).to_array()[..., :3]
    error = np.square(picture - photo().astype(float)).mean()
    assert (rows[0]["mse"], rows[0]["psnr"]) == pytest.approx((error, 10 * np.log10(255**2 / error)))
    assert rows[0]["spread"]["psnr"] == 0 < rows[2]["spread"]["psnr"]
    assert all(rows[0][name] < rows[3][name] for name in ("psnr", "ssimulacra2", "bytes"))


def test_many_images_give_the_mean():
    images = [photo(40, 60), 255 - photo(50, 50)]
    alone = [compare(image, ["kmeans"], 8)[0]["mse"] for image in images]
    assert compare(images, ["kmeans"], 8)[0]["mse"] == pytest.approx(np.mean(alone))


def test_an_image_that_fits_is_a_tie():
    assert {row["standing"]["psnr"] for row in compare(few_colors(5), colors=8)} == {"tie"}


def test_a_difference_within_the_spread_is_a_tie():
    scores = {"steady": [80.0], "random": [78.5, 80.5], "poor": [70.0, 71.0]}
    runs = [Run(name, 8, {"mse": 1, "bytes": 1, "ssimulacra2": s}, None) for name in scores for s in scores[name]]
    assert "steady and random tie by SSIMULACRA2" in verdict(summarise([Study("a", runs, None)]))[0]


def test_supervised_lvq_finds_classes_that_squared_error_overlooks():
    mask = np.random.default_rng(0).integers(2, size=(96, 96))
    ramp = np.tile(np.linspace(20, 220, 96), (96, 1))
    image = np.dstack([ramp + 6 * mask, ramp, ramp + 6 * (1 - mask)]).astype(np.uint8)
    plain, supervised = compare(image, ["kmeans"], 4, labels=mask, space="srgb")
    assert plain["accuracy"] < 0.6 < 0.7 < supervised["accuracy"]


def test_accuracy_is_measured_on_regions_left_out():
    mask = np.random.default_rng(0).integers(2, size=(12, 12)).repeat(8, 0).repeat(8, 1)
    a_colour_a_block = few_colors(144, 12, 12, 3).repeat(8, 0).repeat(8, 1)
    assert all(row["accuracy"] < 0.8 for row in compare(a_colour_a_block, ["kmeans"], 256, labels=mask))


@pytest.mark.parametrize(
    "settings", [{"methods": ["glvq"]}, {"colors": [0]}, {"seeds": 0}, {"labels": np.zeros((3, 3))}]
)
def test_a_bad_argument_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings)).rstrip("s")):
        compare(photo(), **settings)
