"""`vqimage compress`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import common
from vqimage.cli.palette_options import palette_options
from vqimage.cli.size_options import size_options

if TYPE_CHECKING:
    from vqimage.batch.running import Outcome
    from vqimage.pipeline.output_options import OutputOptions
    from vqimage.pipeline.palette_options import PaletteOptions

PIPE = "-"


@click.command(short_help="Make small palette PNGs and GIFs.")
@common.inputs_argument
@click.option(
    "-o", "--output", metavar="FILE|DIR|-", help="Where to write. [default: beside the input, as NAME-vq.png]"
)
@size_options
@palette_options
@click.option("--shared-palette", is_flag=True, help="Learn one palette for all the inputs.")
@click.option("--format", type=click.Choice(["png", "gif"]), help="[default: gif for a GIF, and otherwise png]")
@click.option("--matte", metavar="HEX", help="For a GIF, lay soft alpha over this colour.")
@click.option("--keep-metadata", is_flag=True, help="Copy EXIF (with any GPS position), XMP and text into a PNG.")
@click.option("--in-place", is_flag=True, help="Replace each input, if that makes it smaller.")
@common.force_option
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Files to work on at once. [default: one for each core]"
)
@common.json_option
def compress(
    inputs: tuple[str, ...],
    output: str | None,
    shared_palette: bool,
    in_place: bool,
    force: bool,
    jobs: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Make a small indexed PNG or GIF of each image, animation or folder. "-" is a pipe.

    A file that cannot be made smaller is kept as it is.

    \b
    Examples:
      vqimage compress photo.png
      vqimage compress photo.png --quality 85 -o small.png
      vqimage compress logo.png --colors 16 --keep '#0066ff'
      vqimage compress clip.webp -o clip.gif --max-size 2MB
      vqimage compress site/images --in-place
    """
    from vqimage.batch import plans, running

    output = PIPE if output == "/dev/stdout" or (output is None and inputs == (PIPE,)) else output
    with common.usage_errors():
        options, output_options = running.checked_settings(settings)
        if PIPE in (*inputs, output):
            if len(inputs) > 1 or in_place or (as_json and output == PIPE):
                raise ValueError("a pipe takes one image, without --in-place, and without --json if it is the output")
            outcomes, count = iter([_through_pipe(inputs[0], str(output), options, output_options, force)]), 1
        else:
            planned = plans.plan(inputs, output, output_options.format, in_place=in_place)
            if shared_palette:
                options = running.with_shared_palette(options, output_options, planned)
            outcomes = (
                outcome
                for _, outcome in running.run(planned, options, output_options, force=force, executor=None, jobs=jobs)
            )
            count = len(planned)
        if not count:
            raise click.ClickException("no images were found")
        done = list(_reported(outcomes, count, quiet=as_json, err=output == PIPE))

    if as_json:
        common.print_json([asdict(outcome) for outcome in sorted(done, key=lambda outcome: outcome.input)])
    elif count > 1:
        click.echo(_total(done))
    if any(outcome.error for outcome in done):
        raise SystemExit(1)


def _through_pipe(
    source: str, target: str, options: PaletteOptions, output_options: OutputOptions, force: bool
) -> Outcome:
    from vqimage.batch import plans, running
    from vqimage.files.sources import image_bytes

    stdout = sys.stdout.buffer
    if target.endswith(("/", os.sep)) or Path(target).is_dir():
        raise ValueError(f"{target} is a folder, and an image from a pipe has no name of its own")
    if target != PIPE:
        output_options = output_options._replace(format=plans.format_for_name(Path(target), output_options.format))
    elif stdout.isatty():
        raise ValueError("an image is not written to a terminal: redirect the output, or give -o a name")
    with common.failures("standard input" if source == PIPE else source), click.open_file(source, "rb") as file:
        data = image_bytes(file)  # type: ignore[arg-type]
        result, seconds = running.compress_bytes(data, options, output_options)
        if target == PIPE:
            stdout.write(result.data)
            stdout.flush()
        else:
            result.save(target, overwrite=force)
    return running.outcome_of(Path(source), Path(target), len(data), result, seconds)


def _reported(outcomes: Iterator[Outcome], count: int, *, quiet: bool, err: bool) -> Iterator[Outcome]:
    if count > 1 and sys.stderr.isatty():
        outcomes = _with_progress(outcomes, count)
    for outcome in outcomes:
        if outcome.error:
            print(
                common.printable(f"Error: {outcome.input}: {common.with_flags(outcome.error)}"),
                file=sys.stderr,
                flush=True,
            )
        elif not quiet:
            print(common.printable(_line(outcome)), file=sys.stderr if err else sys.stdout, flush=True)
        yield outcome


def _with_progress(outcomes: Iterator[Outcome], count: int) -> Iterator[Outcome]:
    from rich.console import Console
    from rich.progress import Progress

    # What is printed meanwhile goes above the bar, unless it is meant for a file.
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(outcomes, count, description="Compressing")


def _line(outcome: Outcome) -> str:
    names = (
        f"{outcome.input} -> {outcome.output}" if outcome.output not in (None, outcome.input) else str(outcome.input)
    )
    if outcome.kept:
        return f"{names}: kept the original, {outcome.bytes_after:,} bytes: {outcome.note}"
    if outcome.colors is None:
        return f"{names}: {_change([outcome])}, with all its colours: {outcome.note}"
    score = "" if outcome.score is None else f", SSIMULACRA2 {outcome.score:.1f}"
    return f"{names}: {_change([outcome])}, {outcome.colors} colours{score}, {outcome.seconds:.2f} s"


def _total(outcomes: list[Outcome]) -> str:
    done = [outcome for outcome in outcomes if not outcome.error]
    kept = sum(outcome.kept for outcome in done)
    counts = f"{len(done) - kept} compressed, {kept} kept, {len(outcomes) - len(done)} failed"
    return f"Total: {counts}; {_change(done)}" if done else f"Total: {counts}"


def _change(outcomes: list[Outcome]) -> str:
    before, after = (
        sum(outcome.bytes_before or 0 for outcome in outcomes),
        sum(outcome.bytes_after or 0 for outcome in outcomes),
    )
    return f"{before:,} -> {after:,} bytes ({after / before:.0%})"
