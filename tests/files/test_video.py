import pickle
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from tests.pictures import mean_gap, photo
from tests.videos import greys, numbers, write_video
from vqimage import Animation, FileError, compress
from vqimage.files import clips


@pytest.fixture
def path(tmp_path):
    return tmp_path / "clip.mp4"


def test_a_small_video_keeps_its_frames_and_loops(path):
    clip = Animation.from_video(write_video(path, greys(12), fps=24))
    assert (numbers(clip.frames), clip.plays) == (list(range(12)), 0)
    assert clip.durations == pytest.approx([1000 / 24] * 12, abs=0.1)
    assert numbers(pickle.loads(pickle.dumps(clip)).frames) == list(range(12))


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts"])
def test_a_part_at_a_lower_rate_and_another_width(tmp_path, name):
    clip = Animation.from_video(write_video(tmp_path / name, greys(30)), fps=5, width=24, start=1.2, end=2.2)
    assert (numbers(clip.frames), clip.frames[0].shape) == ([12, 14, 16, 18, 20], (16, 24, 4))
    assert clip.durations == pytest.approx([200] * 5)


@pytest.mark.parametrize(("fps", "step"), [(30, 2), (50, 2), (60, 3)])
def test_a_high_rate_is_thinned_evenly(path, fps, step):
    assert numbers(Animation.from_video(write_video(path, greys(12), fps=fps)).frames) == list(range(0, 12, step))


def test_a_variable_rate_keeps_its_timing_and_the_frame_that_stays(path):
    clip = Animation.from_video(write_video(path, greys(6), times=[0, 500, 510, 520, 2000, 2100]))
    assert numbers(clip.frames) == [0, 1, 3, 4, 5]
    assert clip.durations[:4] == pytest.approx([500, 40, 1460, 100])


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation(path, turns, mirrored):
    still = photo(32, 48)
    write_video(path, [still] * 2, prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored))
    upright = np.rot90(still, turns)[:, :: -1 if mirrored else 1]
    assert mean_gap(Animation.from_video(path).frames[0], upright) < 4


def test_pixel_aspect(path):
    write_video(path, greys(2), sample_aspect_ratio=Fraction(3, 2))
    assert Animation.from_video(path).frames[0].shape == (32, 72, 4)


@pytest.mark.parametrize("colorspace", [1, 6], ids=["bt709", "bt601"])
@pytest.mark.parametrize("color_range", [1, 2], ids=["limited", "full"])
@pytest.mark.parametrize("width", [None, 24])
def test_colour_matrix_and_range(path, colorspace, color_range, width):
    color = (20, 200, 60)
    write_video(path, [np.full((32, 48, 3), color, np.uint8)] * 2, colorspace=colorspace, color_range=color_range)
    assert np.abs(Animation.from_video(path, width=width).frames[0][..., :3] - np.array(color)).max() <= 3


@pytest.mark.parametrize("curve", [16, 18], ids=["pq", "hlg"])
def test_hdr_is_refused(path, curve):
    with pytest.raises(FileError, match=r"clip\.mp4: the video is HDR"):
        Animation.from_video(write_video(path, greys(2), color_trc=curve, color_primaries=9))


def test_defaults_shrink_a_large_video_and_refuse_an_endless_one(path, monkeypatch):
    write_video(path, greys(4, 1200, 96))
    assert Animation.from_video(path).frames[0].shape == (800, 64, 4)
    monkeypatch.setattr(clips, "MOST_DEFAULT_PIXELS", 80_000)
    assert Animation.from_video(path).frames[0].shape == (480, 38, 4)
    monkeypatch.setattr(clips, "MOST_DEFAULT_PIXELS", 50_000)
    with pytest.raises(FileError, match="choose a part"):
        Animation.from_video(path)
    assert Animation.from_video(path, width=96).frames[0].shape == (1200, 96, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fps": 0}, "fps"),
        ({"width": 0}, "width"),
        ({"start": -1}, "start"),
        ({"end": float("nan")}, "end"),
        ({"start": 2, "end": 1}, "after"),
        ({"start": 60}, "ends before"),
    ],
)
def test_wrong_arguments(path, options, message):
    with pytest.raises(ValueError, match=message):
        Animation.from_video(write_video(path, greys(3)), **options)


def test_damaged_files(path):
    frames = [np.roll(photo(32, 48), step, axis=1) for step in range(30)]
    whole = write_video(path, frames, options={"movflags": "faststart"}).read_bytes()
    for data in whole[: len(whole) // 2], whole[:100], b"", b"plain text\n" * 99:
        path.write_bytes(data)
        with pytest.raises(FileError, match=r"cut off|damaged|no video"):
            Animation.from_video(path)


def test_a_playlist_does_not_lead_to_other_files(path, monkeypatch):
    monkeypatch.chdir(write_video(path, greys(3)).parent)
    path.with_name("list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    with pytest.raises(FileError):
        Animation.from_video("list.mp4")


def test_without_pyav_one_line_says_how_to_install_it(path, monkeypatch):
    write_video(path, greys(2))
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(FileError, match=r"pip install 'vqimage\[video\]'"):
        Animation.from_video(path)


def test_memory_does_not_grow_with_the_length(path):
    def peak(count):
        write_video(path, greys(count, 120, 160))
        tracemalloc.start()
        compress(Animation.from_video(path), format="gif", colors=16)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(400) < 1.2 * peak(100)
