"""From a labelled code book to each class's share of the vote."""

from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Floats, Integers, require_whole, sums_by
from vqimage.core.codebook import CodeBook

WEIGHTS = ("uniform", "distance")
# Too little to outvote anyone, but enough to give a tie to the class with the nearest neighbour.
TIE_BREAK = 1e-10
# Without neighbours, a class's vote is its closeness to this power: at 10% further away, it has about half.
SHARPNESS = 8


@dataclass(frozen=True)
class Voters:
    """`classes` gives each entry's class as a number below `class_count`.

    With `neighbors` None, each class is judged by its own nearest entry. The winner is then that of one neighbour,
    but its share says how clear the win was. `class_weights` multiply each class's votes. `counts` say how many rows
    each entry stands for: one that stands for three fills three of the `neighbors` places.
    """

    book: CodeBook
    classes: Integers
    class_count: int
    neighbors: int | None
    weights: str
    class_weights: Floats | None = None
    counts: Floats | None = None

    def __post_init__(self) -> None:
        if self.neighbors is not None:
            require_whole(self.neighbors, "neighbors", 1)
            if self.neighbors > len(self.book):
                raise ValueError(f"neighbors is {self.neighbors}, but the code book has only {len(self.book)} entries")
        if self.weights not in WEIGHTS:
            raise ValueError(f"weights must be {' or '.join(WEIGHTS)}, not {self.weights!r}")

    def winners(self, points: Floats) -> Integers:
        winners: Integers = self.shares(points).argmax(axis=1)
        return winners

    def shares(self, points: Floats) -> Floats:
        """(points, classes), each row summing to 1."""
        votes = self._by_class(points) if self.neighbors is None else self._by_neighbors(points, self.neighbors)
        if self.class_weights is not None:
            votes *= self.class_weights
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def _by_neighbors(self, points: Floats, k: int) -> Floats:
        codes, distances = self.book.neighbors(points, k)
        votes = _closeness(distances) if self.weights == "distance" else np.ones(distances.shape)
        if self.counts is not None:
            places = np.maximum(self.counts[codes], 1)
            places_left = k - (places.cumsum(axis=1) - places)
            votes *= self.counts[codes] * np.clip(places_left / places, 0, 1)
        cells = self.classes[codes] + self.class_count * np.arange(len(points))[:, None]
        totals = sums_by(cells.ravel(), votes.ravel(), len(points) * self.class_count)
        leads = np.zeros(len(totals))
        np.maximum.at(leads, cells.ravel(), (np.linspace(TIE_BREAK, 0, k) * (votes > 0) * votes[:, :1]).ravel())
        return (totals + leads).reshape(len(points), -1)

    def _by_class(self, points: Floats) -> Floats:
        distances = np.full((len(points), self.class_count), np.inf)
        for number in np.unique(self.classes):
            distances[:, number] = self.book.part(self.classes == number).nearest(points)[1]
        return _closeness(distances) ** SHARPNESS


def _closeness(distances: Floats) -> Floats:
    """In inverse proportion to distance, with 1 for the nearest. An exact match leaves nothing for the rest."""
    closeness = np.ones(distances.shape)
    np.divide(distances.min(axis=1, keepdims=True), distances, out=closeness, where=distances > 0)
    return closeness
