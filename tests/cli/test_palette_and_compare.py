import json
from pathlib import Path

import numpy as np
import pytest

from tests.pictures import few_colors, opened, photo, saved
from vqimage import build_palette


def test_colours_are_listed_with_their_shares_largest_first(run):
    image = saved(np.array([[(0, 102, 255), *[(255, 255, 255)] * 3]], np.uint8))
    assert run("palette", "-", input=image).stdout.split() == ["#ffffff", "75.0%", "#0066ff", "25.0%"]


@pytest.mark.parametrize(("colors", "space"), [(12, "distinct"), (13, "perceptual")])
def test_a_few_colours_are_the_distinct_ones(run, colors, space):
    entries = json.loads(run("palette", "photo.png", "--colors", colors, "--json").stdout)
    assert [entry["hex"] for entry in entries] == build_palette("photo.png", colors, space=space).hex


def test_colours_are_chosen_from_a_master(run):
    lines = run("palette", "photo.png", "--colors", 2, "--palette", "#00f,#400,#0f0,#c73").stdout.splitlines()
    assert {line.split()[0] for line in lines} == {"#440000", "#cc7733"}


def test_a_saved_palette_is_used_whole(run):
    entries = json.loads(run("palette", ".", "--colors", 12, "--keep", "#123456", "-o", "a.gpl", "--json").stdout)
    run("compress", "photo.png", "--palette", "a.gpl")
    assert "#123456" in [entry["hex"] for entry in entries]
    written = opened(Path("photo-vq.png").read_bytes()).getpalette()
    assert written == [value for entry in entries for value in entry["rgba"][:3]]


def test_compare_prints_a_table_and_a_verdict(run):
    lines = run("compare", "badge.png", "--colors", 8).stdout.splitlines()
    assert [line.split()[0] for line in lines[2:5]] == ["kmeans", "scipy", "lvq"]
    assert lines[-2].startswith("Use ")
    assert lines[-1].startswith("At 8 colours, use ")


def test_compare_prints_each_image_of_a_folder(run):
    output = run("compare", ".", "--colors", 4, "--methods", "kmeans,knn").stdout
    assert all(f"\n{name}.png " in output for name in ("badge", "photo"))


def test_compare_gives_valid_json_even_for_a_perfect_picture(run):
    output = run("compare", "-", "--json", input=saved(few_colors(5))).stdout
    rows = json.loads(output, parse_constant=pytest.fail)
    assert {"method", "colors", "psnr", "ssimulacra2", "bytes", "seconds"} <= rows[0].keys()
    assert rows[0]["images"][0]["psnr"] is None


def test_compare_takes_a_mask(run):
    Path("a.png").write_bytes(saved(photo()))
    Path("mask.png").write_bytes(saved(photo()[..., 1] > 100))
    rows = json.loads(run("compare", "a.png", "--labels", "mask.png", "--colors", 8, "--json").stdout)
    assert (rows[-1]["method"], rows[-1]["accuracy"] > 0.95) == ("lvq+labels", True)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("palette nothing.png", 1),
        ("palette iris.csv", 1),
        ("palette badge.png -o photo.png", 1),
        ("palette badge.png -o a.doc", 2),
        ("palette badge.png --bits 565 --palette #000", 2),
        ("compress badge.png --palette nothing.gpl", 1),
        ("compare nothing.png", 1),
        ("compare badge.png --labels photo.png", 1),
        ("compare badge.png --colors 16,x", 2),
        ("compare badge.png --methods fancy", 2),
        ("compare badge.png -o photo.png", 2),
    ],
)
def test_failures_are_told_apart_from_wrong_usage(run, words, status):
    assert "Error: " in run(*words.split(), status=status).stderr


def test_a_bad_palette_size_is_named_with_its_option(run):
    assert "'--colors': 'x' is not a valid integer." in run("compare", "badge.png", "--colors", "16,x", status=2).stderr
