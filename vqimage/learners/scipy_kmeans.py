"""`scipy.cluster.vq.kmeans` as a learner.

SciPy takes no weights, so it gets a sample drawn by weight. It silently drops empty clusters, so they are
replaced afterwards. Its `whiten` is not used: that would distort colours.
"""

from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Floats, require_whole
from vqimage.learners.base import Clusterer, draw, reseed_empty
from vqimage.learners.kmeans import divisive_start

# SciPy stops when a round lowers the mean distance by less than a fixed amount; this makes it a share.
STOP_BELOW_GAIN = 1e-3


@dataclass(frozen=True)
class SciPyKMeans(Clusterer):
    """SciPy's k-means on at most `sample` points, from the same start as `KMeans`."""

    sample: int = 20_000
    random_state: int | None = 0

    def cluster(self, points: Floats, weights: Floats, size: int) -> Floats:
        from scipy.cluster.vq import kmeans, vq

        require_whole(self.sample, "sample", 1)
        start = divisive_start(points, weights, size)
        # Nothing is left to learn, and SciPy would take a start of one number for a count.
        if len(start) < max(size, 2):
            return start
        # SciPy expands its squares, which loses the digits of points that lie far from the origin.
        centre = np.average(points, axis=0, weights=weights)
        drawn, start = self._draw(points, weights) - centre, start - centre
        entries, _ = kmeans(drawn, start, thresh=STOP_BELOW_GAIN * vq(drawn, start)[1].mean())
        return reseed_empty(entries + centre, points, weights, size)

    def _draw(self, points: Floats, weights: Floats) -> Floats:
        if len(points) <= self.sample and np.ptp(weights) == 0:
            return points
        return points[draw(weights, self.sample, np.random.default_rng(self.random_state))]
