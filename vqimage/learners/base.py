"""What a learner is, and the steps that learners share."""

from abc import ABCMeta, abstractmethod
from dataclasses import fields, is_dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from vqimage.core.arrays import Array, Floats, Integers, as_points, as_weights, distinct_rows, require_whole, sums_by
from vqimage.core.codebook import CodeBook


@runtime_checkable
class Learner(Protocol):
    """Anything with this method can be given as a `method`."""

    def learn(
        self, points: Floats, size: int, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        """A code book of `size` entries, or fewer if there are fewer distinct points.

        `points` is (N, features). A weight counts a point that many times. With `labels`, each entry has a class.
        """


class _SettingsByName(ABCMeta):
    """`KMeans(8)` and `KNN(3)` look like a size and a k, so the error says where those go."""

    def __call__(cls, *by_position: object, **settings: object) -> Any:
        if by_position and is_dataclass(cls) and all(field.kw_only for field in fields(cls)):
            raise TypeError(
                f"{cls.__name__}({by_position[0]!r}) is unclear: write {cls.__name__}(rounds=...) for the rounds. "
                "The number of entries is the size of learn() or Classifier, and k is Classifier(neighbors=...)"
            )
        return super().__call__(*by_position, **settings)


class Clusterer(metaclass=_SettingsByName):
    """A learner that knows nothing of classes: given labels, it learns each class apart."""

    @abstractmethod
    def cluster(self, points: Floats, weights: Floats, size: int) -> Floats:
        """The entries for points that `checked` has passed."""

    def learn(
        self, points: Floats, size: int, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        require_whole(size, "size", 1)
        points, weights, labels = checked(points, weights, labels)
        if labels is None:
            return CodeBook(self.cluster(points, weights, size))
        places = distinct_rows(points)[1]
        counted = _not_outvoted(places, weights, labels)
        classes = np.unique(labels[counted])
        members = [counted & (labels == label) for label in classes]
        sizes = share_out(size, np.array([len(np.unique(places[rows])) for rows in members]))
        books = [self.cluster(points[rows], weights[rows], n) for rows, n in zip(members, sizes, strict=True)]
        return CodeBook(np.concatenate(books), np.repeat(classes, [len(book) for book in books]))


def _not_outvoted(places: Integers, weights: Floats, labels: Array) -> Array:
    """Where rows of several classes coincide, only the heaviest class counts, or their entries would always tie."""
    pairs = np.unique(np.unique(labels, return_inverse=True)[1] * len(places) + places, return_inverse=True)[1]
    votes, most = sums_by(pairs, weights)[pairs], np.zeros(len(places))
    np.maximum.at(most, places, votes)
    return np.asarray(votes == most[places])


def checked(points: object, weights: object, labels: object) -> tuple[Floats, Floats, Array | None]:
    """A learner's arguments as arrays that are safe for kernels, without the points that weigh nothing."""
    rows = as_points(points, "points")
    amounts = as_weights(weights, len(rows), "weights")
    classes = None if labels is None else np.asarray(labels)
    if classes is not None and classes.shape != (len(rows),):
        raise ValueError(f"labels must have the shape ({len(rows)},), one for each point, not {classes.shape}")
    if classes is not None and classes.dtype.kind in "fO" and np.any((classes != classes) | (classes == None)):  # noqa: E711
        raise ValueError("labels contains NaN or None")
    counted = slice(None) if amounts.all() else amounts > 0
    return (rows[counted], np.ascontiguousarray(amounts[counted]), None if classes is None else classes[counted])


def draw(weights: Floats, count: int, generator: "np.random.Generator") -> Integers:
    """`count` rows in proportion to their weights. Evenly spaced marks miss fewer rows than independent draws do."""
    running = np.cumsum(weights)
    marks: Floats = (np.arange(count) + generator.uniform(0.001, 0.999)) * (running[-1] / count)
    return np.searchsorted(running, marks)


def share_out(size: int, capacities: Integers) -> list[int]:
    """Divide `size` entries among classes as evenly as their numbers of distinct points allow."""
    if size < len(capacities):
        raise ValueError(f"size is {size}, but each of the {len(capacities)} classes needs an entry")
    shares = [0] * len(capacities)
    for served, index in enumerate(np.argsort(capacities, kind="stable")):
        shares[index] = min(int(capacities[index]), size // (len(capacities) - served))
        size -= shares[index]
    return shares


def reseed_empty(entries: Floats, points: Floats, weights: Floats, size: int) -> Floats:
    """Drop the entries that no point uses, then add the worst-served points until there are `size`."""
    codes, distances = CodeBook(entries).nearest(points)
    entries = entries[np.bincount(codes, minlength=len(entries)) > 0]
    while len(entries) < size and distances.any():
        worst = points[[np.argmax(weights * distances**2)]]
        entries = np.concatenate([entries, worst])
        distances = np.minimum(distances, CodeBook(worst).nearest(points)[1])
    return entries
