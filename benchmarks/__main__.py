"""Measures vqimage beside its peers and prints Markdown tables. docs/benchmarks.md gives the method.

python -m benchmarks CORPUS [PART ...]
"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.workshop import Workshop

PARTS = [
    "sizes",
    "speed",
    "features",
    "repository",
    "pngquant_scale",
    "animation_sizes",
    "animations",
    "palettes",
    "accuracy",
    "classifiers",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path, help="a folder of public files, as docs/benchmarks.md lists them")
parser.add_argument(
    "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; or figures, which redraws docs/images"
)
parser.add_argument("--sklvq", metavar="PYTHON", help="the interpreter of an environment that has sklvq")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    workshop = Workshop(arguments.corpus.resolve(), Path(scratch), arguments.sklvq)
    for part in arguments.parts or PARTS:
        import_module(f"benchmarks.{part}").run(workshop)
