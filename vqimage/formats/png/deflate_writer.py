"""Writes LZ77 tokens as a zlib stream (RFC 1950 and 1951). No deflate library can be handed tokens."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Integers
from vqimage.formats.bits_kernel import BitWriter
from vqimage.formats.png.blocks_kernel import best_cuts, running_counts
from vqimage.formats.png.deflate_symbols import DISTANCES, LENGTHS
from vqimage.formats.png.huffman_kernel import write_block

ZLIB_HEADER = b"\x78\xda"
# A block may end after every so many tokens, at so many places at most.
CUT_TOKENS, MOST_CUTS = 512, 16
MOST_TOKEN_BITS, MOST_HEADER_BITS = 48, 5000


class Blocks(NamedTuple):
    cuts: list[int]
    """The tokens at which they begin and end."""
    counts: Integers
    """For each block: of each length symbol, then of each distance symbol."""
    bits: float
    """About how many they take."""


def split_into_blocks(tokens: Integers) -> Blocks:
    step = max(CUT_TOKENS, -(-len(tokens) // MOST_CUTS))
    running = running_counts(tokens, step)
    cuts, bits = best_cuts(running)
    extra_bits = running[-1] * np.append(LENGTHS.extra_bits, DISTANCES.extra_bits[:-1])
    return Blocks(
        [min(cut * step, len(tokens)) for cut in cuts], np.diff(running[cuts], axis=0), bits + extra_bits.sum()
    )


def zlib_stream(tokens: Integers, checksum: int) -> bytes:
    """`checksum` is the Adler-32 of the bytes that the tokens stand for."""
    blocks = split_into_blocks(tokens)
    writer = BitWriter(MOST_TOKEN_BITS * len(tokens) + MOST_HEADER_BITS * len(blocks.counts))
    for (start, end), counts in zip(pairwise(blocks.cuts), blocks.counts, strict=True):
        write_block(writer, tokens[start:end], counts, end == len(tokens))
    return b"".join([ZLIB_HEADER, writer.finish(), checksum.to_bytes(4)])
