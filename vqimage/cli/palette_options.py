"""The options that say which palette an image gets."""

import click

from vqimage.cli import common

method_option = click.option(
    "--method", metavar="M", default="kmeans", show_default=True, help="kmeans, scipy, lvq or knn."
)
bits_option = click.option(
    "--bits", type=click.Choice(["565", "555", "444", "332"]), help="Use only colours that such hardware shows."
)

palette_options = common.together(
    click.option("--colors", type=common.COLORS, metavar="N", help="The most colours to use, up to 256."),
    method_option,
    click.option(
        "--dither",
        metavar="KIND[:STRENGTH][:linear]",
        default="auto",
        show_default=True,
        help="auto, none, floyd-steinberg, atkinson, bayer or blue-noise. Only auto trades error for bytes.",
    ),
    click.option(
        "--palette", metavar="FILE|HEX,...", help="Use this palette whole and in order, or its best --colors."
    ),
    click.option("--write-as", metavar="FILE|HEX,...", help="Dither with --palette, but write these colours instead."),
    bits_option,
    common.keep_option,
)
