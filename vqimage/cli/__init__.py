"""The `vqimage` command. Each subcommand has a file, and imports what it needs only when it runs."""

import gc
import os
import sys
import warnings

import click

from vqimage import __version__
from vqimage.cli.animate import animate
from vqimage.cli.classify import classify
from vqimage.cli.compare import compare
from vqimage.cli.compress import compress
from vqimage.cli.palette import palette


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
    # Start-up is most of a small job. BLAS would start threads that we never use, and importing makes no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["VQIMAGE_OWN_PROCESS"] = str(os.getpid())  # So that Pillow's global limit is ours to lift.
    gc.set_threshold(200_000)
    warnings.filterwarnings("ignore", module="PIL")  # What matters of them comes as an error.
    try:
        try:
            command(prog_name="vqimage")
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        status = int(end.code or 0)
    except OSError as error:  # The commands catch all others, so this one is from writing the results.
        click.echo(f"Error: standard output: {error.strerror}", err=True)
        status = 1
    # Every file is closed by now. Leaving at once spares tearing down NumPy, and after Ctrl-C, waiting for workers.
    os._exit(status)
