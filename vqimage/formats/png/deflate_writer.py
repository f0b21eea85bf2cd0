"""Writes LZ77 tokens as a zlib stream (RFC 1950 and 1951). No deflate library can be handed tokens."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Integers
from vqimage.formats.bits_kernel import BitWriter
from vqimage.formats.png.blocks_kernel import best_cuts, running_counts
from vqimage.formats.png.deflate_symbols import DISTANCES, END_OF_BLOCK, LENGTHS
from vqimage.formats.png.huffman_kernel import code_widths, write_tokens

ZLIB_HEADER = b"\x78\xda"
# A block may end after every so many tokens, at so many places at most.
CUT_TOKENS, MOST_CUTS = 512, 24
FIXED_BLOCK, DYNAMIC_BLOCK = 1, 2
FIXED_WIDTHS = np.repeat([8, 9, 7, 8], [144, 112, 24, 8]), np.full(32, 5)
LENGTH_CODE_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]
LONGEST_CODE, LONGEST_LENGTH_CODE = 15, 7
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
        counts[END_OF_BLOCK] = 1
        header, length_widths, distance_widths = _cheaper_codes(*np.split(counts, [len(LENGTHS.extra_bits)]))
        length_code = _canonical_code(length_widths)
        writer.add(np.array([(end == len(tokens), 1), *header], np.uint32))
        write_tokens(writer, tokens[start:end], length_code, _canonical_code(distance_widths))
        writer.add(length_code[END_OF_BLOCK, None])
    return b"".join([ZLIB_HEADER, writer.finish(), checksum.to_bytes(4)])


def _cheaper_codes(*counts: Integers) -> tuple[list[tuple[int, int]], Integers, Integers]:
    """A block's header and the widths of its two codes: its own, or deflate's fixed ones."""
    lengths, distances = widths = [_huffman_widths(part, LONGEST_CODE) for part in counts]
    header = _describe_codes(*widths)
    saving = sum(
        int(part @ (fixed[: len(own)] - own)) for part, fixed, own in zip(counts, FIXED_WIDTHS, widths, strict=True)
    )
    if saving <= sum(width for _, width in header):
        return [(FIXED_BLOCK, 2)], *FIXED_WIDTHS
    return [(DYNAMIC_BLOCK, 2), *header], lengths, distances


def _huffman_widths(counts: Integers, longest: int) -> Integers:
    counts[:2] += np.count_nonzero(counts) < 2  # Decoders want a complete code.
    used = counts.argsort(kind="stable")[-np.count_nonzero(counts) :]
    widths = np.zeros(len(counts), int)
    widths[used] = code_widths(counts[used].astype(np.longlong), longest)
    return widths


def _canonical_code(widths: Integers) -> Integers:
    """For each symbol, its code and the width of that. Codes are mirrored: they go highest bit first."""
    code = np.zeros((len(widths), 2), np.uint32)
    code[:, 1] = widths
    order = widths.argsort(kind="stable")[-np.count_nonzero(widths) :]
    room = 1 << (16 - widths[order])
    starts = (room.cumsum() - room).astype(">u2")
    code[order, 0] = np.packbits(np.unpackbits(starts.view(np.uint8)), bitorder="little").view("<u2")
    return code


def _describe_codes(length_bits: Integers, distance_bits: Integers) -> list[tuple[int, int]]:
    """The (value, width) fields that tell a decoder both codes."""
    lengths, distances = (bits[: np.flatnonzero(bits)[-1] + 1].tolist() for bits in (length_bits, distance_bits))
    runs = _runs(lengths + distances)
    counts = np.bincount([symbol for symbol, _, _ in runs], minlength=len(LENGTH_CODE_ORDER))
    codes, bits = _canonical_code(_huffman_widths(counts, LONGEST_LENGTH_CODE)).T.tolist()
    listed = max(4, *(place for place, symbol in enumerate(LENGTH_CODE_ORDER, 1) if bits[symbol]))
    return [
        (len(lengths) - 257, 5),
        (len(distances) - 1, 5),
        (listed - 4, 4),
        *((bits[symbol], 3) for symbol in LENGTH_CODE_ORDER[:listed]),
        *((codes[symbol] | extra << bits[symbol], bits[symbol] + width) for symbol, extra, width in runs),
    ]


def _runs(lengths: list[int]) -> list[tuple[int, int, int]]:
    """Code lengths as (symbol, extra, its width): 16 repeats the last length, and 17 and 18 are runs of zeros."""
    runs = []
    for length, equal in groupby(lengths):
        left = len(list(equal))
        if length:
            runs.append((length, 0, 0))
            left -= 1
        while left >= 3:
            symbol, least, width = (16, 3, 2) if length else (17, 3, 3) if left < 11 else (18, 11, 7)
            extra = min(left - least, (1 << width) - 1)
            runs.append((symbol, extra, width))
            left -= least + extra
        runs += [(length, 0, 0)] * left
    return runs
