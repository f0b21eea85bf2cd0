"""Our deflate writer, against zlib's decoder."""

import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqimage.formats.png.deflate_writer import zlib_stream


def expanded(tokens):
    data = bytearray()
    for value, distance in tokens:
        for _ in range(value - 253 if distance else 1):
            data.append(data[-distance] if distance else value)
    return bytes(data)


def written(*parses):
    data = expanded([token for tokens in parses for token in tokens])
    stream = zlib_stream(np.concatenate(parses).astype(np.uint16), zlib.adler32(data))
    assert zlib.decompress(stream) == data
    return stream


@st.composite
def parses(draw):
    tokens, size = [(draw(st.integers(0, 255)), 0)], 1
    for length in draw(st.lists(st.just(1) | st.integers(3, 258), max_size=200)):
        is_match = length > 1
        tokens.append((253 + length, draw(st.integers(1, size))) if is_match else (draw(st.integers(0, 255)), 0))
        size += length
    cut = draw(st.integers(1, len(tokens)))
    return [part for part in (tokens[:cut], tokens[cut:]) if part]


@given(parses())
def test_any_tokens_inflate_to_the_bytes_that_they_stand_for(parts):
    written(*parts)


def test_every_length_and_the_ends_of_every_distance_code():
    literals = [(value, 0) for value in np.random.default_rng(0).integers(256, size=32768).tolist()]
    distances = {base * 2**power + step for power in range(14) for base in (2, 3) for step in (0, 1)} | {1, 32768}
    written(literals + [(253 + length, 7) for length in range(3, 259)] + [(256, distance) for distance in distances])


@pytest.mark.parametrize("ratio", [1.0, 1.7])
def test_literals_cost_no_more_than_with_zlibs_huffman_coder(ratio):
    """The steep ratio would need codes of over 15 bits."""
    values = np.random.default_rng(0).permutation(np.arange(19).repeat(np.ceil(ratio ** np.arange(19)).astype(int)))
    peer = zlib.compressobj(9, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    theirs = peer.compress(bytes(values.tolist())) + peer.flush()
    assert len(written([(value, 0) for value in values.tolist()])) <= 1.01 * len(theirs) + 8
