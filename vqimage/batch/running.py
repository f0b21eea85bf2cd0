"""`compress_many`: files and folders, on any executor.

Workers get bytes and give bytes back. All reading and writing happens here, so they need no shared disk, and one that
dies leaves nothing half done.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vqimage.batch.plans import Job, PathLike, plan
from vqimage.core.arrays import require_whole
from vqimage.core.errors import explain
from vqimage.core.threads import thread_count
from vqimage.files.atomic import require_absent, write_atomically
from vqimage.files.sources import format_of, image_bytes, read, read_in_srgb
from vqimage.formats.table import format_for
from vqimage.palette.histogram import Histogram
from vqimage.pipeline.compress import Compressed, compress_picture, prepared
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions

# No further file is read while this many bytes of input are under way.
MOST_BYTES_IN_FLIGHT = 256_000_000


@dataclass(frozen=True)
class Outcome:
    """What became of one file. `output` is None if nothing was written, and `error` is None unless it failed."""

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


def compress_many(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    in_place: bool = False,
    force: bool = False,
    shared_palette: bool = False,
    executor: Executor | None = None,
    jobs: int | None = None,
    on_done: Callable[[Outcome], object] | None = None,
    **settings: Any,
) -> list[Outcome]:
    """Compress files and folders as the command does, with the `settings` of `compress`. Outcomes are in input order.

    Results go beside their inputs as NAME-vq.png, or under the folder `output`. A file that fails does not stop the
    others. At most `jobs` files are in flight: by default one for each core, so give a cluster its number of workers.
    """
    options, output_options = checked_settings(settings)
    planned = plan(
        [inputs] if isinstance(inputs, str | os.PathLike) else inputs, output, output_options.format, in_place=in_place
    )
    if shared_palette:
        options = with_shared_palette(options, output_options, planned)
    outcomes = {}
    for job, outcome in run(planned, options, output_options, force=force, executor=executor, jobs=jobs):
        outcomes[job] = outcome
        if on_done:
            on_done(outcome)
    return [outcomes[job] for job in planned]


def checked_settings(settings: dict[str, Any]) -> tuple[PaletteOptions, OutputOptions]:
    return (
        PaletteOptions.of(**{name: value for name, value in settings.items() if name not in OutputOptions._fields}),
        OutputOptions.of(**{name: value for name, value in settings.items() if name in OutputOptions._fields}),
    )


def with_shared_palette(options: PaletteOptions, output_options: OutputOptions, planned: list[Job]) -> PaletteOptions:
    if options.palette is not None:
        raise ValueError("a shared palette is learned, so a palette cannot be given as well")
    total = Histogram.empty()
    for job in planned:
        with suppress(OSError, ValueError):  # It fails again in its turn, and is reported then.
            picture = read_in_srgb(job.source)
            for frame in prepared(picture, options, output_options, format_for(picture.format, job.format)).frames():
                total += Histogram.of(frame.pixels, options.effort.samples)
    return options._replace(palette=learn_remapper(options, total).palette, keep=options.keep[:0])


def run(
    planned: list[Job],
    options: PaletteOptions,
    output_options: OutputOptions,
    *,
    force: bool,
    executor: Executor | None,
    jobs: int | None,
) -> Iterator[tuple[Job, Outcome]]:
    """Each job's outcome, as it finishes."""
    require_whole(jobs := thread_count() if jobs is None else jobs, "jobs", 1)
    pool = executor or ThreadPoolExecutor(jobs)
    flying: dict[Future[tuple[Compressed, float]], tuple[Job, int]] = {}

    def land() -> Iterator[tuple[Job, Outcome]]:
        for future in wait(flying, return_when=FIRST_COMPLETED).done:
            job, size = flying.pop(future)
            try:
                yield job, _store(job, size, *future.result(), force=force)
            except Exception as error:  # Whatever befell this file or its worker, the others go on.
                yield job, Outcome(job.source, error=explain(error, job.source))

    try:
        for job in planned:
            while len(flying) >= jobs or sum(size for _, size in flying.values()) > MOST_BYTES_IN_FLIGHT:
                yield from land()
            try:
                if not (force or job.in_place):
                    require_absent(job.target)
                with job.source.open("rb") as file:
                    data = image_bytes(file)
            except (OSError, ValueError, MemoryError) as error:
                yield job, Outcome(job.source, error=explain(error, job.source))
            else:
                future = pool.submit(
                    compress_bytes, data, options, output_options._replace(format=job.format), job.in_place
                )
                flying[future] = job, len(data)
        while flying:
            yield from land()
    finally:
        for future in flying:
            future.cancel()
        if executor is None:
            pool.shutdown(wait=False)


def compress_bytes(
    data: bytes, options: PaletteOptions, output_options: OutputOptions, in_place: bool = False
) -> tuple[Compressed, float]:
    """The work on one file, and the seconds that it took."""
    start = time.perf_counter()
    format, picture = format_of(data), read(data)
    if in_place and output_options.format_for(format).name != format:
        reason = f"{format.upper()} cannot become a palette {output_options.format_for(format).title} in place"
        if (
            output_options.format
            or options.colors
            or options.palette
            or len(data) > (output_options.max_size or len(data))
        ):
            raise ValueError(reason)
        return Compressed(data, format, kept=True, note=reason), 0
    return compress_picture(picture, options, output_options, in_place=in_place), time.perf_counter() - start


def outcome_of(source: Path, output: Path | None, size: int, result: Compressed, seconds: float) -> Outcome:
    return Outcome(
        source, output, size, len(result.data), result.colors, result.score, seconds, result.kept, result.note
    )


def _store(job: Job, size: int, result: Compressed, seconds: float, *, force: bool) -> Outcome:
    output = job.copy if result.kept else job.target
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(output, result.data, overwrite=force or job.in_place)
    return outcome_of(job.source, output, size, result, seconds)
