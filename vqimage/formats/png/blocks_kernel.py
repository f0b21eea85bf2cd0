# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Counts deflate's symbols, and finds where their statistics change enough to pay for a new block."""

import cython
import numpy as np
from cython.cimports.libc.math import log2
from cython.cimports.vqimage.formats.png.search_sizes import BIT, DISTANCE_SYMBOLS, LENGTH_SYMBOLS, TABLED_COUNTS

from vqimage.core.arrays import Integers
from vqimage.formats.png.deflate_symbols import DISTANCES, LENGTHS

SYMBOLS = cython.declare(cython.int, LENGTH_SYMBOLS + DISTANCE_SYMBOLS)
# About what a block's header costs.
HEADER_BITS = cython.declare(cython.double, 110)
HEADER_BITS_A_SYMBOL = cython.declare(cython.double, 3.6)
LONGEST_CODE = cython.declare(cython.double, 15)
# A symbol that has not occurred is priced as if it had this often.
UNSEEN_COUNT = cython.declare(cython.double, 0.3)
SYMBOL_BITS = cython.declare(cython.double[TABLED_COUNTS])


def running_counts(tokens: cython.const[cython.ushort][:, ::1], step: cython.Py_ssize_t) -> Integers:
    """Before every `step` tokens and at the end: how often each length and distance symbol has occurred."""
    lengths: cython.const[cython.uint][:, ::1] = LENGTHS.symbols
    distances: cython.const[cython.uint][:, ::1] = DISTANCES.symbols
    result = np.zeros((1 + (tokens.shape[0] + step - 1) // step, SYMBOLS + 1), np.longlong)
    counts: cython.longlong[:, ::1] = result
    part: cython.Py_ssize_t
    token: cython.Py_ssize_t
    with cython.nogil:
        for part in range(1, counts.shape[0]):
            for token in range((part - 1) * step, min(part * step, tokens.shape[0])):
                counts[part, lengths[tokens[token, 0], 0]] += 1
                counts[part, LENGTH_SYMBOLS + distances[tokens[token, 1], 0]] += 1
    return result[:, :SYMBOLS].cumsum(axis=0)  # The last column was for the distances that literals lack.


def best_cuts(running: cython.const[cython.longlong][:, ::1]) -> tuple[list[int], float]:
    """The rows of running counts at which blocks begin and end, and the bits that their codes and headers take."""
    least: cython.double[::1] = np.zeros(running.shape[0])
    starts: cython.Py_ssize_t[::1] = np.zeros(running.shape[0], np.intp)
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    with cython.nogil:
        for end in range(1, running.shape[0]):
            for start in range(end):
                before: cython.p_const_longlong = cython.address(running[start, 0])
                after: cython.p_const_longlong = cython.address(running[end, 0])
                bits: cython.double = least[start] + HEADER_BITS + _code_bits(before, after, LENGTH_SYMBOLS)
                bits += _code_bits(before + LENGTH_SYMBOLS, after + LENGTH_SYMBOLS, DISTANCE_SYMBOLS)
                if start == 0 or bits < least[end]:
                    least[end], starts[end] = bits, start
    end = running.shape[0] - 1
    cuts = [end]
    while end:
        end = starts[end]
        cuts.insert(0, end)
    return cuts, least[running.shape[0] - 1]


def prices_of(counts: cython.const[cython.longlong][:, ::1]) -> Integers:
    """For each row of counts, what each symbol costs with its extra bits. A bit is `BIT`."""
    extra_bits: cython.const[cython.double][::1] = np.append(LENGTHS.extra_bits, DISTANCES.extra_bits)
    result = np.empty((counts.shape[0], SYMBOLS), np.intc)
    prices: cython.int[:, ::1] = result
    totals = cython.declare(cython.double[2])
    block: cython.Py_ssize_t
    symbol: cython.int
    for block in range(counts.shape[0]):
        totals[0] = totals[1] = 1
        for symbol in range(SYMBOLS):
            totals[symbol >= LENGTH_SYMBOLS] += counts[block, symbol]
        for symbol in range(SYMBOLS):
            bits: cython.double = log2(totals[symbol >= LENGTH_SYMBOLS] / max(counts[block, symbol], UNSEEN_COUNT))
            prices[block, symbol] = cython.cast(
                cython.int, BIT * (min(max(bits, 1), LONGEST_CODE) + extra_bits[symbol])
            )
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _code_bits(before: cython.p_const_longlong, after: cython.p_const_longlong, symbols: cython.int) -> cython.double:
    total: cython.longlong = 0
    most: cython.longlong = 1
    bits: cython.double = 0
    symbol: cython.int
    for symbol in range(symbols):
        count: cython.longlong = after[symbol] - before[symbol]
        total, most = total + count, max(most, count)
        bits += SYMBOL_BITS[count] if count < TABLED_COUNTS else _symbol_bits(count)
    # No code is shorter than a bit.
    return (
        bits + total * log2(total) + most * max(1 - log2(cython.cast(cython.double, total) / most), 0) if total else 0
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _symbol_bits(count: cython.double) -> cython.double:
    """A symbol's part in a block's bits."""
    return HEADER_BITS_A_SYMBOL - count * log2(count) if count else 0


SYMBOL_BITS[:] = [_symbol_bits(count) for count in range(TABLED_COUNTS)]
