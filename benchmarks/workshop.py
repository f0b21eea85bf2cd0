"""What all benchmarks share: clean inputs, timing in turn, and printing."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

Image.MAX_IMAGE_PIXELS = None
# The programs of this environment, whether or not it was activated.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@dataclass(frozen=True)
class Workshop:
    corpus: Path
    scratch: Path
    sklvq: str | None

    def folder(self, name):
        """A corpus folder's images as untagged 8-bit PNGs."""
        folder = self.scratch / name
        if not folder.exists():
            folder.mkdir()
            for path in (self.corpus / name).iterdir():
                image = Image.open(path).convert("RGBA")
                image = image.convert("RGB") if image.getextrema()[3][0] == 255 else image
                image.info.clear()
                image.save(folder / f"{path.stem}.png")
        return sorted(folder.iterdir())

    def image(self, folder, name):
        return next(path for path in self.folder(folder) if path.stem == name)

    def pngquant(self, path, colors=256):
        return command("pngquant", colors, "-", input=path.read_bytes())().stdout


def in_turn(*works, repeats=5):
    """The median seconds of each, run alternately after one round to warm up."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*words, **options):
    """A function that runs a whole process."""
    return lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True, **options)


def peak_megabytes(*words):
    """Through a small parent of its own, since a child starts with its parent's peak."""
    code = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, capture_output=True)"
    report = command(sys.executable, "-c", f"{code}; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)", *words)()
    return int(report.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e6


def table(titles, rows):
    """Prints each row as it comes."""
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
