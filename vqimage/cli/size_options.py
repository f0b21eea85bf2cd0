"""The options that say how small the file gets."""

import click

from vqimage.cli import common

size_options = common.together(
    click.option(
        "--quality", type=float, metavar="Q", help="The smallest file whose SSIMULACRA2 is at least Q (0 to 100)."
    ),
    click.option("--max-size", metavar="SIZE", help="The best picture that fits in a size such as 100kB."),
    click.option(
        "--effort",
        type=click.IntRange(1, 5),
        metavar="1..5",
        default=3,
        show_default=True,
        help="Higher is smaller and slower.",
    ),
)
