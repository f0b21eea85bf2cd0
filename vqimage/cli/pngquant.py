"""`vqimage-pngquant`: pngquant 3's flags, file names, pipes and exit codes."""

from __future__ import annotations

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from vqimage.cli.outcomes import say
from vqimage.cli.process import run_and_exit

if TYPE_CHECKING:
    from vqimage.palette.palette import Palette
    from vqimage.pipeline.palette_options import PaletteOptions

# Callers check pngquant's version, so this is the one whose command line is spoken.
VERSION = "3.0.3"
PIPE = "-"
EFFORT_OF_SPEED = dict(enumerate((4, 4, 3, 3, 3, 2, 2, 2, 1, 1, 1), 1))
MOST_FILES_AT_ONCE = 4


class Status(IntEnum):
    USAGE = 1
    CANNOT_READ = 2
    INVALID_ARGUMENT = 4
    NOT_OVERWRITING = 15
    CANNOT_WRITE = 16
    OUT_OF_MEMORY = 17
    CANNOT_DECODE = 25
    TOO_LARGE = 98
    QUALITY_TOO_LOW = 99


class StatusError(Exception):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class Request(NamedTuple):
    options: PaletteOptions
    quality: tuple[int, int]
    force: bool
    skip_if_larger: bool
    strip: bool
    transbug: bool
    verbose: bool


@click.command(context_settings={"help_option_names": ["-h", "--help"]}, options_metavar="[OPTIONS]")
@click.argument("words", metavar="[NCOLORS] [--] FILE...|-", nargs=-1)
@click.option("-o", "--output", metavar="FILE|-", help="Where to write a single input.")
@click.option("--ext", metavar="SUFFIX", help="The end of each output's name. [default: -fs8.png or -or8.png]")
@click.option("-f", "--force", is_flag=True, help="Overwrite files that exist.")
@click.option("--no-force", is_flag=True, help="Overrule --force.")
@click.option("--colors", metavar="2..256", help="The most colours to use.")
@click.option("-Q", "--quality", metavar="MIN-MAX", default="0-100", help="Aim at MAX, and give up below MIN.")
@click.option("-s", "--speed", metavar="1..11", default="4", help="Lower is smaller and slower. [default: 4]")
@click.option("--floyd", metavar="[=0..1]", default="1", help="The strength of dithering.")
@click.option("--nofs", "--ordered", is_flag=True, help="No dithering.")
@click.option("--posterize", metavar="0..4", default="0", help="Low bits to drop from each channel.")
@click.option("--map", "map_file", metavar="FILE", help="Use this image's colours.")
@click.option("--skip-if-larger", is_flag=True, help="Give up on a file that would not shrink.")
@click.option("--strip", is_flag=True, help="Leave out text and applications' chunks.")
@click.option("--transbug", is_flag=True, help="Put the transparent entry last.")
@click.option("-v", "--verbose", is_flag=True, help="Print a line for each file, on standard error.")
@click.option("-q", "--quiet", "--iebug", is_flag=True, expose_value=False, help="Accepted, and without effect.")
@click.version_option(VERSION, "-V", "--version", message="%(version)s")
def pngquant(words: tuple[str, ...], output: str | None, ext: str | None, colors: str | None, **flags: Any) -> int:
    """vqimage with pngquant's command line. For vqimage's own, see `vqimage compress --help`."""
    from vqimage.core.threads import thread_count

    if colors is None and words and words[0].isdecimal():
        colors, words = words[0], words[1:]
    if not (files := words or (PIPE,) * (colors is not None)):
        raise click.UsageError("no input files were given")
    if output is not None and (ext is not None or len(files) > 1):
        raise StatusError(Status.INVALID_ARGUMENT, "--output takes one input, and cannot be given with --ext")
    request = _request(colors, **flags)
    suffix = ext if ext is not None else "-or8.png" if request.options.dither.kind == "none" else "-fs8.png"

    def status_of(source: str) -> int:
        named = PIPE if source == PIPE else re.sub(r"\.(png|PNG)$", "", source) + suffix
        try:
            _convert(source, output or named, request)
        except StatusError as error:
            if request.verbose or error.status < Status.TOO_LARGE:
                say(f"error: {source}: {error}", err=True)
            return error.status
        return 0

    with ThreadPoolExecutor(min(thread_count(), MOST_FILES_AT_ONCE)) as pool:
        return next(filter(None, reversed(list(pool.map(status_of, files)))), 0)


