"""From labelled rows to the entries that vote on new ones."""

from dataclasses import dataclass, replace

import numpy as np

from vqimage.classify.sizing import best_size
from vqimage.classify.voting import Voters
from vqimage.core.arrays import Floats, Integers, distinct_rows, require_whole, sums_by
from vqimage.core.codebook import CodeBook
from vqimage.learners.base import Clusterer, Learner
from vqimage.learners.knn import KNN
from vqimage.learners.lvq import LVQ

ENTRIES_A_CLASS = 10
NEIGHBORS_AMONG_ROWS = 5
MOST_USUAL_NEIGHBORS = 100


@dataclass(frozen=True)
class Fitting:
    """`classes` are numbers. `counts` and `class_weights` say how much each row and each class counts.

    Every row weighs something.
    """

    learner: Learner
    points: Floats
    classes: Integers
    counts: Floats
    class_weights: Floats
    balanced: bool
    neighbors: int | None
    weights: str

    def voters(self, size: int | str | None, seed: int) -> Voters:
        if isinstance(size, str) and size != "auto":
            raise ValueError(f'size must be a whole number, "auto" or None, not {size!r}')
        if self.neighbors is not None:
            require_whole(self.neighbors, "neighbors", 1)
        if size is not None and not isinstance(size, str):
            return self._voters(size)
        if isinstance(self.learner, KNN):
            return self._voters(len(self.points))
        if size is None:
            return self._voters(ENTRIES_A_CLASS * len(np.unique(self.classes)))
        return self._voters(best_size(self._trial, self.classes, self._row_weights, self.neighbors or 1, seed))

    @property
    def _row_weights(self) -> Floats:
        return self.counts * self.class_weights[self.classes]

    def _trial(self, known: Integers, unseen: Integers, size: int) -> Integers:
        silent = replace(self.learner, callback=None) if isinstance(self.learner, LVQ) else self.learner
        rows = {name: getattr(self, name)[known] for name in ("points", "classes", "counts")}
        return replace(self, learner=silent, **rows)._voters(size).winners(self.points[unseen])

    def _voters(self, size: int) -> Voters:
        book = self._learn(size)
        if book.labels is None:
            raise ValueError("method gave a code book without labels")
        voters = Voters(book, book.labels, len(self.class_weights), self.neighbors, self.weights)
        if isinstance(self.learner, KNN) and len(book) == len(self.points):
            return replace(
                voters,
                neighbors=self.neighbors or self._usual_neighbors(),
                class_weights=_unless_all_one(self.class_weights),
                counts=_unless_all_one(self.counts),
            )
        return replace(voters, class_weights=self._vote_weights())

    def _vote_weights(self) -> Floats | None:
        """What is left of the class weights for the vote, once the learner has done what it can with them."""
        if self.balanced or _unless_all_one(self.class_weights) is None:
            return None
        # A clusterer gives each class as many entries, which balances them but takes no other weights into account.
        if isinstance(self.learner, Clusterer):
            return self.class_weights
        # Training draws rows by weight, so it cannot act on a class that weighs less than one row. Its vote fades.
        rows = sums_by(self.classes, self._row_weights, len(self.class_weights)) / self._row_weights.mean()
        return np.asarray(np.minimum(rows, 1) ** 2)

    def _learn(self, size: int) -> CodeBook:
        points, classes, weights = self.points, self.classes, self._row_weights
        if isinstance(self.learner, LVQ | Clusterer) and not isinstance(self.learner, KNN):
            # With equal rows merged and all sorted, neither their order nor repeating in place of weighting matters.
            firsts, numbers = distinct_rows(np.column_stack([points, classes]))
            points, classes, weights = points[firsts], classes[firsts], sums_by(numbers, weights)
        return self.learner.learn(points, size, weights=_unless_all_one(weights), labels=classes)

    def _usual_neighbors(self) -> int:
        """Uneven class weights make a vote noisier, by Kish's design effect, so that many times more rows vote."""
        weights = self.class_weights[self.classes]
        effect = np.average(weights**2, weights=self.counts) / np.average(weights, weights=self.counts) ** 2
        return min(round(float(NEIGHBORS_AMONG_ROWS * effect)), MOST_USUAL_NEIGHBORS, len(self.points))


def _unless_all_one(weights: Floats) -> Floats | None:
    return None if np.all(weights == 1) else weights
