"""Bytes and scores beside pngquant."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from statistics import fmean, geometric_mean

import numpy as np
import oxipng

import vqimage
from benchmarks import judges
from benchmarks.workshop import table
from vqimage.metrics.ssimulacra import ssimulacra2


def run(workshop):
    @cache
    def peer(path):
        return _judged(path, workshop.pngquant(path))

    def row(folder, title, make):
        paths = workshop.folder(folder)
        with ThreadPoolExecutor(2) as pool:
            ours = np.array(list(pool.map(lambda path: _judged(path, make(path)), paths)))
            theirs = np.array(list(pool.map(peer, paths)))
        (sizes, scores, butteraugli, gaps), (peer_sizes, peer_scores, peer_butteraugli, _) = ours.T, theirs.T
        gains = scores - peer_scores
        return [
            f"`{folder}`",
            title,
            f"{geometric_mean(sizes / peer_sizes):.3f}",
            f"{fmean(gains):+.2f}",
            f"{min(gains):+.1f}",
            f"{geometric_mean(butteraugli / peer_butteraugli):.2f}",
            f"{max(gaps):.2f}",
        ]

    def rows():
        for folder in ("photos", "screens", "alpha"):
            yield row(folder, "`compress`", lambda path: vqimage.compress(path).data)
            yield row(folder, "`compress`, effort 5", lambda path: vqimage.compress(path, effort=5).data)
            yield row(folder, "`quantize`", lambda path: vqimage.quantize(path)._repr_png_())
            yield row(
                folder, "pngquant, then oxipng", lambda path: oxipng.optimize_from_memory(workshop.pngquant(path))
            )

    table(["folder", "work", "size", "mean score", "worst score", "Butteraugli", "our score's gap"], rows())


def _judged(path, data):
    subprocess.run(["pngcheck", "-q"], input=data, check=True)
    original, result = judges.decode(path.read_bytes()), judges.decode(data)
    score = judges.ssimulacra2(original, result)
    return len(data), score, judges.butteraugli(original, result), abs(ssimulacra2(original, result) - score)
