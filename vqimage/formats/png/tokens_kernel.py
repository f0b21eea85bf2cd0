# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Maps a strip to indices and LZ77 tokens together, learning as it goes what each token costs."""

import cython
import numpy as np
from cython.cimports.libc.math import log2
from cython.cimports.vqimage.formats.png.beam_kernel import Beam
from cython.cimports.vqimage.formats.png.match_finder_kernel import MatchFinder
from cython.cimports.vqimage.formats.png.search_sizes import (
    BIT,
    ENTRY_MASK,
    FIRST_LENGTH_VALUE,
    LONGEST_MATCH,
    RUNS_END,
    SHORTEST_MATCH,
)
from cython.cimports.vqimage.remap.diffusion_kernel import DiffusionState

from vqimage.core.arrays import Integers
from vqimage.formats.png.deflate_symbols import DISTANCES, LENGTHS

# A literal is tried only where the best match costs this many bits more than the cheapest literal could.
LITERAL_MARGIN = 4.0
# Bits added to the price of every match.
MATCH_MARGIN = -0.4
REPRICE_PIXELS = cython.declare(cython.int, 2048)
LEAST_IDLE = cython.declare(cython.int, 64)
IDLE_MARGIN = cython.declare(cython.int, 12)

Span = cython.struct(start=cython.int, end=cython.int)


