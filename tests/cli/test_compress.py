import json
import re
from pathlib import Path

import pytest

from tests.pictures import decoded, opened
from vqimage import __version__, compress


def test_the_result_goes_beside_the_input_with_one_line(run):
    line = run("compress", "photo.png").stdout
    assert Path("photo-vq.png").read_bytes() == compress("photo.png").data
    assert re.fullmatch(r"photo.png -> photo-vq.png: [\d,]+ -> [\d,]+ bytes \(\d+%\), 256 colours, [\d.]+ s\n", line)


def test_nothing_is_overwritten_unasked(run):
    Path("badge-vq.png").write_text("mine")
    assert "--force" in run("compress", "badge.png", status=1).stderr
    assert Path("badge-vq.png").read_text() == "mine"
    run("compress", "badge.png", "--force")
    assert decoded(Path("badge-vq.png").read_bytes()).any()


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"", "empty"), (b"\x89PNG\r\n\x1a\n\0\0", "cut off"), (b"words" * 20, "not a PNG")],
)
def test_a_bad_file_gets_one_line_and_no_output(run, content, message):
    if content is not None:
        Path("bad.png").write_bytes(content)
    result = run("compress", "bad.png", status=1)
    assert re.fullmatch(f"Error: bad.png: .*{message}.*\n", result.output)
    assert not Path("bad-vq.png").exists()


@pytest.mark.parametrize(
    "words",
    [
        "--colors 0",
        "--method glvq",
        "--dither fancy",
        "--quality 101",
        "--max-size big",
        "--keep #12",
        "-o a.jpg",
        "-o a.png --format gif",
        "-o out --in-place",
        "badge.png -o a.png",
        "-o - --json",
    ],
)
def test_wrong_usage_has_status_2_and_writes_nothing(run, folder, words):
    before = set(folder.iterdir())
    run("compress", "photo.png", *words.split(), status=2)
    assert set(folder.iterdir()) == before


def test_pipes_carry_only_the_image(run):
    data = Path("badge.png").read_bytes()
    assert run("compress", "-", input=data).stdout_bytes == compress(data).data
    assert run("compress", "badge.png", "-o", "-").stdout_bytes == compress(data).data
    run("compress", "-", "-o", "a.gif", input=data)
    assert opened(Path("a.gif").read_bytes()).format == "GIF"


def test_a_folder_ends_with_a_total_and_fails_if_a_file_did(run):
    Path("bad.png").touch()
    result = run("compress", ".", "-o", "out", status=1)
    assert "Total: 2 compressed, 0 kept, 1 failed" in result.stdout.splitlines()[-1]
    assert result.stderr == "Error: bad.png: the file is empty\n"


def test_json_is_one_list_with_the_real_sizes(run):
    rows = json.loads(run("compress", "badge.png", "photo.png", "--colors", 8, "--json").stdout)
    assert [(row["bytes_after"], row["colors"]) for row in rows] == [
        (Path(name).stat().st_size, 8) for name in ("badge-vq.png", "photo-vq.png")
    ]


def test_an_unreachable_quality_keeps_the_original_and_an_unreachable_size_fails(run):
    assert re.search(r"kept the original.*best scores \d+", run("compress", "photo.png", "--quality", 99).stdout)
    assert "does not fit" in run("compress", "badge.png", "--max-size", 50, status=1).stderr


def test_a_name_cannot_steer_the_terminal(run):
    assert "\x1b" not in run("compress", "\x1b[2J.png", status=1).output


@pytest.mark.parametrize("name", ["", "compress", "palette", "compare", "classify"])
def test_help_has_examples(run, name):
    assert "Examples:" in run(*name.split(), "--help").stdout


def test_version(run):
    assert __version__ in run("--version").stdout
