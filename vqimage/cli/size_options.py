"""The options that say how small the file gets."""

import re

import click

from vqimage.cli import common


def _quality(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text and re.fullmatch(r"\d+-\d*", text):
        raise click.BadParameter(
            f"{text} is pngquant's range. Give one SSIMULACRA2 score, such as --quality 80, or run vqimage-pngquant"
        )
    return None if text is None else click.FLOAT(text, option, context)


def _refuse_speed(context: click.Context, option: click.Parameter, speed: str | None) -> None:
    if speed is not None:
        raise click.UsageError("--speed is pngquant's. Give --effort, from 1 (fastest) to 5, or run vqimage-pngquant")


size_options = common.together(
    click.option("--quality", metavar="Q", callback=_quality, help="The smallest file that scores Q (SSIMULACRA2)."),
    click.option("--speed", hidden=True, expose_value=False, callback=_refuse_speed),
    click.option("--max-size", metavar="SIZE", help="The best picture that fits, such as in 100kB."),
    click.option(
        "--effort",
        type=click.IntRange(1, 5),
        metavar="1..5",
        default=3,
        show_default=True,
        help="Higher is smaller and slower.",
    ),
)
