"""Writes the tokens that size-aware mapping chose as a zlib stream (RFC 1950 and 1951).

libdeflate cannot be handed tokens. Finding them again takes it longer than the mapping took, for a larger file.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from vqimage.core.arrays import Array, Integers
from vqimage.core.threads import in_parallel
from vqimage.files.bits_kernel import pack_bits
from vqimage.image.deflate_symbols import DISTANCES, END_OF_BLOCK, LENGTHS, NO_DISTANCE

ZLIB_HEADER = b"\x78\xda"
BLOCK_TOKENS = 30_000
DYNAMIC_BLOCK = 2
LENGTH_CODE_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]


def zlib_stream(parses: Sequence[Integers], checksum: int) -> bytes:
    """The stream for consecutive runs of tokens, which spell out bytes whose Adler-32 is `checksum`."""
    blocks = [block for tokens in parses for block in np.array_split(tokens, len(tokens) // BLOCK_TOKENS + 1)]
    written = in_parallel(lambda place: _block(blocks[place], place == len(blocks) - 1), range(len(blocks)))
    return b"".join([ZLIB_HEADER, *written, checksum.to_bytes(4)])


def _block(tokens: Integers, final: bool) -> bytes:
    """One block with its own Huffman codes, ending on a whole byte."""
    lengths, distances = tokens.T.astype(np.intp)
    distance_symbols = DISTANCES.symbols[distances]
    length_counts = np.bincount(LENGTHS.symbols[lengths], minlength=END_OF_BLOCK + 1)
    length_counts[END_OF_BLOCK] = 1
    length_bits = _code_lengths(length_counts, 286, 15)
    distance_bits = _code_lengths(np.bincount(distance_symbols)[:NO_DISTANCE], NO_DISTANCE + 1, 15)
    length_codes, distance_codes = _codes(length_bits), _codes(distance_bits)

    header = [(final, 1), (DYNAMIC_BLOCK, 2), *_describe_codes(length_bits, distance_bits)]
    # An empty stored block brings the stream to a byte boundary, so that blocks can be written apart.
    ending = [(length_codes[END_OF_BLOCK], length_bits[END_OF_BLOCK]), (0, 0 if final else 3)]
    fields = np.empty((2, len(header) + 2 * len(tokens) + 2), np.uint32)
    fields[:, : len(header)], fields[:, -2:] = np.transpose(header), np.transpose(ending)
    values, widths = fields[:, len(header) : -2]

    bits = length_bits[LENGTHS.symbols]
    values[0::2] = (length_codes[LENGTHS.symbols] | LENGTHS.extras << bits)[lengths]
    widths[0::2] = (bits + LENGTHS.extra_bits)[lengths]
    bits = distance_bits[distance_symbols]
    values[1::2] = distance_codes[distance_symbols] | DISTANCES.extras[distances] << bits
    widths[1::2] = bits + DISTANCES.extra_bits[distances]
    return pack_bits(*fields) + (b"" if final else b"\x00\x00\xff\xff")


def _code_lengths(counts: Array, symbols: int, longest: int) -> Integers:
    """The best lengths of at most `longest` bits, by package-merge (Larmore and Hirschberg, 1990)."""
    weights = np.zeros(symbols, np.int64)
    weights[: len(counts)] = counts
    if np.count_nonzero(weights) < 2:  # Decoders want a complete code.
        weights[:2] += 1
    used = np.argsort(weights, kind="stable")[-np.count_nonzero(weights) :]
    leaves, packages, levels = weights[used], weights[:0], []
    for _ in range(longest):
        items = np.concatenate([leaves, packages])
        order = items.argsort(kind="stable")
        levels.append(order)
        items = items[order]
        packages = items[:-1:2] + items[1::2]
    lengths = np.zeros(symbols, np.int64)
    taken = 2 * len(used) - 2
    for order in reversed(levels):
        taken_leaves = int(np.count_nonzero(order[:taken] < len(used)))
        lengths[used[:taken_leaves]] += 1
        taken = 2 * (taken - taken_leaves)
    return lengths


def _codes(lengths: Integers) -> Integers:
    """The canonical Huffman codes, mirrored, because they are read highest bit first."""
    order = np.argsort(lengths, kind="stable")[-np.count_nonzero(lengths) :]
    room = 1 << (16 - lengths[order])
    starts = (np.cumsum(room) - room).astype(">u2")
    codes = np.zeros_like(lengths)
    codes[order] = np.packbits(np.unpackbits(starts.view(np.uint8)), bitorder="little").view("<u2")
    return codes


def _describe_codes(length_bits: Integers, distance_bits: Integers) -> list[tuple[int, int]]:
    """The (value, width) fields that tell a decoder both codes."""
    lengths, distances = (bits[: np.flatnonzero(bits)[-1] + 1].tolist() for bits in (length_bits, distance_bits))
    runs = _runs(lengths + distances)
    run_bits = _code_lengths(np.bincount([symbol for symbol, _, _ in runs]), 19, 7)
    codes, bits = _codes(run_bits).tolist(), run_bits.tolist()
    listed = max(4, int(np.flatnonzero(run_bits[LENGTH_CODE_ORDER])[-1]) + 1)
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
