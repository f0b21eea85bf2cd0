"""Trains models on unscaled rows, and cross-validates them."""

import time
import warnings
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

from vqimage.classify.estimator import Classifier
from vqimage.classify.model import Model, Scaling
from vqimage.core.arrays import Array, Floats


@dataclass(frozen=True)
class Validation:
    """`size` is the most entries that a fold kept. `baseline` is the accuracy of always naming the largest class."""

    method: str
    accuracy: float
    folds: list[float]
    size: int
    seconds: float
    baseline: float


def train(classifier: Classifier, rows: Floats, labels: Array) -> Model:
    with np.errstate(invalid="ignore"):  # An empty column has no mean.
        scaler = StandardScaler().fit(rows)
    scaling = Scaling(np.nan_to_num(scaler.mean_), np.nan_to_num(scaler.scale_, nan=1))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Classes of one row look like a regression.
        fitted = clone(classifier).fit(scaling.apply(rows), labels)
    return Model(str(classifier.method), scaling, fitted.voters_, fitted.classes_)


def cross_validate(classifier: Classifier, rows: Floats, labels: Array, folds: int, seed: int = 0) -> Validation:
    """Stratified, with the scaling fitted inside each fold. One seed gives every method the same folds."""
    counts = np.unique(labels, return_counts=True)[1]
    if len(counts) < 2:
        raise ValueError("every row has the same label, so there is nothing to tell apart")
    if counts.max() < folds:
        raise ValueError(f"{folds} folds need a class of at least {folds} rows, and the largest has {counts.max()}")
    with warnings.catch_warnings(action="ignore"):  # About classes with fewer rows than there are folds.
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(rows, labels))
    start = time.perf_counter()
    accuracies, size = [], 0
    for known, unseen in splits:
        model = train(classifier, rows[known], labels[known])
        accuracies.append(float(np.mean(model.predict(rows[unseen]) == labels[unseen])))
        size = max(size, len(model.voters.book))
    seconds = time.perf_counter() - start
    return Validation(
        str(classifier.method), fmean(accuracies), accuracies, size, seconds, float(counts.max() / len(labels))
    )
