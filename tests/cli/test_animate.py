import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pictures import opened, played, saved, saved_clip
from tests.videos import greys, numbers, write_video
from vqimage.formats.table import FORMATS


def shown(name):
    frames, times = played(Path(name).read_bytes())
    return numbers(frames), times, opened(Path(name).read_bytes()).info.get("loop")


def write_frames(count):
    Path("frames").mkdir()
    for number, frame in enumerate(greys(count)):
        Path(f"frames/f{number}.png").write_bytes(saved(frame))
    return sorted(map(str, Path("frames").iterdir()))


@pytest.mark.parametrize("format", FORMATS)
def test_a_video_becomes_an_animation_that_loops(run, format):
    line = run("animate", write_video("clip.mp4", greys(9)), "-o", f"out.{format}", "--start", 0.2, "--fps", 5).stdout
    assert line.startswith(f"out.{format}: 48x32 from 4 frames, ")
    assert opened(Path(f"out.{format}").read_bytes()).format == format.upper()
    assert shown(f"out.{format}") == ([2, 4, 6, 8], [200, 200, 200, 100], 0)


def test_frames_go_in_natural_order_unless_another_was_given(run):
    names = write_frames(12)
    Path("frames/notes.txt").touch()
    for inputs, order in (["frames"], range(12)), (names, range(12)), (["frames/f3.png", *names[:2]], [3, 0, 1]):
        run("animate", *inputs, "-o", "frames/out.gif", "--fps", 20, "--force", "--plays", 3)
        assert shown("frames/out.gif") == (list(order), [50] * len(order), 2)


def test_frames_are_cut_and_scaled(run):
    write_frames(6)
    assert not run("animate", "frames", "-o", "out.gif", "--start", 0.1, "--end", 0.4, "--width", 12, "--quiet").output
    assert (shown("out.gif")[0], opened(Path("out.gif").read_bytes()).size) == ([1, 2, 3], (12, 8))


@pytest.mark.parametrize(
    ("words", "loop"), [([], 4), (["--width", 24], 4), (["--plays", 0], 0), (["--plays", 1], None)]
)
def test_an_animation_keeps_its_timing_and_plays(run, words, loop):
    Path("in.gif").write_bytes(saved_clip(greys(3), "GIF", duration=[30, 500, 70], loop=4))
    run("animate", "in.gif", "-o", "out.gif", *words)
    assert shown("out.gif") == ([0, 1, 2], [30, 500, 70], loop)


@pytest.mark.parametrize("kind", ["y4m", "mp4", "mkv", "png"])
def test_pipes(folder, kind):
    if kind == "png":
        data = b"".join(map(saved, greys(5)))
    else:
        data = write_video(Path(f"in.{kind}"), greys(5), codec="rawvideo" if kind == "y4m" else "libx264").read_bytes()
    line = [sys.executable, "-m", "vqimage", "animate", "-", "-o", "-", "--fps", "10"]
    frames, times = played(subprocess.run(line, input=data, capture_output=True, check=True).stdout)
    assert (numbers(frames), times) == (list(range(5)), [100] * 5)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("clip.mp4 -o photo.png", 1, "--force"),
        ("clip.mp4 -o clip.mp4 --force", 2, "would be lost"),
        ("clip.mp4 -o out.jpg", 2, "wrong name"),
        ("clip.mp4 -o out.mp4", 2, "wrong name"),
        ("clip.mp4 -o .", 2, "is a folder"),
        ("clip.mp4 -o out.gif --start 3 --end 1", 2, "--end must come after --start"),
        ("clip.mp4 -o out.gif --start 9", 1, "clip.mp4: it ends before --start"),
        ("clip.mp4 -o out.gif --max-size 10", 1, "does not fit"),
        ("clip.mp4 - -o out.gif", 2, "only input"),
        ("missing.mp4 -o out.gif", 1, "missing.mp4: No such file"),
        ("iris.csv -o out.gif", 1, "neither an image nor a video"),
        ("badge.png photo.png -o out.gif", 1, "photo.png: frames must be stills of one size"),
    ],
)
def test_what_is_wrong_is_named_and_nothing_is_written(run, folder, words, status, message):
    write_video("clip.mp4", greys(3))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert message in run("animate", *words.split(), status=status).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_progress_shows_on_a_terminal(folder):
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "vqimage", "animate", write_video("clip.mp4", greys(5)), "-o", "out.gif"]
    subprocess.run(line, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"Encoding" in os.read(screen, 1 << 16)
