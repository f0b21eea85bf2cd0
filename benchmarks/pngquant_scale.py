"""What pngquant's quality scale means in SSIMULACRA2, and how `vqimage-pngquant` compares at the same flags."""

from statistics import geometric_mean

import numpy as np

from benchmarks.workshop import command, table
from vqimage.files.sources import read
from vqimage.palette.histogram import index_exactly
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.pipeline.pngquant import QUALITIES, within_range
from vqimage.pipeline.scoring import score_of

MOST_PIXELS = 400_000
FILES_OF_FOLDER = {"photos": 4, "wild": 6, "alpha": 2}
COMPARED = (40, 80, 95)


def run(workshop):
    fitted, others = halves(workshop)
    table(["pngquant's quality", "median score", "nine in ten reach"], (scale(fitted, q) for q in QUALITIES[1:-1]))
    titles = ["other files, `--quality`", "pngquant's median score", "ours", "our bytes over pngquant's"]
    table(titles, (compared(others, quality) for quality in COMPARED))


def halves(workshop):
    """Two dozen small files of more than 256 colours, dealt in turn."""
    files = []
    for folder, count in FILES_OF_FOLDER.items():
        pictures = map(read, workshop.folder(folder))
        small = [
            each for each in pictures if each.pixels.size <= 4 * MOST_PIXELS and not index_exactly(each.pixels, 256)
        ]
        files += small[:: max(len(small) // (2 * count), 1)][: 2 * count]
    return files[::2], files[1::2]


def by_pngquant(picture, quality):
    return command("pngquant", f"--quality=0-{quality}", "-", input=picture.data)().stdout


def scale(pictures, quality):
    scores = [score_of(by_pngquant(picture, quality), picture) for picture in pictures]
    return quality, f"{np.median(scores):.0f}", f"{np.percentile(scores, 10):.0f}"


def compared(pictures, quality):
    theirs = [by_pngquant(picture, quality) for picture in pictures]
    ours = [within_range(picture.data, PaletteOptions.of(), (0, quality), strip=True) for picture in pictures]
    medians = (f"{np.median(list(map(score_of, files, pictures))):.0f}" for files in (theirs, ours))
    ratio = geometric_mean(len(mine) / len(other) for mine, other in zip(ours, theirs, strict=True))
    return f"0-{quality}", *medians, f"{ratio:.2f}"
