# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Writes one block of a deflate stream (RFC 1951): sizes its Huffman codes, describes them, and codes its tokens."""

import cython
import numpy as np
from cython.cimports.vqimage.formats.bits_kernel import BitWriter
from cython.cimports.vqimage.formats.png.search_sizes import DISTANCE_SYMBOLS, LENGTH_SYMBOLS

from vqimage.core.arrays import Integers
from vqimage.formats.png.deflate_symbols import DISTANCES, END_OF_BLOCK, LENGTHS

FIXED_BLOCK, DYNAMIC_BLOCK = 1, 2
FIXED_WIDTHS = np.repeat([8, 9, 7, 8], [144, 112, 24, 8]), np.full(DISTANCE_SYMBOLS, 5)
LONGEST_CODE, LONGEST_WIDTH_CODE = 15, 7
# The widths of both codes are coded in turn, with symbols that repeat the last width and that stand for runs of zeros.
WIDTH_CODE_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]
REPEAT = cython.declare(cython.int, 16)
FEW_ZEROS = cython.declare(cython.int, 17)
MANY_ZEROS = cython.declare(cython.int, 18)
NO_ITEM = cython.declare(cython.longlong, 1 << 56)


def write_block(writer: BitWriter, tokens: Integers, counts: Integers, final: bool) -> None:
    """`counts` are those of the length symbols, then of the distance symbols."""
    parts = counts[:LENGTH_SYMBOLS].copy(), counts[LENGTH_SYMBOLS:].copy()
    parts[0][END_OF_BLOCK] = 1
    widths = [_huffman_widths(part, LONGEST_CODE) for part in parts]
    header = _description(*widths)
    saving = sum(int(parts[n] @ (FIXED_WIDTHS[n][: len(widths[n])] - widths[n])) for n in range(2))
    writer.put(final, 1)
    if saving > header[:, 1].sum():
        writer.put(DYNAMIC_BLOCK, 2)
        writer.add(header)
    else:
        writer.put(FIXED_BLOCK, 2)
        widths = list(FIXED_WIDTHS)
    length_code = _canonical_code(widths[0])
    _write_tokens(writer, tokens, length_code, _canonical_code(np.append(widths[1], 0)))
    writer.add(length_code[END_OF_BLOCK, None])


def _huffman_widths(counts: Integers, longest: int) -> Integers:
    counts[:2] += np.count_nonzero(counts) < 2  # Decoders want a complete code.
    used = np.flatnonzero(counts)
    used = used[counts[used].argsort(kind="stable")]
    widths = np.zeros(len(counts), np.longlong)
    widths[used] = _code_widths(counts[used].astype(np.longlong), longest)
    return widths


def _canonical_code(code_widths: Integers) -> Integers:
    """For each symbol, its code and the width of that. Codes are mirrored: they go highest bit first."""
    widths: cython.longlong[::1] = code_widths.astype(np.longlong)
    result = np.zeros((len(code_widths), 2), np.uint32)
    fields: cython.uint[:, ::1] = result
    next_codes: cython.uint[::1] = np.zeros(LONGEST_CODE + 2, np.uint32)
    width: cython.Py_ssize_t
    symbol: cython.Py_ssize_t
    bit: cython.int
    for symbol in range(widths.shape[0]):
        next_codes[widths[symbol] + 1] += widths[symbol] > 0
    for width in range(1, LONGEST_CODE + 1):
        next_codes[width] = next_codes[width - 1] + next_codes[width] << 1
    for symbol in range(widths.shape[0]):
        width, mirrored = widths[symbol], cython.cast(cython.uint, 0)
        for bit in range(width):
            mirrored = mirrored << 1 | next_codes[width] >> bit & 1
        fields[symbol, 0], fields[symbol, 1] = mirrored, width
        next_codes[width] += 1
    return result