def _request(
    colors: str | None, quality: str, speed: str, floyd: str, nofs: bool, posterize: str, map_file: str | None,
    force: bool, no_force: bool, **switches: bool,
) -> Request:  # fmt: skip
    from vqimage.palette.allowed import BitDepth
    from vqimage.pipeline.palette_options import PaletteOptions
    from vqimage.remap.dither import Dither

    count = None if colors is None else _number(colors, "the number of colours", click.IntRange(2, 256))
    pace, dropped = (
        _number(speed, "--speed", click.IntRange(1, 11)),
        _number(posterize, "--posterize", click.IntRange(0, 4)),
    )
    strength = _number(floyd, "--floyd", click.FloatRange(0, 1))
    dither = Dither("none") if nofs or not strength or pace == max(EFFORT_OF_SPEED) else Dither("auto", strength)
    options = PaletteOptions.of(count, dither=dither, effort=EFFORT_OF_SPEED[pace])
    if map_file:
        options = options._replace(palette=_palette_of(map_file, options.most_colors))
    elif dropped:
        options = options._replace(allowed=BitDepth(111 * (8 - dropped)))
    return Request(options, _quality_range(quality), force and not no_force, **switches)


def _number(text: str, name: str, kind: click.IntRange | click.FloatRange) -> Any:
    try:
        return kind(text)
    except click.BadParameter as error:
        raise StatusError(Status.INVALID_ARGUMENT, f"{name}: {error.message}") from None


def _quality_range(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(?=.*\d)(\d*)(-?)(\d*)", text):
        least, most = int(found[1] or 0), int(found[3] or 100)
        least, most = (least, most) if found[2] else (least * 9 // 10, least)
        if least <= most <= 100:
            return least, most
    raise StatusError(Status.INVALID_ARGUMENT, f"--quality must be MIN-MAX, each from 0 to 100, not {text!r}")


def _palette_of(path: str, colors: int) -> Palette:
    from vqimage.core.errors import explain
    from vqimage.pipeline.quantize import quantize

    try:
        return quantize(path, colors).palette
    except (OSError, ValueError) as error:
        status = Status.CANNOT_READ if isinstance(error, OSError) else Status.CANNOT_DECODE
        raise StatusError(status, f"--map: {explain(error)}") from None


def _convert(source: str, target: str, request: Request) -> None:
    from vqimage.core.errors import explain
    from vqimage.files.atomic import require_absent
    from vqimage.pipeline import pngquant as stand_in

    try:
        if target != PIPE and not request.force:
            require_absent(target)
        with click.open_file(source, "rb") as file:
            original = file.read()
        data = stand_in.within_range(original, request.options, request.quality, strip=request.strip)
    except FileExistsError:
        raise StatusError(Status.NOT_OVERWRITING, f"{target} exists; not overwriting") from None
    except OSError as error:
        raise StatusError(Status.CANNOT_READ, explain(error, source)) from None
    except (ValueError, MemoryError) as error:
        status = Status.OUT_OF_MEMORY if isinstance(error, MemoryError) else Status.CANNOT_DECODE
        raise StatusError(status, explain(error)) from None

    if data is None or (request.skip_if_larger and len(data) >= len(original)):
        if target == PIPE:  # Some callers ignore the status, and use whatever comes.
            _write(PIPE, stand_in.unchanged(original, strip=request.strip), request)
        if data is None:
            raise StatusError(Status.QUALITY_TOO_LOW, f"the result is below quality {request.quality[0]}")
        raise StatusError(Status.TOO_LARGE, "the result is no smaller")
    _write(target, stand_in.with_transparent_last(data, request.options) if request.transbug else data, request)
    if request.verbose:
        say(f"{source} -> {target}: {len(original):,} -> {len(data):,} bytes", err=True)


def _write(target: str, data: bytes, request: Request) -> None:
    from vqimage.core.errors import explain
    from vqimage.files.atomic import write_atomically

    try:
        if target == PIPE:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        else:
            write_atomically(target, data, overwrite=request.force)
    except OSError as error:
        raise StatusError(Status.CANNOT_WRITE, explain(error)) from None


def status_of_run(words: list[str]) -> int:
    # --floyd takes a value only after "=".
    options_end = words.index("--") if "--" in words else len(words)
    words = ["--floyd=1" if word == "--floyd" else word for word in words[:options_end]] + words[options_end:]
    try:
        return int(pngquant.main(words, "vqimage-pngquant", standalone_mode=False))
    except click.UsageError as error:
        error.show()
        return Status.USAGE
    except StatusError as error:
        say(f"error: {error}", err=True)
        return error.status
    except click.Abort:
        return Status.USAGE


def main() -> None:
    run_and_exit(lambda: sys.exit(status_of_run(sys.argv[1:])))
