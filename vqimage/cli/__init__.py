"""The `vqimage` command. Each subcommand has a file, and imports what it needs only when it runs."""

import click

from vqimage import __version__
from vqimage.cli.animate import animate
from vqimage.cli.classify import classify
from vqimage.cli.compare import compare
from vqimage.cli.compress import compress
from vqimage.cli.palette import palette
from vqimage.cli.process import run_and_exit


@click.group(
    commands=[compress, animate, palette, compare, classify], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="vqimage")
def command() -> None:
    """Small palette images, palettes and classifiers, by k-means or LVQ.

    \b
    Examples:
      vqimage compress photo.png
      vqimage animate clip.mp4 -o clip.gif
      vqimage palette photo.png --colors 8
      vqimage compare photo.png -o report.html
      vqimage classify table.csv

    The exit status is 0 when done, 1 if some input failed, and 2 for wrong usage.
    """


def main() -> None:
    run_and_exit(lambda: command(prog_name="vqimage"))