def _description(length_widths: Integers, distance_widths: Integers) -> Integers:
    """The (value, width) fields that tell a decoder both codes."""
    lengths, distances = (widths[: widths.nonzero()[0].max() + 1] for widths in (length_widths, distance_widths))
    symbols, extras, extra_widths = _runs(np.concatenate([lengths, distances])).T
    code = _canonical_code(_huffman_widths(np.bincount(symbols, minlength=len(WIDTH_CODE_ORDER)), LONGEST_WIDTH_CODE))
    listed = code[WIDTH_CODE_ORDER, 1].tolist()
    while len(listed) > 4 and not listed[len(listed) - 1]:
        listed.pop()
    start = [(len(lengths) - 257, 5), (len(distances) - 1, 5), (len(listed) - 4, 4), *[(width, 3) for width in listed]]
    runs = code[symbols]
    runs[:, 0] |= extras << runs[:, 1]
    runs[:, 1] += extra_widths
    return np.concatenate([np.array(start, np.uint32), runs])


def _runs(widths: cython.const[cython.longlong][::1]) -> Integers:
    """Code widths as rows of (symbol, extra value, the width of that)."""
    result = np.zeros((widths.shape[0], 3), np.uint32)
    runs: cython.uint[:, ::1] = result
    count: cython.int = 0
    start: cython.int = 0
    while start < widths.shape[0]:
        width: cython.longlong = widths[start]
        most: cython.int = 6 if width else 138
        length: cython.int = 1
        while length < most and start + length < widths.shape[0] and widths[start + length] == width:
            length += 1
        if length < 3 or (width and (start == 0 or widths[start - 1] != width)):
            runs[count, 0], length = width, 1
        elif width:
            runs[count, 0], runs[count, 1], runs[count, 2] = REPEAT, length - 3, 2
        elif length < 11:
            runs[count, 0], runs[count, 1], runs[count, 2] = FEW_ZEROS, length - 3, 3
        else:
            runs[count, 0], runs[count, 1], runs[count, 2] = MANY_ZEROS, length - 11, 7
        count, start = count + 1, start + length
    return result[:count]


def _write_tokens(
    writer: BitWriter,
    tokens: cython.const[cython.ushort][:, ::1],
    length_code: cython.const[cython.uint][:, ::1],
    distance_code: cython.const[cython.uint][:, ::1],
) -> None:
    """Each code has a field for each symbol. That for a literal's distance is empty, which spares a branch."""
    lengths: cython.const[cython.uint][:, ::1] = LENGTHS.symbols
    distances: cython.const[cython.uint][:, ::1] = DISTANCES.symbols
    token: cython.Py_ssize_t
    with cython.nogil:
        for token in range(tokens.shape[0]):
            length: cython.p_const_uint = cython.address(lengths[tokens[token, 0], 0])
            width: cython.uint = length_code[length[0], 1]
            writer.put(length_code[length[0], 0] | length[1] << width, width + length[2])
            distance: cython.p_const_uint = cython.address(distances[tokens[token, 1], 0])
            width = distance_code[distance[0], 1]
            writer.put(distance_code[distance[0], 0] | distance[1] << width, width + distance[2])


def _code_widths(weights: cython.const[cython.longlong][::1], longest: cython.int) -> Integers:
    """The best widths of at most `longest` bits for two or more rising weights (Larmore and Hirschberg, 1990).

    Each level merges the weights with the sums of pairs from the level before. The cheapest items of the last level
    are taken, with all that they are made of, and each time that a weight is taken its code gets a bit longer.
    """
    count: cython.int = weights.shape[0]
    leaves: cython.longlong[::1] = np.append(weights, NO_ITEM)
    items: cython.longlong[:, ::1] = np.full((2, 4 * count + 2), NO_ITEM, np.longlong)
    leaves_before: cython.int[:, ::1] = np.zeros((longest + 1, 2 * count + 1), np.intc)
    result = np.zeros(count, np.intc)
    widths: cython.int[::1] = result
    level: cython.int
    place: cython.int
    with cython.nogil:
        for level in range(1, longest + 1):
            before: cython.p_longlong = cython.address(items[~level & 1, 0])
            leaf: cython.int = 0
            for place in range(2 * count - 2):
                pair: cython.longlong = min(before[2 * (place - leaf)] + before[2 * (place - leaf) + 1], NO_ITEM - 1)
                items[level & 1, place] = min(leaves[leaf], pair)
                leaf += leaves[leaf] <= pair
                leaves_before[level, place + 1] = leaf
        taken: cython.int = 2 * count - 2
        for level in range(longest, 0, -1):
            for place in range(leaves_before[level, taken]):
                widths[place] += 1
            taken = 2 * (taken - leaves_before[level, taken])
    return result
