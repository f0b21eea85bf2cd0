"""Spreads work over the cores. Callers cut it into pieces of a fixed size, so no result depends on their number."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def thread_count() -> int:
    """VQIMAGE_THREADS if it is set, or else the number of cores that this process may use."""
    if wanted := os.environ.get("VQIMAGE_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise ValueError(f"VQIMAGE_THREADS must be a whole number of at least 1, not {wanted!r}")
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """The result for each piece, in order."""
    threads = min(thread_count(), len(pieces))
    if threads <= 1:
        return [work(piece) for piece in pieces]
    # A pool for each call costs little, and is safe both when nested and after a fork.
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pieces))


def spans(length: int, step: int) -> list[slice]:
    """Slices of at most `step` items that cover `length` items."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
