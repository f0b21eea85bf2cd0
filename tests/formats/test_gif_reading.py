"""GIFs that Pillow's writer cannot make are built by hand, with LZW codes that are all literals."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.chromium import play
from tests.pictures import decoded, few_colors, photo, saved, visible
from vqimage import FileError, compress
from vqimage.files.sources import read

TABLE = bytes([255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255])
RED, GREEN, BLUE, NOTHING = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
LEAVE, CLEAR, RESTORE = 1, 2, 3


def frame(indices, left=0, top=0, disposal=LEAVE, transparent=None, hundredths=20):
    indices = np.array(indices, np.uint8, ndmin=2)
    codes = bytes(code for index in indices.flat for code in (0x80, index)) + b"\x81"
    control = struct.pack("<BHB", disposal << 2 | (transparent is not None), hundredths, transparent or 0)
    place = struct.pack("<HHHHB", left, top, *indices.shape[::-1], 0)
    return b"!\xf9\x04" + control + b"\0," + place + b"\x07" + bytes([len(codes)]) + codes + b"\0"


def loop(repeats):
    return b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<HB", repeats, 0)


def gif(*blocks, width=2, height=1):
    return b"GIF89a" + struct.pack("<HHBBB", width, height, 0x81, 2, 0) + TABLE + b"".join(blocks) + b";"


def first_rows(data):
    return [visible(shown.pixels)[0].tolist() for shown in read(data).frames()]


@pytest.mark.parametrize(
    ("blocks", "rows"),
    [
        ([frame([0, 0], disposal=CLEAR), frame([1])], [[RED, RED], [GREEN, NOTHING]]),
        ([frame([0, 0], disposal=RESTORE), frame([1])], [[RED, RED], [GREEN, NOTHING]]),
        ([frame([0, 0]), frame([1], disposal=RESTORE), frame([2], 1)], [[RED, RED], [GREEN, RED], [RED, BLUE]]),
        ([frame([0], 1), frame([1, 3], transparent=3)], [[NOTHING, RED], [GREEN, RED]]),
        ([frame([0, 0]), frame([1, 2], 1), frame([2], 9)], [[RED, RED], [RED, GREEN], [RED, GREEN]]),
        ([frame([0, 1, 99])], [[RED, GREEN, [0, 0, 0, 255]]]),
    ],
    ids=["clear", "restore the first", "restore", "small first frame", "outside", "large first frame, stray index"],
)
def test_frames_are_composited_as_in_a_browser(blocks, rows):
    assert first_rows(gif(*blocks)) == rows


@pytest.mark.parametrize(("loops", "plays"), [([], 1), ([0], 0), ([2], 3), ([0, 4], 5)])
def test_the_last_loop_count_stands_wherever_it_is(loops, plays):
    assert read(gif(frame([0, 0]), *map(loop, loops), frame([1, 1]))).plays == plays


@given(st.sampled_from([2, 3, 16, 256]), st.integers(1, 150), st.integers(1, 150), st.booleans(), st.booleans())
def test_lzw_decodes_as_pillows_does(count, height, width, interlace, flat):
    pixels = few_colors(count, height, width, 3)
    data = saved(np.sort(pixels, axis=1) // 64 if flat else pixels, "GIF", interlace=interlace)
    assert np.array_equal(read(data).pixels, decoded(data))


def test_a_full_dictionary_of_long_strings_decodes():
    data = saved(Image.fromarray(np.concatenate([np.zeros((9000, 1000), np.uint8), photo(99, 1000)[..., 0]])), "GIF")
    assert np.array_equal(read(data).pixels, decoded(data))


def test_a_vast_canvas_is_refused_from_its_header():
    with pytest.raises(FileError, match="animation's canvas"):
        read(gif(frame([0]), frame([1]), width=17_000, height=17_000))


def test_a_frame_that_ends_early_is_refused():
    with pytest.raises(FileError, match="ends early"):
        read(gif(frame([0, 1]).replace(b"\x80\x01\x81", b"\x81\x81\x81")))


@st.composite
def animations(draw):
    def any_frame():
        rows = np.random.default_rng(draw(st.integers(0, 99))).integers(0, 5, draw(st.tuples(*[st.integers(1, 6)] * 2)))
        left, top, disposal = (draw(st.integers(0, 4)) for _ in range(3))
        return frame(rows, left, top, disposal, draw(st.none() | st.integers(0, 3)))

    return gif(loop(draw(st.integers(0, 2))), *(any_frame() for _ in range(draw(st.integers(2, 5)))), width=6, height=6)


@given(animations())
def test_any_gif_is_read_as_chromium_plays_it(browser, data):
    shown, picture = play(browser, data), read(data)
    assert picture.plays == shown.plays
    assert np.array_equal([visible(each.pixels) for each in picture.frames()], shown.frames)


def test_a_gif_stays_exact_and_is_told_what_would_shrink_it():
    first = compress(gif(frame([0, 0]), frame([1, 2]), frame([1, 1], hundredths=7)))
    assert first_rows(first.data) == [[RED, RED], [GREEN, BLUE], [GREEN, GREEN]]
    assert "`quality` would shrink it" in compress(first.data).note
