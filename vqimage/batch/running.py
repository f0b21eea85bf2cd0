"""`compress_many`: files and folders, on any executor.

Workers get bytes and give bytes back. All reading and writing happens here, so they need no shared disk, and one that
dies leaves nothing half done.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from vqimage.batch.finding import PathLike, is_same_file
from vqimage.batch.plans import Job, plan
from vqimage.batch.settings import task_of, with_shared_palette
from vqimage.batch.work import Task, compress_bytes
from vqimage.core.arrays import require_whole
from vqimage.core.errors import explain
from vqimage.core.threads import thread_count
from vqimage.files.atomic import KeptError, require_absent, require_replaceable, write_atomically
from vqimage.files.sources import image_bytes, pixel_count
from vqimage.pipeline.compressed import Compressed
from vqimage.pipeline.keeping import NOT_COPIED, kept_note

# A file waits while it would bring the work under way past these. Each file uses all the cores by itself, so large
# ones lose little by it. Pixels count only if they are decoded here, and not by the caller's executor.
MOST_BYTES_IN_FLIGHT, MOST_PIXELS_IN_FLIGHT = 256_000_000, 30_000_000


@dataclass(frozen=True)
class Outcome:
    """What became of one file. `output` is None if there is nothing to write, and `error` is None unless it failed."""

    input: Path
    output: Path | None = None
    bytes_before: int | None = None
    bytes_after: int | None = None
    colors: int | None = None
    score: float | None = None
    seconds: float = 0
    kept: bool = False
    note: str = ""
    error: str | None = None

    @property
    def withheld(self) -> bool:
        """Whether it is missing from the output, because a copy would give away where it was taken."""
        return self.note.startswith(NOT_COPIED)


class _Started(NamedTuple):
    job: Job
    task: Task
    data: bytes
    pixels: int


def compress_many(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    in_place: bool = False,
    force: bool = False,
    shared_palette: bool = False,
    exclude: str | Iterable[str] = (),
    dry_run: bool = False,
    executor: Executor | None = None,
    jobs: int | None = None,
    on_done: Callable[[Outcome], object] | None = None,
    **settings: Any,
) -> list[Outcome]:
    """Compress files and folders as the command does, with the `settings` of `compress`. Outcomes are in input order.

    Results go beside their inputs as NAME-vq.png, or under the folder `output`. A file that fails does not stop the
    others. At most `jobs` files are worked on: by default one for each core, so give a cluster its number of workers.
    """
    task = task_of(settings)
    inputs = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    globs = [exclude] if isinstance(exclude, str) else list(exclude)
    planned = plan(inputs, output, task.output_options.format, in_place=in_place, exclude=globs)
    if shared_palette:
        task = with_shared_palette(task, planned)
    outcomes = {}
    for job, outcome in run(planned, task, force=force, dry_run=dry_run, executor=executor, jobs=jobs):
        outcomes[job] = outcome
        if on_done:
            on_done(outcome)
    return [outcomes[job] for job in planned]


def run(
    planned: list[Job], task: Task, *, force: bool, dry_run: bool, jobs: int | None, executor: Executor | None = None
) -> Iterator[tuple[Job, Outcome]]:
    """Each job's outcome, as it finishes."""
    require_whole(jobs := thread_count() if jobs is None else jobs, "jobs", 1)
    pool = executor or ThreadPoolExecutor(jobs)
    # One more waits its turn in a pool of our own, so that no worker idles while a result is written.
    most_flying = jobs + (executor is None)
    flying: dict[Future[tuple[Compressed, float]], _Started] = {}

    def land() -> Iterator[tuple[Job, Outcome]]:
        for future in wait(flying, return_when=FIRST_COMPLETED).done:
            started = flying.pop(future)
            try:
                outcome = _store(started, *future.result(), force=force, dry_run=dry_run)
            except Exception as error:  # Whatever befell this file or its worker, the others go on.
                outcome = _undone(started.job, task, error)
            yield started.job, outcome

    try:
        for job in planned:
            while len(flying) >= most_flying:
                yield from land()
            try:
                started = _start(job, task, force=force, counts_pixels=executor is None)
            except (OSError, ValueError, MemoryError, KeptError) as error:
                yield job, _undone(job, task, error)
                continue
            while flying and _is_too_much([*flying.values(), started]):
                yield from land()
            flying[pool.submit(compress_bytes, started.data, started.task)] = started
        while flying:
            yield from land()
    finally:
        for future in flying:
            future.cancel()
        if executor is None:
            pool.shutdown(wait=False)


def outcome_of(source: Path, output: Path | None, size: int, result: Compressed, seconds: float) -> Outcome:
    after = len(result.data) or size
    return Outcome(source, output, size, after, result.colors, result.score, seconds, result.kept, result.note)


def _start(job: Job, task: Task, *, force: bool, counts_pixels: bool) -> _Started:
    job.found.require_regular()
    if not (force or job.in_place):
        require_absent(job.target)
    with job.source.open("rb") as file:
        data = image_bytes(file)
    # An output that names its own input is work in place too, and is as careful.
    if in_place := is_same_file(job.source, job.target):
        if job.found.leads_outside:
            raise KeptError("it is a link that leads out of the folder")
        require_replaceable(job.source)
    output_options = task.output_options._replace(format=job.format)
    task = task._replace(output_options=output_options, in_place=in_place, copied=job.copy is not None)
    return _Started(job, task, data, pixel_count(data) if counts_pixels else 0)


def _is_too_much(work: list[_Started]) -> bool:
    size, pixels = sum(len(each.data) for each in work), sum(each.pixels for each in work)
    return size > MOST_BYTES_IN_FLIGHT or pixels > MOST_PIXELS_IN_FLIGHT


def _store(started: _Started, result: Compressed, seconds: float, *, force: bool, dry_run: bool) -> Outcome:
    job, task, data, _ = started
    output = (job.copy if result.data else None) if result.kept else job.target
    if output and not dry_run:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(output, result.data, overwrite=force or job.in_place, original=data if task.in_place else None)
    elif output and not (force or job.in_place):
        require_absent(output)
    return outcome_of(job.source, output, len(data), result, seconds)


def _undone(job: Job, task: Task, error: BaseException) -> Outcome:
    """A file that had to be left alone is kept, unless it is past the size that was asked for."""
    if not isinstance(error, KeptError):
        return Outcome(job.source, error=explain(error, job.source))
    size, most = job.source.stat().st_size if job.source.exists() else 0, task.output_options.max_size
    if most and size > most:
        return Outcome(job.source, error=f"it does not fit in {most:,} bytes, and {error}")
    return Outcome(job.source, None, size, size, kept=True, note=kept_note(str(error), task.options))
