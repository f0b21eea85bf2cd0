"""The scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vqimage.classify.voting import Voters
from vqimage.core.arrays import Array, Floats
from vqimage.learners.base import Learner
from vqimage.learners.knn import KNN
from vqimage.learners.methods import learner_for

ENTRIES_A_CLASS = 10
NEIGHBORS_AMONG_ROWS = 5


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies by the nearest entries of a code book. It does not scale its features.

    `method` is "knn", "kmeans", "scipy", "lvq", one of LVQ's rules, or a learner. `size` is the total number of
    entries: by default every row for "knn", and otherwise ten a class. `neighbors` is how many entries vote: by default
    five among all rows, and otherwise one. `weights` is "uniform" or "distance". A learner object keeps its own seed.

    After `fit` it has `classes_` and `code_book_`, which holds the entries, their labels, the training history and
    the features' relevances.

    >>> model = Classifier(neighbors=2).fit([[1, 1.1], [1, 1], [0, 0], [0, 0.1]], ["A", "A", "B", "B"])
    >>> model.predict([[0.2, 0.2]])
    array(['B'], dtype='<U1')
    """

    def __init__(
        self,
        method: str | Learner = "knn",
        size: int | None = None,
        neighbors: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        weights: str = "uniform",
    ) -> None:
        self.method = method
        self.size = size
        self.neighbors = neighbors
        self.random_state = random_state
        self.weights = weights

    def fit(self, X: object, y: object) -> Self:
        points, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        seed = (
            self.random_state
            if isinstance(self.random_state, Integral)
            else check_random_state(self.random_state).randint(2**31 - 1)
        )
        learner = learner_for(self.method, labelled=True, random_state=int(seed))

        usual_size = len(points) if isinstance(learner, KNN) else ENTRIES_A_CLASS * len(self.classes_)
        book = learner.learn(points, usual_size if self.size is None else self.size, labels=numbers)
        if book.labels is None:
            raise ValueError("method gave a code book without labels")
        keeps_all = isinstance(learner, KNN) and len(book) == len(points)
        neighbors = min(NEIGHBORS_AMONG_ROWS, len(book)) if keeps_all and self.neighbors is None else self.neighbors
        self.voters_ = Voters(book, book.labels, len(self.classes_), neighbors, self.weights)
        self.code_book_ = replace(book, labels=self.classes_[book.labels])
        return self

    def predict(self, X: object) -> Array:
        points = self._points(X)
        labels: Array = self.classes_[self.voters_.winners(points)]
        return labels

    def predict_proba(self, X: object) -> Floats:
        """Each class's share of the vote, in the order of `classes_`. These rank well, but are not calibrated."""
        points = self._points(X)
        return self.voters_.shares(points)

    def _points(self, X: object) -> Floats:
        check_is_fitted(self)
        points: Floats = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return points
