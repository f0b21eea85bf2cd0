"""Real rows as entries: the learner behind k-NN, and behind palettes of colours that occur."""

from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Array, Floats, require_whole
from vqimage.core.codebook import CodeBook
from vqimage.core.search import nearest
from vqimage.learners.base import Clusterer, checked, reseed_empty
from vqimage.learners.kmeans import KMeans


@dataclass(frozen=True, kw_only=True)
class CentralRows(Clusterer):
    """The row nearest to each k-means entry, after `rounds` rounds."""

    rounds: int = 12

    def cluster(self, points: Floats, weights: Floats, size: int) -> Floats:
        means = KMeans(rounds=self.rounds).cluster(points, weights, size)
        codes, distances = nearest(points, means)
        order = np.lexsort([distances, codes])
        closest = order[np.flatnonzero(np.diff(codes[order], prepend=-1))]
        return reseed_empty(points[closest], points, weights, size)


class KNN(CentralRows):
    """Every labelled row if `size` allows, and otherwise the central ones."""

    def learn(
        self, points: Floats, size: int, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        require_whole(size, "size", 1)
        rows, amounts, classes = checked(points, weights, labels)
        if classes is not None and size >= len(rows):
            return CodeBook(rows.copy(), classes.copy())
        return super().learn(rows, size, weights=amounts, labels=classes)
