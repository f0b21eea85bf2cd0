"""Palettes beside scikit-learn's k-means, entries from a given set, and what `compare` finds."""

from functools import partial
from statistics import fmean, median

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans

import vqimage
from benchmarks.workshop import in_turn, seconds, table
from vqimage.comparison.tables import means_table
from vqimage.comparison.verdict import headline, verdict
from vqimage.palette.allowed import BitDepth

METHODS = ("kmeans", "scipy", "lvq", "knn")
CONSTRAINTS = ((332, 16), (444, 16), (444, 256), (565, 256))


def run(workshop):
    photos = [np.asarray(Image.open(path)) for path in workshop.folder("photos")[3::3]]  # scikit-learn takes seconds.
    _beside_scikit_learn(photos)
    _under_constraints(photos[::2])

    found = vqimage.compare(photos[::2])
    means = means_table(found)
    table(means.titles, means.texts())
    print("", headline(found), *verdict(found), sep="\n")


def _beside_scikit_learn(photos):
    errors, speeds = {method: [] for method in METHODS}, {method: [] for method in METHODS}
    for image in photos:
        peer = KMeans(256, n_init=1, random_state=0)
        peer_time = seconds(partial(peer.fit, image.reshape(-1, 3).astype(np.float32)))
        peer_error = _error(image, peer.cluster_centers_.round())
        for method in METHODS:
            build = partial(vqimage.build_palette, image, method=method, space="srgb")
            errors[method].append(_error(image, build().colors) / peer_error)
            speeds[method].append(peer_time / in_turn(build, repeats=3)[0])
    rows = (
        [
            f"`{name}`",
            f"{fmean(errors[name]):.3f}",
            f"{max(errors[name]):.3f}",
            f"{median(speeds[name]):.0f}x",
            f"{min(speeds[name]):.0f}x",
        ]
        for name in METHODS
    )
    table(["method", "mean error", "worst error", "median speed", "worst speed"], rows)


def _under_constraints(photos):
    """The error of learning under `bits`, over that of rounding a free palette to the nearest such colours."""

    def row(bits, colors):
        ratios, times = [], []
        for image in photos:
            free = vqimage.build_palette(image, colors, space="srgb").colors
            near = BitDepth(bits).around(free).view(np.uint8).reshape(-1, 4)
            build = partial(vqimage.build_palette, image, colors, space="srgb", bits=bits)
            ratios.append(_error(image, build().colors) / _error(image, near[vqimage.vq(free, near)[0]]))
            times.append(seconds(build))
        return [bits, colors, f"{fmean(ratios):.3f}", f"{max(ratios):.3f}", f"{1000 * median(times):.0f}"]

    table(["bits", "colours", "mean error over rounding's", "worst", "ms"], (row(*each) for each in CONSTRAINTS))


def _error(image, entries):
    return np.mean(vqimage.vq(image.reshape(-1, 3), entries[:, :3].astype(float))[1] ** 2)
