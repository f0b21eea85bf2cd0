"""Spreads work over the cores. Callers cut it into pieces of a fixed size, so no result depends on their number."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_jobs: list[None] = []  # Unlike a counter, a list needs no lock.


def thread_count() -> int:
    """VQIMAGE_THREADS if it is set, or else the number of cores that this process may use."""
    if wanted := os.environ.get("VQIMAGE_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise ValueError(f"VQIMAGE_THREADS must be a whole number of at least 1, not {wanted!r}")
        return int(wanted)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cpu_quota() or cores)


@cache
def cpu_quota(groups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int | None:
    """The cores' worth of time that a container allows: the least of this control group's and of those above it."""
    own = Path(next((line[3:].lstrip("/") for line in _words(membership) if line.startswith("0::")), ""))
    limits = [_words(groups / folder / "cpu.max") for folder in (own, *own.parents)]
    limits.append(_words(groups / "cpu/cpu.cfs_quota_us") + _words(groups / "cpu/cpu.cfs_period_us"))  # Version 1.
    return min(
        (-(-int(each[0]) // int(each[1])) for each in limits if len(each) == 2 and each[0].isdecimal()), default=None
    )


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


@contextmanager
def at_work() -> Iterator[None]:
    """Counts one of several jobs that run side by side. They start no threads on cores that the others use."""
    _jobs.append(None)
    try:
        yield
    finally:
        _jobs.pop()


def in_parallel(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """The result for each piece, in order."""
    threads = min(thread_count() // max(len(_jobs), 1), len(pieces)) if len(pieces) > 1 else 1
    if threads <= 1:
        return [work(piece) for piece in pieces]
    # A pool for each call costs little, and is safe both when nested and after a fork.
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pieces))


def spans(length: int, step: int) -> list[slice]:
    """Slices of at most `step` items that cover `length` items."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
