"""Turns a batch's settings into options, and learns a palette that its files share."""

from contextlib import suppress
from inspect import signature
from typing import Any

from vqimage.batch.plans import Job
from vqimage.batch.work import Task
from vqimage.files.sources import read_in_srgb
from vqimage.formats.limits import limited_to
from vqimage.formats.table import format_for
from vqimage.palette.histogram import Histogram
from vqimage.pipeline.compress import check_together, compress, prepared
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions


def task_of(settings: dict[str, Any]) -> Task:
    known = [*list(signature(compress).parameters)[1:], "strip"]
    if unknown := [name for name in settings if name not in known]:
        raise TypeError(f"there is no setting {unknown[0]!r}; the settings are {', '.join(known)}")
    task = Task(
        PaletteOptions.of(**{name: value for name, value in settings.items() if name not in OutputOptions._fields}),
        OutputOptions.of(**{name: value for name, value in settings.items() if name in OutputOptions._fields}),
    )
    check_together(task.options, task.output_options)
    return task


def with_shared_palette(task: Task, planned: list[Job]) -> Task:
    options, output_options = task.options, task.output_options
    if options.palette is not None or output_options.lossless:
        raise ValueError("`shared_palette` learns a palette, so it cannot be given with `palette` or `lossless`")
    total = Histogram.empty()
    for job in planned:
        # It fails again in its turn, and is reported then.
        with suppress(OSError, ValueError, MemoryError), limited_to(output_options.max_pixels):
            job.found.require_regular()
            picture = read_in_srgb(job.source)
            for frame in prepared(picture, options, output_options, format_for(picture.format, job.format)).frames():
                total += Histogram.of(frame.pixels, options.effort.samples)
    options = options._replace(palette=learn_remapper(options, total).palette, keep=options.keep[:0])
    return task._replace(options=options, shared_palette=True)
