"""The scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, TransformerTags, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vqimage.classify.fitting import Fitting
from vqimage.core.arrays import Array, Floats, Integers, as_weights, require_whole, sums_by
from vqimage.learners.base import Learner
from vqimage.learners.methods import learner_for, method_name
from vqimage.learners.metric import principal_axes

SETTING = "method__"


def _has_one_projection(classifier: "Classifier") -> bool:
    return method_name(classifier.method) in ("grlvq", "gmlvq")


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies by the nearest entries of a code book. It does not scale its features.

    `method` is "knn", "kmeans", "scipy", "lvq", one of LVQ's rules, or a learner. `size` is the total number of
    entries: by default every row for "knn", and otherwise ten a class; "auto" chooses it by cross-validation within
    the training rows. `neighbors` is how many entries vote: by default five among all rows, and otherwise one.
    `weights` is "uniform" or "distance". `class_weight` is "balanced", or maps classes to weights. A learner object
    keeps its own seed.

    After `fit` it has `classes_` and `code_book_`, which holds the entries, their labels, the training history and
    the features' relevances.

    >>> model = Classifier(neighbors=2).fit([[1, 1.1], [1, 1], [0, 0], [0, 0.1]], ["A", "A", "B", "B"])
    >>> model.predict([[0.2, 0.2]])
    array(['B'], dtype='<U1')
    """

    def __init__(
        self,
        method: str | Learner = "knn",
        size: int | str | None = None,
        neighbors: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        weights: str = "uniform",
        class_weight: str | Mapping[Any, float] | None = None,
    ) -> None:
        self.method = method
        self.size = size
        self.neighbors = neighbors
        self.random_state = random_state
        self.weights = weights
        self.class_weight = class_weight

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        """A row's `sample_weight` counts it that many times."""
        points, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        if labels.dtype.kind not in "biuU":  # These are always classes, and the check is a third of k-NN's fit.
            check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        counts = as_weights(sample_weight, len(points), "sample_weight")
        class_weights = self._class_weights(classes, counts)
        if not (counted := counts * class_weights[classes] > 0).all():
            points, classes, counts = points[counted], classes[counted], counts[counted]

        seed, balanced = self._seed(), self.class_weight == "balanced"
        learner = learner_for(self.method, labelled=True, random_state=seed)
        fitting = Fitting(learner, points, classes, counts, class_weights, balanced, self.neighbors, self.weights)
        self.voters_ = fitting.voters(self.size, seed)
        self.code_book_ = replace(self.voters_.book, labels=self.classes_[self.voters_.classes])
        return self

    def predict(self, X: object) -> Array:
        points = self._points(X)
        labels: Array = self.classes_[self.voters_.winners(points)]
        return labels

    def predict_proba(self, X: object) -> Floats:
        """Each class's share of the vote, in the order of `classes_`. These rank well, but are not calibrated."""
        points = self._points(X)
        return self.voters_.shares(points)

    def decision_function(self, X: object) -> Floats:
        """Each class's share of the vote, less the best other share. Of two classes, only the second's."""
        shares = self.predict_proba(X)
        ranked = np.sort(np.pad(shares, [(0, 0), (1, 0)]))  # The added 0 is the rival of an only class.
        first, second = ranked[:, [-1]], ranked[:, [-2]]
        margins: Floats = shares - np.where(shares == first, second, first)
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def kneighbors(
        self, X: object, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Floats, Integers] | Integers:
        """The distances to each row's nearest entries, by default those that vote, and their places."""
        points = self._points(X)
        k = (self.voters_.neighbors or 1) if n_neighbors is None else n_neighbors
        require_whole(k, "n_neighbors", 1, len(self.code_book_))
        codes, distances = self.code_book_.neighbors(points, k)
        return (distances, codes) if return_distance else codes

    @property
    def feature_importances_(self) -> Floats:
        """The relevances that "grlvq", "gmlvq" or "lgmlvq" has learned. They sum to 1."""
        check_is_fitted(self)
        if self.code_book_.projection is None:
            raise AttributeError("feature_importances_ needs a method that learns them: grlvq, gmlvq or lgmlvq")
        return self.code_book_.relevances

    @available_if(_has_one_projection)  # type: ignore[untyped-decorator]
    def transform(self, X: object) -> Floats:
        """The rows where plain distance is the learned distance. For "gmlvq", the most relevant axis comes first."""
        points, book = self._points(X), self.code_book_
        if book.projection is not None and book.projection.ndim == 2:
            book = replace(book, projection=principal_axes(book.projection.T) @ book.projection)
        return book.projected(points)

    @available_if(_has_one_projection)  # type: ignore[untyped-decorator]
    def fit_transform(self, X: object, y: object, sample_weight: object = None) -> Floats:
        return np.asarray(self.fit(X, y, sample_weight).transform(X))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        return params | {SETTING + name: value for name, value in _settings(self.method).items() if deep}

    def set_params(self, **params: Any) -> Self:
        """`method__rate` and the like replace the learner, named or given, by one with that setting."""
        settings = {name.removeprefix(SETTING): params.pop(name) for name in list(params) if name.startswith(SETTING)}
        super().set_params(**params)
        if not settings:
            return self
        learner: Any = learner_for(self.method, labelled=True, random_state=self._seed())
        if hasattr(learner, "set_params"):
            learner.set_params(**settings)
        elif unknown := settings.keys() - _settings(learner).keys():
            raise ValueError(f"{type(learner).__name__} has no setting {min(unknown)!r}")
        elif any(getattr(learner, name) is not value for name, value in settings.items()):
            self.method = replace(learner, **settings)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags() if _has_one_projection(self) else None
        return tags

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _class_weights(self, classes: Integers, counts: Floats) -> Floats:
        if self.class_weight is None:
            return np.ones(len(self.classes_))
        if self.class_weight == "balanced":
            totals = sums_by(classes, counts)
            return np.asarray(totals.mean() / np.where(totals > 0, totals, np.inf))
        if not isinstance(self.class_weight, Mapping):
            raise ValueError(f'class_weight must be "balanced", a dict or None, not {self.class_weight!r}')
        given = compute_class_weight(dict(self.class_weight), classes=self.classes_, y=self.classes_)
        return as_weights(given, len(self.classes_), "class_weight")

    def _points(self, X: object) -> Floats:
        check_is_fitted(self)
        points: Floats = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return points


def _settings(learner: object) -> dict[str, Any]:
    return {field.name: getattr(learner, field.name) for field in fields(learner)} if is_dataclass(learner) else {}
