"""`vqimage palette`."""

import sys
from pathlib import Path
from typing import Any

import click

from vqimage.cli import common
from vqimage.cli.palette_options import bits_option, method_option

# A few colours are wanted for looking at, and more for mapping images to.
MOST_DISTINCT_BY_DEFAULT = 12


@click.command(short_help="Find the main colours of images.")
@common.inputs_argument
@click.option(
    "--colors", type=common.COLORS, metavar="N", default=8, show_default=True, help="How many colours, up to 256."
)
@click.option(
    "--space",
    type=click.Choice(["distinct", "perceptual", "srgb"]),
    help="distinct finds the colours that a person would name; the others find those of least error. "
    f"[default: distinct for up to {MOST_DISTINCT_BY_DEFAULT} colours without --palette, and otherwise perceptual]",
)
@method_option
@common.keep_option
@click.option("--palette", metavar="FILE|HEX,...", help="Choose the colours from this master palette.")
@bits_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a .gpl, .hex, .pal, .act, .txt, .json, .png or .css file.",
)
@common.force_option
@common.json_option
def palette(
    inputs: tuple[str, ...], space: str | None, output: Path | None, force: bool, as_json: bool, **settings: Any
) -> None:
    """Show one palette for all the images and folders, with each colour's share, largest first.

    \b
    Examples:
      vqimage palette photo.jpg
      vqimage palette sprites/ --colors 32 -o game.gpl
      vqimage palette sprite.png --colors 4 --palette nes.hex
    """
    from vqimage.files import palette_files
    from vqimage.pipeline.build_palette import build_palette
    from vqimage.pipeline.palette_options import PaletteOptions

    with common.usage_errors():
        PaletteOptions.of(**settings, as_master=True)
        if output and output.suffix.lower() not in palette_files.WRITERS:
            raise ValueError(f"the output's name must end in one of {', '.join(palette_files.WRITERS)}")
    common.check_free(output, force)
    distinct = settings["colors"] <= MOST_DISTINCT_BY_DEFAULT and settings["palette"] is None
    with common.failures():
        found = build_palette(
            common.images_in(inputs), space=space or ("distinct" if distinct else "perceptual"), **settings
        )
        if output:
            palette_files.save_palette(found, output, overwrite=force)

    if as_json:
        common.print_json(palette_files.describe(found))
        return
    for code, color, share in zip(found.hex, found.colors.tolist(), found.shares, strict=True):
        swatch = click.style("      ", bg=tuple(color[:3])) + " " if sys.stdout.isatty() else ""
        click.echo(f"{swatch}{code:<9} {share:6.1%}")
