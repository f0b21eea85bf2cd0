"""`compress` in a repository and in a pipeline."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pictures import photo, saved
from vqimage.formats.table import FORMATS

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and file system")


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def shell(line, **environment):
    words = ["sh", "-c", f'"$0" -m vqimage {line}', sys.executable]
    return subprocess.run(words, env=os.environ | environment, capture_output=True, timeout=60)


@pytest.mark.parametrize("where", [[], ["-o", "out"], ["--in-place"]])
def test_a_dry_run_reports_what_a_real_one_does_and_writes_nothing(run, where):
    def rows(*words):
        return [row | {"seconds": 0} for row in json.loads(run("compress", ".", *where, "--json", *words).stdout)]

    before = snapshot()
    foretold = rows("--dry-run")
    assert snapshot() == before
    assert foretold == rows()


def test_check_fails_until_in_place_has_run(run):
    before = snapshot()
    assert "would change 2 files" in run("compress", ".", "--check", status=1).stdout
    assert len(run("compress", ".", "--check", "--quiet", status=1).stdout.splitlines()) == 2
    assert snapshot() == before
    assert run("compress", ".", "--in-place", "--quiet").output == ""
    assert run("compress", ".", "--check", "--quiet").output == ""


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("vendor", "x.png y.9.png icons/x.png icons/vendor/x.png"),
        ("./vendor/", "x.png y.9.png icons/x.png icons/vendor/x.png"),
        ("**/vendor/**", "x.png y.9.png icons/x.png"),
        ("x.png", "y.9.png icons/x.png icons/vendor/x.png vendor/x.png"),
        ("*x.png", "y.9.png"),
        ("*", ""),
    ],
)
def test_exclude_is_relative_to_the_folder_given(run, glob, left):
    for name in ["x.png", "y.9.png", "icons/x.png", "icons/vendor/x.png", "vendor/x.png"]:
        (path := Path("site", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(saved(photo(8, 8)))
    rows = json.loads(run("compress", "site", "--dry-run", "--json", "--exclude", glob).stdout)
    assert {Path(row["input"]) for row in rows} == {Path("site", name) for name in left.split()}


def test_a_big_run_has_one_line_for_each_reason_to_keep(run):
    for number in range(25):
        Path(f"{number:02}.jpg").write_bytes(saved(photo(8, 8), "JPEG"))
    lines = run("compress", ".", "--in-place").stdout.splitlines()
    assert lines[2] == "Kept 25 files (00.jpg, 01.jpg, 02.jpg, ...): JPEG cannot become a palette PNG in place"
    assert len(lines) == 4


def test_one_colour_is_singular(run):
    assert ", 1 colour, " in run("compress", "photo.png", "--colors", 1).stdout


@pytest.mark.parametrize(("words", "ours"), [("--speed 3", "--effort"), ("--quality 65-80", "--quality 80")])
def test_pngquants_options_point_to_ours(run, words, ours):
    assert ours in run("compress", "photo.png", *words.split(), status=2).stderr


def test_messages_name_flags(run):
    assert "--lossless cannot" in run("compress", "photo.png", "--lossless", "--colors", 4, status=2).stderr


def test_help_names_every_format(run):
    assert all(name in run("compress", "--help").stdout for name in FORMATS)


@posix
@pytest.mark.parametrize("words", ["--in-place", "-o out", "--shared-palette"])
def test_a_pipe_and_a_loop_of_links_are_reported_and_stop_nothing(folder, words):
    os.mkfifo("fifo.png")
    Path("loop.png").symlink_to("loop.png")
    result = shell(f"compress . {words}")
    assert (result.returncode, result.stderr.count(b"Error: ")) == (1, 2), result.stderr
    assert b"2 compressed" in result.stdout


@posix
@pytest.mark.parametrize("line", ["compress - -o a.png <&-", "palette - <&-", "compress badge.png >&-"])
def test_a_closed_stream_gets_one_line(folder, line):
    result = shell(line)
    assert result.returncode == 1 and b"closed" in result.stderr and result.stderr.count(b"\n") == 1


@posix
@pytest.mark.parametrize("command", ["compress", "compare --colors 4"])
def test_letters_that_the_terminal_lacks_stop_nothing(folder, command):
    Path("写真.png").write_bytes(saved(photo(24, 24)))
    assert shell(f"{command} 写真.png", PYTHONIOENCODING="cp1252").returncode == 0
