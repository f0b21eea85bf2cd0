"""Writes the LZ77 tokens that remapping chose as a zlib stream (RFC 1950 and 1951).

libdeflate cannot be handed tokens. Finding them again takes it longer than the mapping took, for a larger file.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from vqimage.core.arrays import Integers
from vqimage.core.threads import in_parallel
from vqimage.formats.bits_kernel import BitWriter
from vqimage.formats.png.deflate_symbols import DISTANCES, END_OF_BLOCK, LENGTHS, NO_DISTANCE
from vqimage.formats.png.huffman_kernel import code_widths, count_symbols, write_tokens

ZLIB_HEADER = b"\x78\xda"
# Statistics change within a small image, but hardly from one strip of a large one to the next.
BLOCK_TOKENS, MOST_BLOCKS = 24_000, 16
DYNAMIC_BLOCK = 2
LENGTH_CODE_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]


def zlib_stream(parses: Sequence[Integers], checksum: int) -> bytes:
    """The stream for consecutive runs of tokens, which spell out bytes whose Adler-32 is `checksum`."""
    size = max(BLOCK_TOKENS, sum(map(len, parses)) // MOST_BLOCKS)
    blocks = [block for tokens in parses for block in np.array_split(tokens, len(tokens) // size + 1)]
    written = in_parallel(lambda place: _block(blocks[place], place == len(blocks) - 1), range(len(blocks)))
    return b"".join([ZLIB_HEADER, *written, checksum.to_bytes(4)])


def _block(tokens: Integers, final: bool) -> bytes:
    """One block with its own Huffman codes, ending on a whole byte."""
    length_counts = count_symbols(tokens[:, 0], LENGTHS.symbols)
    distance_counts = count_symbols(tokens[:, 1], DISTANCES.symbols)
    length_counts[END_OF_BLOCK], distance_counts[NO_DISTANCE] = 1, 0
    length_code, distance_code = _huffman_code(length_counts, 15), _huffman_code(distance_counts, 15)
    header = [(final, 1), (DYNAMIC_BLOCK, 2), *_describe_codes(length_code[:, 1], distance_code[:, 1])]
    # An empty stored block brings the stream to a byte boundary, so that blocks can be written apart.
    ending = [length_code[END_OF_BLOCK], (0, 0 if final else 3)]

    writer = BitWriter(32 * (len(header) + 2 * len(tokens) + len(ending)))
    writer.add(np.array(header, np.uint32))
    write_tokens(writer, tokens, length_code, distance_code)
    writer.add(np.array(ending, np.uint32))
    return writer.finish() + (b"" if final else b"\x00\x00\xff\xff")


def _huffman_code(counts: Integers, longest: int) -> Integers:
    """For each symbol, its canonical code and the width of that. Codes are mirrored: they go highest bit first."""
    counts[:2] += np.count_nonzero(counts) < 2  # Decoders want a complete code.
    used = counts.argsort(kind="stable")[-np.count_nonzero(counts) :]
    code = np.zeros((len(counts), 2), np.uint32)
    code[used, 1] = code_widths(counts[used].astype(np.longlong), longest)
    order = code[:, 1].argsort(kind="stable")[-len(used) :]
    room = 1 << (16 - code[order, 1])
    starts = (room.cumsum() - room).astype(">u2")
    code[order, 0] = np.packbits(np.unpackbits(starts.view(np.uint8)), bitorder="little").view("<u2")
    return code


def _describe_codes(length_bits: Integers, distance_bits: Integers) -> list[tuple[int, int]]:
    """The (value, width) fields that tell a decoder both codes."""
    lengths, distances = (bits[: np.flatnonzero(bits)[-1] + 1].tolist() for bits in (length_bits, distance_bits))
    runs = _runs(lengths + distances)
    codes, bits = _huffman_code(np.bincount([symbol for symbol, _, _ in runs], minlength=19), 7).T.tolist()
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
