"""`vqimage palette`."""

import sys
from pathlib import Path

import click

from vqimage.cli import common


@click.command(short_help="Find the main colours of images.")
@common.inputs_argument
@click.option(
    "--colors", type=common.COLORS, metavar="N", default=8, show_default=True, help="How many colours, up to 256."
)
@click.option("--method", metavar="M", default="kmeans", show_default=True, help="kmeans, scipy, lvq or knn.")
@common.keep_option
@common.space_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a .gpl, .hex, .pal, .act, .json, .png or .css file.",
)
@common.force_option
@common.json_option
def palette(
    inputs: tuple[str, ...],
    colors: int,
    method: str,
    keep: str,
    space: str,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Show one palette for all the images and folders, with each colour's share, largest first.

    \b
    Examples:
      vqimage palette photo.jpg
      vqimage palette sprites/ --colors 32 -o game.gpl
    """
    from vqimage.files import palette_files
    from vqimage.pipeline.build_palette import build_palette
    from vqimage.pipeline.palette_options import PaletteOptions

    with common.usage_errors():
        PaletteOptions.of(colors, method, keep=keep)
        if output and output.suffix.lower() not in palette_files.WRITERS:
            raise ValueError(f"the output's name must end in one of {', '.join(palette_files.WRITERS)}")
    common.check_free(output, force)
    with common.failures():
        found = build_palette(common.images_in(inputs), colors, method, space=space, keep=keep)
        if output:
            palette_files.save_palette(found, output, overwrite=force)

    if as_json:
        common.print_json(palette_files.describe(found))
        return
    for code, color, share in zip(found.hex, found.colors.tolist(), found.shares, strict=True):
        swatch = click.style("      ", bg=tuple(color[:3])) + " " if sys.stdout.isatty() else ""
        click.echo(f"{swatch}{code:<9} {share:6.1%}")
