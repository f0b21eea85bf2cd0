# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Sizes deflate's Huffman codes, and writes tokens with them."""

import cython
import numpy as np
from cython.cimports.vqimage.formats.bits_kernel import BitWriter

from vqimage.core.arrays import Integers
from vqimage.formats.png.deflate_symbols import DISTANCES, LENGTHS


def write_tokens(
    writer: BitWriter,
    tokens: cython.const[cython.ushort][:, ::1],
    length_code: cython.const[cython.uint][:, ::1],
    distance_code: cython.const[cython.uint][:, ::1],
) -> None:
    """Each code has a field for each symbol."""
    lengths: cython.const[cython.uint][:, ::1] = LENGTHS.symbols
    distances: cython.const[cython.uint][:, ::1] = DISTANCES.symbols
    token: cython.Py_ssize_t
    with cython.nogil:
        for token in range(tokens.shape[0]):
            length: cython.p_const_uint = cython.address(lengths[tokens[token, 0], 0])
            width: cython.uint = length_code[length[0], 1]
            writer.put(length_code[length[0], 0] | length[1] << width, width + length[2])
            if tokens[token, 1]:
                distance: cython.p_const_uint = cython.address(distances[tokens[token, 1], 0])
                width = distance_code[distance[0], 1]
                writer.put(distance_code[distance[0], 0] | distance[1] << width, width + distance[2])


def code_widths(weights: cython.const[cython.longlong][::1], longest: cython.int) -> Integers:
    """The best widths of at most `longest` bits for two or more rising weights (Larmore and Hirschberg, 1990).

    Each level merges the weights with the sums of pairs from the level before. The cheapest items of the last level
    are taken, with all that they are made of, and each time that a weight is taken its code gets a bit longer.
    """
    count: cython.int = weights.shape[0]
    items: cython.longlong[:, ::1] = np.full((longest + 1, 4 * count + 2), 1 << 56, np.longlong)
    leaves_before: cython.int[:, ::1] = np.zeros((longest + 1, 2 * count + 1), np.intc)
    result = np.zeros(count, np.intc)
    widths: cython.int[::1] = result
    level: cython.int
    place: cython.int
    for level in range(1, longest + 1):
        leaf: cython.int = 0
        for place in range(2 * count - 2):
            pair: cython.longlong = items[level - 1, 2 * (place - leaf)] + items[level - 1, 2 * (place - leaf) + 1]
            is_leaf: cython.bint = leaf < count and weights[leaf] <= pair
            items[level, place] = weights[leaf] if is_leaf else min(pair, 1 << 56)
            leaf += is_leaf
            leaves_before[level, place + 1] = leaf
    taken: cython.int = 2 * count - 2
    for level in range(longest, 0, -1):
        for place in range(leaves_before[level, taken]):
            widths[place] += 1
        taken = 2 * (taken - leaves_before[level, taken])
    return result
