"""Bytes and looks beside pngquant, by four judges, on the half of each folder that was tuned to and on the other."""

import io
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from statistics import fmean, geometric_mean
from typing import NamedTuple

import numpy as np
import oxipng
from PIL import Image

import vqimage
from benchmarks import judges
from benchmarks.workshop import command, table

HALVES = {"tuned to": slice(0, None, 2), "the others": slice(1, None, 2)}


class Judged(NamedTuple):
    size: int
    score: float
    butteraugli: float
    peak: float
    flip: float
    grain: float


def run(workshop):
    def compress(**settings):
        return lambda path: vqimage.compress(path, **settings).data

    def tuned_pngquant(path):
        return oxipng.optimize_from_memory(
            command("pngquant", "--quality", "0-80", "-", input=path.read_bytes())().stdout
        )

    @cache
    def peer(path):
        return _judged(path, workshop.pngquant(path))

    def rows(folders, title, make, summary):
        for half, part in HALVES.items():
            paths = [path for folder in folders for path in workshop.folder(folder)[part] if not _fits(path)]
            with ThreadPoolExecutor(2) as pool:
                pairs = list(pool.map(lambda path: (_judged(path, make(path)), peer(path)), paths))
            yield [", ".join(f"`{folder}`" for folder in folders), title, f"{len(paths)} {half}", *summary(pairs)]

    photos = {"`compress`": compress(), "`--effort 5`": compress(effort=5), "`quantize`": _quantized}
    table(
        ["folder", "work", "files", "size", "mean score", "worst score", "Butteraugli", "FLIP", "grain"],
        (row for title, make in photos.items() for row in rows(["photos"], title, make, _as_photos)),
    )
    graphics = [
        (["wild"], "`compress`", compress()),
        (["wild"], "`--effort 5`", compress(effort=5)),
        (["wild"], "`--format webp`", compress(format="webp")),
        (["wild"], "`--quality 80`", compress(quality=80)),
        (["wild"], "`pngquant --quality 0-80`, oxipng", tuned_pngquant),
        (["wild"], "AVIF 4:4:4 at our score", _avif),
        (["screens", "alpha"], "`compress`", compress()),
    ]
    table(
        ["folder", "work", "files", "size", "clean", "far from clean", "mean score", "worst score", "worst peak"],
        (row for work in graphics for row in rows(*work, _as_graphics)),
    )
    table(["`wild`, beside oxipng", "files", "our size over its"], _beside_oxipng(workshop.folder("wild")))


def _as_photos(pairs):
    gains = [ours.score - theirs.score for ours, theirs in pairs]
    ratios = (f"{_ratio(pairs, judge):.2f}" for judge in ("butteraugli", "flip", "grain"))
    return [f"{_ratio(pairs, 'size'):.3f}", f"{fmean(gains):+.1f}", f"{min(gains):+.1f}", *ratios]


def _as_graphics(pairs):
    def within(score, score_gap, peak, peak_ratio):
        return sum(
            ours.score >= min(score, theirs.score - score_gap) and ours.peak <= max(peak, theirs.peak * peak_ratio)
            for ours, theirs in pairs
        )

    scores = [ours.score for ours, _ in pairs]
    counts = within(90, 2, 1.5, 1.1), len(pairs) - within(87, 4, 2.5, 1.3)
    worst_peak = max(ours.peak for ours, _ in pairs)
    return [f"{_ratio(pairs, 'size'):.3f}", *counts, f"{fmean(scores):.1f}", f"{min(scores):.1f}", f"{worst_peak:.1f}"]


def _ratio(pairs, field):
    return geometric_mean(getattr(ours, field) / getattr(theirs, field) for ours, theirs in pairs)


def _beside_oxipng(paths):
    def row(title, paths, given):
        results = {path: vqimage.compress(path).data for path in paths}
        ratios = [len(data) / len(oxipng.optimize_from_memory(given(path, data))) for path, data in results.items()]
        return [title, len(paths), f"{geometric_mean(ratios):.3f}"]

    yield row("exact files; oxipng gets the original", [*filter(_fits, paths)], lambda path, _: path.read_bytes())
    yield row("the others; oxipng gets our result", [path for path in paths if not _fits(path)], lambda _, data: data)


def _quantized(path):
    return vqimage.quantize(path)._repr_png_()


def _avif(path):
    """At the lowest setting that scores as well as our default, or else at the highest."""
    original = judges.decode(path.read_bytes())
    aim = judges.ssimulacra2(original, judges.decode(vqimage.compress(path).data))

    @cache
    def encoded(quality):
        Image.open(path).save(file := io.BytesIO(), "AVIF", quality=quality, subsampling="4:4:4", max_threads=1)
        return file.getvalue()

    low, high = 52, 100
    while high - low > 3:
        middle = (low + high) // 2
        low, high = (
            (low, middle) if judges.ssimulacra2(original, judges.decode(encoded(middle))) >= aim else (middle, high)
        )
    return encoded(high)


@cache
def _fits(path):
    pixels = judges.decode(path.read_bytes())
    return len(np.unique((pixels * (pixels[..., 3:] > 0)).view(np.uint32))) <= 256


def _judged(path, data):
    if data.startswith(b"\x89PNG"):
        subprocess.run(["pngcheck", "-q"], input=data, check=True)
    pair = judges.decode(path.read_bytes()), judges.decode(data)
    for_photos = (judges.flip(*pair), judges.grain(*pair)) if path.parent.name == "photos" else (0, 0)
    return Judged(len(data), judges.ssimulacra2(*pair), *judges.butteraugli_norm_and_peak(*pair), *for_photos)
