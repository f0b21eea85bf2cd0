"""Turns a stream of rows into LZ77 tokens, without changing a byte.

Matches are found once. Then the cheapest parse and the prices of its symbols are found from each other in turn.
"""

import numpy as np

from vqimage.core.arrays import Bytes, Integers
from vqimage.core.threads import in_parallel, spans
from vqimage.formats.base import ParseEffort
from vqimage.formats.png.blocks_kernel import prices_of
from vqimage.formats.png.deflate_symbols import token_lengths
from vqimage.formats.png.deflate_writer import split_into_blocks
from vqimage.formats.png.parse_kernel import cheapest_parse, greedy_parse
from vqimage.formats.png.repeats_kernel import find_repeats

WINDOW_SIZE = 1 << 15
# Each thread parses up to this many bytes at a time.
CHUNK_BYTES = 1 << 20
# Twice the passes over so few bytes take no time to speak of.
SMALL_BYTES = 1 << 17
NO_HINTS = np.empty((0, 2), np.intc)


def parse(lines: Bytes, effort: ParseEffort, hints: Integers = NO_HINTS) -> Integers:
    """`hints` are rows of (position, distance), in order, where matches are known to begin."""
    stream = lines.reshape(-1)

    def parse_chunk(chunk: slice) -> Integers:
        first = max(chunk.start - WINDOW_SIZE, 0)
        data, start = stream[first : chunk.stop], chunk.start - first
        known = hints[slice(*hints[:, 0].searchsorted([chunk.start, chunk.stop]))] - np.array([first, 0], np.intc)
        repeats = find_repeats(data, start, lines.shape[1], effort.depth, known)
        tokens = greedy_parse(data, start, repeats)
        for _ in range(effort.passes * (1 + (len(stream) <= SMALL_BYTES))):
            blocks = split_into_blocks(tokens)
            ends = start + token_lengths(tokens).cumsum(dtype=np.intc)[np.subtract(blocks.cuts[1:], 1)]
            tokens = cheapest_parse(data, start, repeats, ends, prices_of(blocks.counts))
        return tokens

    chunks = -(-len(stream) // CHUNK_BYTES)
    return np.concatenate(in_parallel(parse_chunk, spans(len(stream), -(-len(stream) // chunks))))


def hints_from(tokens: Integers, position: int) -> Integers:
    """Of tokens that begin at `position`."""
    lengths = token_lengths(tokens)
    return np.column_stack([position + lengths.cumsum() - lengths, tokens[:, 1]])[tokens[:, 1] > 1].astype(np.intc)
