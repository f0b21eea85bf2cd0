"""How deflate (RFC 1951) codes an LZ77 token: a symbol that gets a Huffman code, then extra bits that don't.

A token is a row of two uint16. A literal is (its byte, 0). A match is (253 + its length, distance).
"""

from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Floats, Integers, sums_by

END_OF_BLOCK = 256
FIRST_LENGTH_VALUE = 253


class Alphabet(NamedTuple):
    symbols: Integers
    """For each value that a token's column may have: its symbol, and the value and number of its extra bits."""
    extra_bits: Floats
    """For each symbol."""


def _alphabet(symbols: list[int], extra_bits: list[int], spans: list[int]) -> Alphabet:
    firsts = np.cumsum(spans) - spans
    table = np.column_stack([symbols, firsts, extra_bits]).astype(np.uint32).repeat(spans, axis=0)
    table[:, 1] = np.arange(len(table), dtype=np.uint32) - table[:, 1]
    return Alphabet(table, sums_by(np.array(symbols), extra_bits))


_length_bits = [max(0, step // 4 - 1) for step in range(28)]
_distance_bits = [max(0, step // 2 - 1) for step in range(30)]

# The longest match has a symbol of its own, at the cost of the last value of the symbol before.
LENGTHS = _alphabet(
    [*range(256), *range(257, 286)],
    [0] * 256 + _length_bits + [0],
    [1] * 256 + [1 << bits for bits in _length_bits[:-1]] + [31, 1],
)
# A literal's distance of 0 gets a symbol past the last, which is never written.
NO_DISTANCE = 30
DISTANCES = _alphabet([NO_DISTANCE, *range(30)], [0, *_distance_bits], [1] + [1 << bits for bits in _distance_bits])


def token_lengths(tokens: Integers) -> Integers:
    """How many bytes each stands for."""
    return np.where(tokens[:, 1], tokens[:, 0].astype(np.intc) - FIRST_LENGTH_VALUE, 1)
