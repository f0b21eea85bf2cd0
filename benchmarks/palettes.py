"""Squared error and time of palettes beside scikit-learn's k-means, and what `compare` finds."""

from functools import partial
from statistics import fmean, median

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans

import vqimage
from benchmarks.workshop import in_turn, seconds, table
from vqimage.comparison.summary import cells, verdict

METHODS = ("kmeans", "scipy", "lvq", "knn")


def run(workshop):
    photos = workshop.folder("photos")
    errors, speeds = {method: [] for method in METHODS}, {method: [] for method in METHODS}
    for path in photos[3::3]:  # scikit-learn takes seconds for each.
        image = np.asarray(Image.open(path))
        points, peer = image.reshape(-1, 3), KMeans(256, n_init=1, random_state=0)
        peer_time = seconds(partial(peer.fit, points.astype(np.float32)))
        for method in METHODS:
            build = partial(vqimage.build_palette, image, method=method, space="srgb")
            errors[method].append(_error(points, build().colors[:, :3]) / _error(points, peer.cluster_centers_.round()))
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

    for folder in ("photos", "screens", "alpha"):
        found = vqimage.compare(workshop.folder(folder))
        titles, *body = cells(found)
        table([f"`{folder}`", *titles[1:]], body)
        print("", *verdict(found), sep="\n")


def _error(points, entries):
    return np.mean(vqimage.vq(points, entries.astype(float))[1] ** 2)
