"""Redraws the pictures in docs/images."""

import io
from pathlib import Path
from statistics import fmean, geometric_mean

import matplotlib.pyplot as plt
import oxipng
import skimage.data
from PIL import Image

import vqimage
from benchmarks import judges

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"


def run(workshop):
    _save(_size_against_score(workshop), "size-against-score")
    redraw_crops(workshop)


def redraw_crops(workshop):
    """Of the samples, our own plot, and two public-domain photos that come with scikit-image."""
    rocket, astronaut = (workshop.scratch / f"{name}.png" for name in ("rocket", "astronaut"))
    for path in (rocket, astronaut):
        Image.fromarray(getattr(skimage.data, path.stem)()).save(path)
    corners = {
        rocket: (170, 110),
        astronaut: (125, 75),
        IMAGES / "size-against-score.png": (40, 0),
        ROOT / "samples/badge.png": (20, 130),
    }
    _save(_side_by_side(workshop, corners, 200, 110, zoom=2), "crops")
    _save(_side_by_side(workshop, {ROOT / "samples/photo.png": (140, 0)}, 300, 330, zoom=1), "headline")


def _size_against_score(workshop):
    paths, pngquant = workshop.folder("photos"), workshop.pngquant

    def point(make):
        files = {path: make(path) for path in paths}
        scores = (judges.ssimulacra2(*map(judges.decode, (path.read_bytes(), data))) for path, data in files.items())
        return geometric_mean(map(len, files.values())) / 1000, fmean(scores)

    def to_share(path, share, effort):
        return vqimage.compress(path, max_size=int(share * len(pngquant(path))), effort=effort).data

    counts, shares = (64, 128, 256), (0.25, 0.35, 0.5, 0.7)
    curves = {
        "pngquant, 64 to 256 colours": [point(lambda path, n=n: pngquant(path, n)) for n in counts],
        "the same, then oxipng": [
            point(lambda path, n=n: oxipng.optimize_from_memory(pngquant(path, n))) for n in counts
        ],
        "vqimage --max-size": [point(lambda path, share=share: to_share(path, share, 3)) for share in shares],
        "vqimage --max-size --effort 5": [
            point(lambda path, share=share: to_share(path, share, 5)) for share in shares
        ],
    }
    figure, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    for title, points in curves.items():
        axes.plot(*zip(*points, strict=True), marker=".", label=title)
    axes.plot(*point(lambda path: vqimage.compress(path).data), "k*", markersize=11, label="vqimage, defaults")
    axes.set(xlabel="kB a photo, geometric mean", ylabel="mean SSIMULACRA2", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def _side_by_side(workshop, corners, width, height, zoom):
    """A row for each image, cropped from its left and top corner. A pixel is exactly `zoom` pixels wide."""
    step_x, step_y = width * zoom + 6, height * zoom + 30
    figure = plt.figure(figsize=(3 * step_x / 100, len(corners) * step_y / 100), dpi=100)
    for row, (path, (left, top)) in enumerate(reversed(corners.items())):
        files = {
            "original": path.read_bytes(),
            "pngquant": workshop.pngquant(path),
            "vqimage": vqimage.compress(path).data,
        }
        for column, (title, data) in enumerate(files.items()):
            crop = judges.over(judges.decode(data)[top : top + height, left : left + width], 255)
            x, y = column * step_x + 3, row * step_y + 3
            figure.figimage(crop.repeat(zoom, 0).repeat(zoom, 1), x, y)
            figure.text(x, y + height * zoom + 7, f"{title}, {len(data) / 1000:.0f} kB", transform=None)
    return figure


def _save(figure, name):
    """Losslessly, or the crops would show a second quantization."""
    figure.savefig(file := io.BytesIO(), format="png", dpi=100)
    (IMAGES / f"{name}.png").write_bytes(oxipng.optimize_from_memory(file.getvalue(), strip=oxipng.StripChunks.all()))