def map_strip(
    state: DiffusionState,
    finder: MatchFinder,
    beam: Beam,
    weights: cython.const[cython.float][:, :, ::1],
    indices: cython.uchar[:, ::1],
) -> Integers:
    """Fill in `indices`, and return the tokens for them as unfiltered PNG rows."""
    buffer = np.empty((state.height * (state.width + 1), 2), np.uint16)
    tokens: _Tokens = _Tokens(buffer, state.width, state.entries.shape[0])
    y: cython.Py_ssize_t
    with cython.nogil:
        for y in range(state.height):
            if y % (REPRICE_PIXELS // state.width + 1) == 0:
                tokens.reprice(finder, beam)
            state.begin(y)
            _map_row(state, finder, beam, tokens, cython.address(weights[y >> 2, 0, 0]), cython.address(indices[y, 0]))
            state.settle(cython.address(indices[y, 0]))
    return buffer[: tokens.count].copy()


@cython.final
@cython.cclass
class _Tokens:
    """The tokens so far, and how often each symbol occurs in them, counted on top of a guess."""

    tokens: cython.ushort[:, ::1]
    count: cython.Py_ssize_t
    ends: cython.int[::1]
    busy_spans: cython.int[:, ::1]
    length_symbols: cython.const[cython.int][::1]
    length_counts: cython.double[::1]
    distance_counts: cython.double[::1]
    length_extra_bits: cython.const[cython.double][::1]
    distance_extra_bits: cython.const[cython.double][::1]
    literal_margin: cython.float
    match_margin: cython.float

    def __init__(self, tokens: Integers, width: int, entries: int) -> None:
        self.tokens, self.count = tokens, 0
        self.ends, self.busy_spans = np.empty(width, np.intc), np.empty((width, 2), np.intc)
        self.length_symbols = LENGTHS.symbols[:, 0].astype(np.intc)
        self.length_counts = np.repeat([256 / entries, 0.01, 25, 2], [entries, 257 - entries, 12, 17])
        self.distance_counts = np.repeat([100.0, 1, 20], [1, 13, 16])
        self.length_extra_bits, self.distance_extra_bits = LENGTHS.extra_bits, DISTANCES.extra_bits
        self.literal_margin, self.match_margin = LITERAL_MARGIN, MATCH_MARGIN

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reprice(self, finder: MatchFinder, beam: Beam) -> cython.void:
        """Price each symbol at its entropy. All lengths share their mean price, which loses next to nothing."""
        symbol: cython.int
        total: cython.double = _total(self.distance_counts, 0, 30)
        for symbol in range(30):
            finder.distance_bits[symbol] = _price(
                log2(total / self.distance_counts[symbol]) + self.distance_extra_bits[symbol]
            )
        total = _total(self.length_counts, 0, 286)
        beam.least_literal_bits = _price(15)
        for symbol in range(256):
            beam.literal_bits[symbol] = _price(min(log2(total / self.length_counts[symbol]), 15))
            finder.run_bits[symbol] = beam.literal_bits[symbol] + finder.distance_bits[0]
            beam.least_literal_bits = min(
                beam.least_literal_bits, beam.literal_bits[symbol] + _price(self.literal_margin)
            )
        bits: cython.double = 0
        for symbol in range(257, 286):
            count: cython.double = self.length_counts[symbol]
            bits += count * (log2(total / count) + self.length_extra_bits[symbol])
        beam.match_bits = _price(bits / _total(self.length_counts, 257, 286) + self.match_margin)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_forced(
        self, finder: MatchFinder, chosen: cython.p_uchar, forced: cython.p_const_int, span: Span
    ) -> cython.void:
        """Only its runs become matches. Where more than runs are forced, the whole is parsed again."""
        x: cython.int
        for x in range(span.start, span.end):
            chosen[x] = forced[x]
        if span.start == 0 < span.end:
            self.add_literal(chosen[0])
            span.start = 1
        self._add_where_equal(finder, chosen, span, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_where_equal(
        self, finder: MatchFinder, chosen: cython.p_uchar, span: Span, distance: cython.int
    ) -> cython.void:
        """Matches at one distance where they hold, and literals between. What lies before this row is known to hold."""
        x: cython.int = span.start
        while x < span.end:
            end: cython.int = x
            while end < min(span.end, x + LONGEST_MATCH) and (end < distance or chosen[end] == chosen[end - distance]):
                end += 1
            if end - x < SHORTEST_MATCH:
                self.add_literal(chosen[x])
                x += 1
            else:
                self._add_match(finder, end - x, distance)
                x = end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_path(self, finder: MatchFinder, beam: Beam, chosen: cython.p_uchar) -> cython.void:
        """Follow the beam's best path through the window's span, filling in the indices and adding the tokens."""
        steps: cython.int = 0
        end: cython.int = finder.end
        while end > finder.start:
            self.ends[steps], steps, end = end, steps + 1, beam.starts[end]
        x: cython.int
        while steps:
            steps -= 1
            end = self.ends[steps]
            start: cython.int = beam.starts[end]
            source: cython.int = beam.sources[end]
            is_run: cython.bint = source < RUNS_END
            distance: cython.int = 1 if is_run else finder.row_start + end - source
            for x in range(start, end):
                chosen[x] = finder.fine_colors[2 * (source if is_run else source - end + x) + 1] & 255
                finder.distances_above[x] = distance
            # A run needs no literal if the pixel before has its entry.
            if is_run and not (
                SHORTEST_MATCH <= end - start <= LONGEST_MATCH and start and chosen[start - 1] == chosen[start]
            ):
                self.add_literal(chosen[start])
                start += 1
            if 1 < distance < end:  # It matched what was tentative, and the row may have come out otherwise.
                self._add_where_equal(finder, chosen, Span(start, end), distance)
            elif end > start:
                while not is_run and self._takes_literal(finder, start, end, distance):
                    self.count -= 1
                    self.length_counts[self.tokens[self.count, 0]] -= 1
                    start -= 1
                self._add_match(finder, end - start, distance)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _takes_literal(
        self, finder: MatchFinder, start: cython.int, end: cython.int, distance: cython.int
    ) -> cython.bint:
        """Whether a match from the rows above can begin a pixel sooner, in place of the last token."""
        source: cython.int = finder.row_start + start - 1 - distance
        return (
            start > 0
            and source >= RUNS_END
            and end - start < LONGEST_MATCH
            and (self.tokens[self.count - 1, 0] == finder.fine_colors[2 * source + 1] & ENTRY_MASK)
        )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def add_literal(self, value: cython.int) -> cython.void:
        self.tokens[self.count, 0], self.tokens[self.count, 1] = value, 0
        self.length_counts[value] += 1
        self.count += 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_match(self, finder: MatchFinder, length: cython.int, distance: cython.int) -> cython.void:
        self.tokens[self.count, 0], self.tokens[self.count, 1] = FIRST_LENGTH_VALUE + length, distance
        self.length_counts[self.length_symbols[FIRST_LENGTH_VALUE + length]] += 1
        self.distance_counts[finder.distance_symbols[distance]] += 1
        self.count += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _map_row(
    state: DiffusionState,
    finder: MatchFinder,
    beam: Beam,
    tokens: _Tokens,
    weights: cython.p_const_float,
    chosen: cython.p_uchar,
) -> cython.void:
    """Search the busy spans. Between them lie long stretches of forced entries, where there is nothing to choose."""
    finder.next_row()
    tokens.add_literal(0)  # The row's filter: none.
    busy: Span = Span(0, 0)
    spans: cython.int = 0
    while busy.end < state.width:
        idle: cython.int = busy.end
        busy = _next_busy(state, idle)
        tokens.add_forced(finder, chosen, cython.address(state.forced[0]), Span(idle, busy.start))
        if busy.start < busy.end:
            finder.find(state, busy.start, busy.end)
            beam.parse(state, finder, weights)
            tokens.add_path(finder, beam, chosen)
            tokens.busy_spans[spans, 0], tokens.busy_spans[spans, 1] = busy.start, busy.end
            spans += 1
        finder.fill(chosen, idle, busy.end)
    span: cython.int
    for span in range(spans):
        finder.index(state, chosen, tokens.busy_spans[span, 0], tokens.busy_spans[span, 1])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _next_busy(state: DiffusionState, x: cython.int) -> Span:
    """The first busy span from `x` on. It reaches a little into the forced ones on either side, as copies would."""
    forced: cython.p_int = cython.address(state.forced[0])
    width: cython.int = state.width
    end: cython.int = x
    while end < width and forced[end] >= 0 and (state.holds or forced[end] == forced[x]):
        end += 1
    if end == width and end - x >= IDLE_MARGIN:
        return Span(width, width)
    start: cython.int = end - IDLE_MARGIN if end - x >= LEAST_IDLE - IDLE_MARGIN else x
    run: cython.int = 0
    while end < width and run < LEAST_IDLE:
        run = (run + 1) * ((state.holds | (forced[end] == forced[max(end - 1, 0)])) & (forced[end] >= 0))
        end += 1
    return Span(start, end - LEAST_IDLE + IDLE_MARGIN if run == LEAST_IDLE else width)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _total(counts: cython.double[::1], start: cython.int, end: cython.int) -> cython.double:
    total: cython.double = 0
    symbol: cython.int
    for symbol in range(start, end):
        total += counts[symbol]
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _price(bits: cython.double) -> cython.int:
    return cython.cast(cython.int, bits * BIT)
