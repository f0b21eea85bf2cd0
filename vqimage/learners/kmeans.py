"""Weighted k-means: principal-axis splits for a start, then Lloyd's rounds with over-relaxation.

The start is that of Orchard and Bouman, "Color quantization of images" (1991). Nothing here is random.
"""

from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Floats, require_whole
from vqimage.core.search import nearest
from vqimage.learners.base import Clusterer, fill_up
from vqimage.learners.kmeans_kernel import move_to_means, split_means

# Lloyd's steps keep their direction for many rounds, so going this far past the mean halves their number.
OVERSHOOT = 1.8


@dataclass(frozen=True)
class KMeans(Clusterer):
    """Lowers the weighted sum of squared distances, for at most `rounds` rounds.

    >>> KMeans().learn([[0], [2], [10]], 2).vectors.ravel()
    array([ 1., 10.])
    """

    rounds: int = 24

    def cluster(self, points: Floats, weights: Floats, size: int) -> Floats:
        require_whole(self.rounds, "rounds", 0)
        entries = split_means(points, weights, min(size, len(points)))
        previous = None
        for rounds_left in range(self.rounds, 0, -1):
            codes, _ = nearest(points, entries)
            settled = previous is not None and np.array_equal(codes, previous)
            move_to_means(entries, points, weights, codes, 1 if settled or rounds_left <= 2 else OVERSHOOT)
            if settled:
                break
            previous = codes
        return fill_up(entries, points, weights, size)
