"""The options that say which palette an image gets."""

import click

from vqimage.cli import common

palette_options = common.together(
    click.option("--colors", type=common.COLORS, metavar="N", help="The most colours to use, up to 256."),
    click.option("--method", metavar="M", default="kmeans", show_default=True, help="kmeans, scipy, lvq or knn."),
    click.option(
        "--dither",
        metavar="KIND[:STRENGTH][:linear]",
        default="auto",
        show_default=True,
        help="auto, none, floyd-steinberg, atkinson, bayer or blue-noise. Only auto trades error for bytes.",
    ),
    click.option("--palette", metavar="FILE|HEX,...", help="Use this palette, whole and in its order."),
    common.keep_option,
)
