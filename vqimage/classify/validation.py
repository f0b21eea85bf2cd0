"""Trains models on unscaled rows, and cross-validates them."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

from vqimage.classify.estimator import Classifier
from vqimage.classify.model import Model, Scaling
from vqimage.core.arrays import Array, Floats, Integers, sums_by
from vqimage.learners.methods import method_name


@dataclass(frozen=True)
class Examples:
    """Unscaled rows, with each row's place in `classes`. `one_hot` marks the features that are not to be scaled."""

    rows: Floats
    numbers: Integers
    classes: Array
    one_hot: Sequence[bool] = ()

    @classmethod
    def of(cls, rows: Floats, labels: Array, one_hot: Sequence[bool] = ()) -> "Examples":
        places = {label: place for place, label in enumerate(sorted(set(labels.tolist())))}
        numbers = np.array([places[label] for label in labels.tolist()])
        return cls(rows, numbers, np.array(list(places), object), one_hot)


@dataclass(frozen=True)
class Validation:
    """`size` is the most entries that a fold kept. `baseline` is the accuracy of always naming the largest class.

    `recall` is the share of each class's rows that were found, and `balanced_accuracy` their mean. `found` is the
    class that each row was given while it was held out.
    """

    method: str
    accuracy: float
    balanced_accuracy: float
    recall: dict[str, float]
    folds: list[float]
    size: int
    seconds: float
    baseline: float
    found: Integers = field(repr=False)


def train(classifier: Classifier, examples: Examples) -> Model:
    with np.errstate(invalid="ignore"):  # An empty column has no mean.
        scaler = StandardScaler().fit(examples.rows)
    spreads = np.nan_to_num(scaler.scale_, nan=1)
    # Two categories are then as far apart as two usual numbers. Scaled, a rare category would outweigh all else.
    spreads[np.flatnonzero(examples.one_hot)] = 1
    scaling = Scaling(np.nan_to_num(scaler.mean_), spreads)
    fitted = clone(classifier).fit(scaling.apply(examples.rows), examples.numbers)
    return Model(method_name(classifier.method), scaling, fitted.voters_, examples.classes[fitted.classes_])


def cross_validate(classifier: Classifier, examples: Examples, folds: int, seed: int = 0) -> Validation:
    """Stratified, with the scaling and the size chosen inside each fold. One seed gives every method the same folds."""
    numbers, counts = examples.numbers, np.bincount(examples.numbers)
    if len(counts) < 2:
        raise ValueError("every row has the same label, so there is nothing to tell apart")
    if counts.max() < folds:
        raise ValueError(f"{folds} folds need a class of at least {folds} rows, and the largest has {counts.max()}")
    with warnings.catch_warnings(action="ignore"):  # About classes with fewer rows than there are folds.
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(numbers, numbers))
    start = time.perf_counter()
    found, size = np.empty_like(numbers), 0
    for known, unseen in splits:
        model = train(
            classifier, Examples(examples.rows[known], numbers[known], np.arange(len(counts)), examples.one_hot)
        )
        found[unseen] = model.predict(examples.rows[unseen])[0]
        size = max(size, len(model.voters.book))
    right = found == numbers
    accuracies = [float(right[unseen].mean()) for _, unseen in splits]
    recalls = (sums_by(numbers, right) / counts).tolist()
    return Validation(
        method=method_name(classifier.method),
        accuracy=fmean(accuracies),
        balanced_accuracy=fmean(recalls),
        recall=dict(zip(examples.classes, recalls, strict=True)),
        folds=accuracies,
        size=size,
        seconds=time.perf_counter() - start,
        baseline=float(counts.max() / len(numbers)),
        found=found,
    )
