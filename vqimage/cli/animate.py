"""`vqimage animate`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import common
from vqimage.cli.outcomes import counted
from vqimage.cli.palette_options import palette_options
from vqimage.cli.size_options import size_options

if TYPE_CHECKING:
    from vqimage.animation.frames import Frame
    from vqimage.files.clips import Cut
    from vqimage.formats.picture import Picture
    from vqimage.pipeline.compressed import Compressed

PIPE = "-"
DEFAULT_FORMAT = "gif"

Report = Callable[[str, float], None]


@click.command(short_help="Make a GIF, APNG or WebP from a video or from frames.")
@common.inputs_argument
@click.option("-o", "--output", metavar="FILE|-", required=True, help="A name that ends in .gif, .png or .webp.")
@click.option("--fps", type=float, metavar="N", help="Frames a second. [default: up to 25 for a video; 10 for frames]")
@click.option("--width", type=int, metavar="N", help="In pixels. [default: a video fits in 800x800]")
@click.option("--start", type=float, metavar="SECONDS", help="Leave out what comes before.")
@click.option("--end", type=float, metavar="SECONDS", help="Leave out what comes after.")
@click.option(
    "--plays",
    type=click.IntRange(0, 0xFFFF),
    metavar="N",
    help="How often it is shown; 0 is for ever. [default: 0, or an animation's own]",
)
@size_options
@palette_options
@click.option("--format", type=click.Choice(["gif", "png", "webp"]), help="[default: by the output's name, or gif]")
@click.option("--matte", metavar="HEX", help="For a GIF, lay soft alpha over this colour.")
@common.force_option
@click.option("--quiet", is_flag=True, help="Print nothing but errors.")
def animate(inputs: tuple[str, ...], output: str, plays: int | None, force: bool, quiet: bool, **settings: Any) -> None:
    """Make an animation from a video, from frames or a folder of them, or from another animation. "-" is a pipe.

    \b
    Examples:
      vqimage animate clip.mp4 -o clip.gif
      vqimage animate demo.mov -o demo.gif --start 2 --end 8 --width 640 --max-size 5MB
      vqimage animate frames/ -o spinner.webp --fps 30
      ffmpeg -i clip.mp4 -f yuv4mpegpipe - | vqimage animate - -o clip.gif
    """
    from vqimage.batch import plans
    from vqimage.batch.settings import task_of
    from vqimage.files.clips import Cut
    from vqimage.pipeline.compress import compress_picture
    from vqimage.pipeline.keeping import as_copy

    began, piped = time.perf_counter(), output in (PIPE, "/dev/stdout")
    cut = Cut(*(settings.pop(name) for name in Cut._fields))
    with common.usage_errors():
        cut.check()
        options, output_options, *_ = task_of(settings)
        _check_ends(inputs, output, piped)
        format = output_options.format if piped else plans.format_for_name(Path(output), output_options.format)
        if format is None and Path(output).suffix:
            raise ValueError(f"{output} is the wrong name for a GIF, PNG or WebP file")
        output_options = output_options._replace(format=format or DEFAULT_FORMAT)
    common.check_free(None if piped else Path(output), force)

    with _progress(shown=sys.stderr.isatty() and not quiet) as report:
        picture = _read(inputs, Path(output), cut, lambda share: report("Reading", share))
        if plays not in (None, picture.plays):
            picture = replace(picture, plays=plays or 0, data=None)  # So the original cannot be kept.
        with common.failures():
            result = compress_picture(_reporting(picture, report), options, output_options)
            result = as_copy(result, picture, output_options)
    with common.failures():
        if not result.data:
            raise ValueError(result.note)
        result.save(sys.stdout.buffer if piped else output, overwrite=force)
    if not quiet:
        click.echo(common.printable(f"{output}: {_summary(picture, result, time.perf_counter() - began)}"), err=piped)


def _check_ends(inputs: tuple[str, ...], output: str, piped: bool) -> None:
    if PIPE in inputs and len(inputs) > 1:
        raise ValueError("a pipe must be the only input")
    if piped and sys.stdout.isatty():
        raise ValueError("an animation is not written to a terminal: redirect the output, or give -o a name")
    if not piped and (output.endswith("/") or Path(output).is_dir()):
        raise ValueError(f"{output} is a folder: give -o a file's name")
    if not piped and Path(output).resolve() in (Path(name).resolve() for name in inputs):
        raise ValueError(f"{output} is an input, and would be lost: give -o another name")


def _read(inputs: tuple[str, ...], output: Path, cut: Cut, progress: Callable[[float], None]) -> Picture:
    from vqimage.files import footage

    if len(inputs) > 1 or Path(inputs[0]).is_dir():
        with common.failures():
            return footage.read_frames(_frame_files(inputs, output), cut, progress)
    name = "standard input" if inputs[0] == PIPE else inputs[0]
    with common.failures(name), click.open_file(inputs[0], "rb") as file:
        return footage.read_file(file, cut, progress)  # type: ignore[arg-type]


def _frame_files(inputs: tuple[str, ...], output: Path) -> list[Path]:
    """In natural order, since a shell puts frame10 before frame2. A list in any other order was meant so."""
    from vqimage.batch.finding import IMAGE_SUFFIXES
    from vqimage.files.footage import in_natural_order

    def is_frame(path: Path) -> bool:
        return path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "." and path.resolve() != output.resolve()

    paths, frames = [Path(name) for name in inputs], []
    for path in in_natural_order(paths) if _is_alphabetical(inputs) else paths:
        found = in_natural_order([*filter(is_frame, path.iterdir())]) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"{path}: no images were found")
        frames += found
    return frames


def _is_alphabetical(names: tuple[str, ...]) -> bool:
    """As bytes, or as most locales have it: without regard to case or punctuation."""
    keys = (list(names), ["".join(filter(str.isalnum, name.lower())) for name in names])
    return any(order == sorted(order) for order in keys)


@contextmanager
def _progress(*, shown: bool) -> Iterator[Report]:
    if not shown:
        yield lambda stage, share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("Reading", total=None)
        yield lambda stage, share: progress.update(task, description=stage, total=1, completed=min(share, 0.99))


def _reporting(picture: Picture, report: Report) -> Picture:
    """Every stage reads the frames once, so their passing is the progress."""
    passes = 0

    def frames() -> Iterator[Frame]:
        nonlocal passes
        for number, frame in enumerate(picture.frames(), 1):
            report(f"Encoding, pass {passes + 1}", number / picture.count)
            yield frame
        passes += 1

    return replace(picture, frames=frames)


def _summary(picture: Picture, result: Compressed, seconds: float) -> str:
    if result.kept:
        return f"kept the original, {len(result.data):,} bytes: {common.with_flags(result.note)}"
    height, width, _ = picture.pixels.shape
    colors = f", {counted(result.colors, 'colour')}" if result.colors else ""
    score = "" if result.score is None else f", SSIMULACRA2 {result.score:.1f}"
    frames = counted(picture.count, "frame")
    return f"{width}x{height} from {frames}, {len(result.data):,} bytes{colors}{score}, {seconds:.2f} s"
