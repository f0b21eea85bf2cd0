"""The LZ77 parse of settled bytes."""

import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import drawings
from vqimage import quantize
from vqimage.formats.base import ParseEffort
from vqimage.formats.png.deflate_writer import zlib_stream
from vqimage.formats.png.parse import NO_HINTS, parse

USUAL = ParseEffort(8, 1)


def deflated(lines, effort=USUAL, hints=NO_HINTS):
    stream = zlib_stream(parse(lines, effort, hints), zlib.adler32(lines))
    assert zlib.decompress(stream) == lines.tobytes()
    return stream


@st.composite
def rows(draw):
    """Runs of lengths around deflate's limits, some of them repeated."""
    lengths = st.sampled_from([1, 1, 1, 2, 3, 4, 7, 8, 9, 257, 258, 259, 260, 261, 520])
    runs = draw(st.lists(st.tuples(st.integers(0, 3), lengths), min_size=1, max_size=30))
    data = np.tile(np.repeat(*np.transpose(runs)), draw(st.integers(1, 4))).astype(np.uint8)
    width = draw(st.integers(1, len(data)))
    return data[: len(data) // width * width].reshape(-1, width)


@given(rows(), st.integers(1, 64), st.integers(0, 3))
def test_any_rows_come_back_unchanged(lines, depth, passes):
    deflated(lines, ParseEffort(depth, passes))


@given(rows(), st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 40000)), max_size=20))
def test_wrong_hints_do_no_harm(lines, hints):
    deflated(lines, hints=np.array(sorted(hints), np.intc).reshape(-1, 2))


def test_matches_reach_across_chunks_and_no_further_than_the_window():
    noise = np.random.default_rng(0).integers(0, 256, 32769, np.uint8)
    assert len(deflated(np.tile(noise[:-1], (70, 1)))) < 2 * len(noise)
    assert len(deflated(np.tile(noise, (3, 1)))) > 3 * len(noise)


@pytest.mark.parametrize("drawing", [drawings.screenshot, drawings.chart, drawings.window])
def test_graphics_come_out_smaller_than_with_zlib(drawing):
    lines = quantize(drawing(), 48, dither="none").indices
    assert len(deflated(lines)) < 0.99 * len(zlib.compress(lines, 9))
