"""The arguments are those that pngquant's callers pass."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.pictures import decoded, few_colors, noise, opened, photo, saved, visible, with_chunk
from vqimage.cli.pngquant import status_of_run

PHOTO = saved(photo())
MOSAIC = saved(noise(40, 60).repeat(6, 0).repeat(6, 1))
GRADIENT = saved(np.dstack([*np.indices((200, 200), np.uint8), np.zeros((200, 200), np.uint8)]))


@pytest.fixture
def pngquant(folder):
    Path("a.png").write_bytes(PHOTO)
    return lambda line: status_of_run(line.split())


def piped(line, data=b""):
    words = [sys.executable, "-c", "from vqimage.cli.pngquant import main; main()", *line.split()]
    result = subprocess.run(words, input=data, capture_output=True)
    return result.returncode, result.stdout


def entries(name):
    return len(np.unique(opened(Path(name).read_bytes())))


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("a.png", "a-fs8.png"),
        ("--floyd a.png", "a-fs8.png"),
        ("a.png --floyd=0.5 -s1 -v -q", "a-fs8.png"),
        ("--nofs a.png", "a-or8.png"),
        ("--floyd=0 a.png", "a-or8.png"),
        ("--speed 11 a.png", "a-or8.png"),
        ("--ext .png --force a.png", "a.png"),
        ("--quality=0-100 --speed=3 --output=b --skip-if-larger --force 256 -- a.png", "b"),
        ("-Q -70 -o b a.png", "b"),
    ],
)
def test_outputs_have_pngquants_names(pngquant, line, name):
    assert pngquant(line) == 0
    assert opened(Path(name).read_bytes()).mode == "P"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("", 1),
        ("--unknown a.png", 1),
        ("missing.png", 2),
        ("1 a.png", 4),
        ("--speed 12 a.png", 4),
        ("--quality 80-60 a.png", 4),
        ("--quality - a.png", 4),
        ("-o b --ext c a.png", 4),
        ("-o b a.png photo.png", 4),
        ("--ext .png a.png", 15),
        ("--ext .png --force --no-force a.png", 15),
        ("-o missing/b a.png", 16),
        ("iris.csv", 25),
        ("--quality 100-100 a.png", 99),
        ("--quality 90- 4 a.png", 99),
    ],
)
def test_failures_have_pngquants_statuses_and_write_nothing(pngquant, folder, line, status):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert pngquant(line) == status
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_batch_goes_on_and_gives_its_last_failure(pngquant):
    assert pngquant("16 missing.png iris.csv a.png") == 25
    assert entries("a-fs8.png") <= 16


def test_quality_100_is_exact(pngquant):
    Path("b.png").write_bytes(saved(source := few_colors(99), compress_level=0))
    assert pngquant("--quality=100-100 -o c b.png") == 0
    assert np.array_equal(visible(decoded(Path("c").read_bytes())), visible(source))


def test_a_lower_quality_is_smaller(pngquant):
    assert pngquant("-Q 20-40 -o low a.png") == pngquant("-Q 60-80 -o high a.png") == 0
    assert Path("low").stat().st_size < Path("high").stat().st_size


def test_posterize_map_and_transbug(pngquant):
    Path("map.png").write_bytes(saved(few_colors(5, channels=3)))
    assert pngquant("--posterize 4 -o b a.png") == pngquant("--map map.png -o c a.png") == 0
    assert not (decoded(Path("b").read_bytes()) % 17).any() and entries("c") <= 5
    assert pngquant("--transbug -o d badge.png") == pngquant("-o e badge.png") == 0
    last, usual = (Path(name).read_bytes() for name in "de")
    assert np.array_equal(decoded(last), decoded(usual))
    assert opened(last).getpixel((0, 0)) == len(opened(last).getpalette()) // 3 - 1


def test_text_stays_unless_stripped(pngquant):
    Path("a.png").write_bytes(with_chunk(PHOTO, b"tEXt", b"Title\0a cup"))
    assert pngquant("-o b a.png") == pngquant("--strip -o c a.png") == 0
    assert [b"a cup" in Path(name).read_bytes() for name in "bc"] == [True, False]


def test_a_pipe_always_gives_one_valid_png():
    status, data = piped("- --speed 4 --strip --quality 20-80 --floyd=0.5", PHOTO)
    assert (status, opened(data).mode) == (0, "P")
    assert piped("--speed 1 --quality=95-99 4", MOSAIC) == (99, MOSAIC)
    assert piped("--force --skip-if-larger -- -", GRADIENT) == (98, GRADIENT)


def test_the_version_is_pngquants():
    assert piped("--version")[1].split() == [b"3.0.3"]
