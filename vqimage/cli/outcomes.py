"""Tells what became of each file of a batch, and of them all."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from vqimage.cli import common

if TYPE_CHECKING:
    from vqimage.batch.running import Outcome

# In a run of more files, those that were kept get one line for each reason, which names the first few.
MOST_LISTED, MOST_NAMED = 20, 3


def say(text: str, *, err: bool = False) -> None:
    print(common.printable(text), file=sys.stderr if err else sys.stdout, flush=True)


def with_progress(outcomes: Iterable[Outcome], count: int) -> Iterator[Outcome]:
    from rich.console import Console
    from rich.progress import Progress

    # What is printed meanwhile goes above the bar, unless it is meant for a file.
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(outcomes, count, description="Compressing")


def line(outcome: Outcome) -> str:
    moved = outcome.output not in (None, outcome.input)
    names, note = f"{outcome.input} -> {outcome.output}" if moved else outcome.input, common.with_flags(outcome.note)
    if outcome.error:
        return f"Error: {outcome.input}: {common.with_flags(outcome.error)}"
    if outcome.kept:
        stripped = " without its metadata" if outcome.bytes_after != outcome.bytes_before else ""
        return f"{names}: kept the original{stripped}, {outcome.bytes_after:,} bytes: {note}"
    remark = note and f": {note}"
    if outcome.colors is None:
        return f"{names}: {_change([outcome])}, with all its colours{remark}"
    score = "" if outcome.score is None else f", SSIMULACRA2 {outcome.score:.1f}"
    return f"{names}: {_change([outcome])}, {counted(outcome.colors, 'colour')}{score}, {outcome.seconds:.2f} s{remark}"


def kept_lines(outcomes: Iterable[Outcome]) -> Iterator[str]:
    """A note is a reason, then after a semicolon any details, which are left out unless all files share them."""
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.note.partition(";")[0], []).append(outcome)
    for reason, group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        names = sorted(str(outcome.input) for outcome in group)
        note = group[0].note if len({outcome.note for outcome in group}) == 1 else reason
        listed = ", ".join(names[:MOST_NAMED]) + ", ..." * (len(names) > MOST_NAMED)
        yield f"Kept {counted(len(group), 'file')} ({listed}): {common.with_flags(note)}"


def total(outcomes: list[Outcome]) -> str:
    done = [outcome for outcome in outcomes if not outcome.error]
    kept = sum(outcome.kept for outcome in done)
    counts = f"{len(done) - kept} compressed, {kept} kept, {len(outcomes) - len(done)} failed"
    return f"Total: {counts}; {_change(done)}" if done else f"Total: {counts}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _change(outcomes: list[Outcome]) -> str:
    before = sum(outcome.bytes_before or 0 for outcome in outcomes)
    after = sum(outcome.bytes_after or 0 for outcome in outcomes)
    return f"{before:,} -> {after:,} bytes ({after / max(before, 1):.0%})"
