"""`vqimage compress`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import common, outcomes
from vqimage.cli.palette_options import palette_options
from vqimage.cli.size_options import size_options

if TYPE_CHECKING:
    from vqimage.batch.running import Outcome
    from vqimage.batch.work import Task

PIPE = "-"
SECTIONS = {
    "Output": "output in_place format force",
    "Size": "quality max_size lossless effort",
    "Colours": "colors palette keep shared_palette dither matte bits write_as method",
    "Metadata": "keep_metadata strip",
    "Many files": "exclude dry_run check quiet as_json jobs",
}


@click.command(cls=common.Sectioned, sections=SECTIONS, short_help="Make images smaller, with a palette.")
@common.inputs_argument
@click.option("-o", "--output", metavar="PATH", help="A file, a folder or -. [default: NAME-vq.png]")
@click.option("--in-place", is_flag=True, help="Replace each input, if that makes it smaller.")
@click.option("--format", metavar="F", help="png, gif or webp. [default: png; gif for a GIF]")
@common.force_option
@size_options
@click.option("--lossless", is_flag=True, help="Change no pixel.")
@palette_options
@click.option("--shared-palette", is_flag=True, help="Learn one palette for all the inputs.")
@click.option("--matte", metavar="HEX", help="For a GIF, lay soft alpha over this colour.")
@click.option("--keep-metadata", is_flag=True, help="Copy EXIF (with any GPS position), XMP and text.")
@click.option("--strip", is_flag=True, help="In place, drop text and applications' data too.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave out these paths within a folder.")
@click.option("--dry-run", is_flag=True, help="Report, and write nothing.")
@click.option("--check", is_flag=True, help="Exit with 1 if --in-place would change a file.")
@click.option("-q", "--quiet", is_flag=True, help="Print only failures.")
@common.json_option
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Files at once. [default: one for each core]")
def compress(
    inputs: tuple[str, ...],
    output: str | None,
    shared_palette: bool,
    in_place: bool,
    force: bool,
    exclude: tuple[str, ...],
    dry_run: bool,
    check: bool,
    quiet: bool,
    jobs: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Make a small palette file of each image, animation or folder. "-" is a pipe. A file that cannot be made smaller
    is kept as it is.

    \b
    Examples:
      vqimage compress photo.png
      vqimage compress photo.png --quality 85 -o small.png
      vqimage compress site/images --in-place
    """
    from vqimage.batch import plans, running
    from vqimage.batch.settings import task_of, with_shared_palette

    output = PIPE if output == "/dev/stdout" or (output is None and inputs == (PIPE,)) else output
    in_place, dry_run = in_place or check, dry_run or check
    with common.usage_errors():
        task = task_of(settings)
        if PIPE in (*inputs, output):
            if len(inputs) > 1 or in_place or (as_json and output == PIPE):
                raise ValueError("a pipe takes one image, without --in-place or --check, and without --json as output")
            results: Iterable[Outcome] = [_through_pipe(inputs[0], str(output), task, force=force, dry_run=dry_run)]
            count = 1
        else:
            planned = plans.plan(inputs, output, task.output_options.format, in_place=in_place, exclude=exclude)
            if not (count := len(planned)) and not exclude:
                raise click.ClickException("no images were found")
            task = with_shared_palette(task, planned) if shared_palette else task
            results = (outcome for _, outcome in running.run(planned, task, force=force, dry_run=dry_run, jobs=jobs))
        if count > 1 and sys.stderr.isatty() and not quiet:
            results = outcomes.with_progress(results, count)

        done, summed_up = [], []
        for outcome in results:
            done.append(outcome)
            failed_check = check and not outcome.kept
            if outcome.error or (not as_json and (failed_check or outcome.withheld)):
                outcomes.say(outcomes.line(outcome), err=bool(outcome.error))
            elif outcome.kept and count > outcomes.MOST_LISTED:
                summed_up.append(outcome)
            elif not (quiet or as_json):
                outcomes.say(outcomes.line(outcome), err=output == PIPE)

    changed = sum(not (outcome.kept or outcome.error) for outcome in done)
    if as_json:
        common.print_json([_row(outcome) for outcome in sorted(done, key=lambda outcome: outcome.input)])
    elif not quiet:
        for line in [*outcomes.kept_lines(summed_up), *[outcomes.total(done)] * (count != 1)]:
            outcomes.say(line)
        if dry_run:
            verdict = f"--in-place would change {outcomes.counted(changed, 'file')}. " * check
            outcomes.say(f"{verdict}Nothing was written.", err=output == PIPE)
    if any(outcome.error for outcome in done) or (check and changed):
        raise SystemExit(1)


def _row(outcome: Outcome) -> dict[str, Any]:
    error = outcome.error and common.with_flags(outcome.error)
    return asdict(outcome) | {"note": common.with_flags(outcome.note), "error": error}


def _through_pipe(source: str, target: str, task: Task, *, force: bool, dry_run: bool) -> Outcome:
    from vqimage.batch import plans, running, work
    from vqimage.files.sources import image_bytes

    stdout = sys.stdout.buffer
    if target.endswith(("/", os.sep)) or Path(target).is_dir():
        raise ValueError(f"{target} is a folder, and an image from a pipe has no name of its own")
    if target != PIPE:
        format = plans.format_for_name(Path(target), task.output_options.format)
        task = task._replace(output_options=task.output_options._replace(format=format))
        common.check_free(Path(target), force)
    elif stdout.isatty() and not dry_run:
        raise ValueError("an image is not written to a terminal: redirect the output, or give -o a name")
    with common.failures("standard input" if source == PIPE else source), click.open_file(source, "rb") as file:
        data = image_bytes(file)  # type: ignore[arg-type]
        result, seconds = work.compress_bytes(data, task._replace(copied=True))
        if not result.data:
            raise ValueError(result.note)
        if target == PIPE and not dry_run:
            stdout.write(result.data)
            stdout.flush()
        elif not dry_run:
            result.save(target, overwrite=force)
    return running.outcome_of(Path(source), Path(target), len(data), result, seconds)
