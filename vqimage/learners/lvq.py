"""Learning vector quantization: entries move, one row at a time, toward their own class and away from others.

The rules are Kohonen's ("Self-Organizing Maps", chapter 6), Sato and Yamada's (GLVQ, 1995), and Schneider, Biehl and
Hammer's (GMLVQ, 2009). docs/methods.md gives their formulas.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Array, Floats, Integers, require_whole
from vqimage.core.codebook import CodeBook, Epoch
from vqimage.learners import lvq_kernel
from vqimage.learners.base import checked, draw, reseed_empty
from vqimage.learners.knn import CentralRows


class _Rule(NamedTuple):
    step: str
    rate: float
    epochs: int


RULES = {
    "lvq1": _Rule("lvq1", 0.3, 20),
    "olvq1": _Rule("olvq1", 0.3, 10),
    "lvq2.1": _Rule("lvq2.1", 0.02, 10),
    "lvq3": _Rule("lvq3", 0.05, 30),
    "glvq": _Rule("glvq", 0.5, 20),
    "gmlvq": _Rule("glvq", 0.5, 20),
}
BEST_GENERAL_RULE = "glvq"
COMPETITIVE_LEARNING = _Rule("competitive", 0.08, 10)
# Weighted points stand for many more, so an epoch draws at least this many rows for each entry.
DRAWS_AN_ENTRY = 60
FULL_RATE_ROWS_AN_ENTRY = 20
RAN_AWAY = 1e150
PROJECTION_RATE = 0.01
PROJECTION_STEPS_AN_EPOCH, PROJECTION_LEAST_BATCH = 50, 32


@dataclass(frozen=True)
class LVQ:
    """`rule` is "lvq1", "olvq1", "lvq2.1", "lvq3", "glvq", "gmlvq", or "lvq" for the best general choice.

    Without labels only "lvq" works: nothing repels, which is competitive learning. The `rate` falls linearly over
    the `epochs`. Each rule has its own defaults for both, with a lower rate where an entry has many rows.
    `callback` gets each `Epoch` as it ends. `window` and `epsilon` belong to LVQ2.1 and LVQ3, and `steepness` to GLVQ
    and GMLVQ.

    >>> LVQ("lvq1").learn([[0], [1], [8], [9]], 2, labels=["a", "a", "b", "b"]).vectors.round(1).ravel()
    array([0.5, 8.5])
    """

    rule: str = "lvq"
    rate: float | None = None
    epochs: int | None = None
    window: float = 0.3
    epsilon: float = 0.2
    steepness: float = 11.0
    callback: Callable[[Epoch], object] | None = None
    random_state: int | None = 0

    def __post_init__(self) -> None:
        if self.rule not in ("lvq", *RULES):
            raise ValueError(f"rule must be one of lvq, {', '.join(RULES)}, not {self.rule!r}")
        if self.epochs is not None:
            require_whole(self.epochs, "epochs", 0)
        for name, limit in (("rate", 1), ("window", 1), ("epsilon", 1), ("steepness", np.inf)):
            value = (self.rate or 0) if name == "rate" else getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < limit):
                raise ValueError(f"{name} must be a number of at least 0 and less than {limit}, not {value!r}")

    def learn(
        self, points: Floats, size: int, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        """Train entries that start as well-spread rows of their own class."""
        require_whole(size, "size", 1)
        points, weights, labels = checked(points, weights, labels)
        start = CentralRows(rounds=0 if labels is None else 4).learn(points, size, weights=weights, labels=labels)
        book = self.train(start, points, weights=weights, labels=labels)
        if labels is None:
            return CodeBook(reseed_empty(book.vectors, points, weights, size), history=book.history)
        return book

    def train(
        self, start: CodeBook, points: Floats, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        """Train on from a given code book, which stays as it is."""
        points, weights, labels = checked(points, weights, labels)
        start.check_features(points, "points")
        if labels is None and self.rule != "lvq":
            raise ValueError(f"{self.rule} needs labels; without them, use lvq")
        if start.projection is not None and self.rule != "gmlvq":
            raise ValueError("start has a projection, which only gmlvq can train")
        rule = COMPETITIVE_LEARNING if labels is None else RULES[BEST_GENERAL_RULE if self.rule == "lvq" else self.rule]
        draws = len(points) if np.ptp(weights) == 0 else max(len(points), DRAWS_AN_ENTRY * len(start))
        # The more rows pull at an entry, the smaller must each step be, or the noise throws it out of its class.
        calm = 1 if labels is None else min(1, FULL_RATE_ROWS_AN_ENTRY * len(start) / draws)
        first_rate = rule.rate * calm if self.rate is None else self.rate
        epochs = rule.epochs if self.epochs is None else self.epochs

        entry_classes, classes = _numbered(start, labels, len(points))
        settings = lvq_kernel.Settings(rule.step, first_rate, self.window, self.epsilon, self.steepness)
        training = (_MatrixTraining if self.rule == "gmlvq" else _Training)(start, entry_classes, settings)
        generator = np.random.default_rng(self.random_state)
        books, history = [start], []
        for number in range(epochs):
            rate = first_rate * (1 - number / epochs)
            order = generator.permutation(draw(weights, draws, generator))
            history.append(Epoch(number, rate, training.run(points[order], classes[order], rate) / draws))
            if self.callback:
                self.callback(history[-1])
            if not np.abs(training.entries).max() < RAN_AWAY:
                break
            books.append(CodeBook(training.entries.copy(), start.labels, training.projection))
        if labels is None:
            return CodeBook(books[-1].vectors, history=tuple(history))
        return replace(_last_unless_worse(books, points, weights, labels), history=tuple(history))


def _last_unless_worse(books: list[CodeBook], points: Floats, weights: Floats, labels: Array) -> CodeBook:
    """Where classes overlap so that most rows repel, entries run away. The best epoch's are then kept."""

    def error(book: CodeBook) -> float:
        return float(weights[np.asarray(book.labels)[book.nearest(points)[0]] != labels].sum())

    return books[-1] if error(books[-1]) <= error(books[0]) else min(reversed(books), key=error)


def _numbered(start: CodeBook, labels: Array | None, rows: int) -> tuple[Integers, Integers]:
    """The classes of the entries and of the rows, as numbers."""
    if labels is None:
        return np.zeros(len(start), np.intp), np.zeros(rows, np.intp)
    if start.labels is None:
        raise ValueError("start has no labels, so it cannot be trained on labelled points")
    numbers = np.unique(np.concatenate([start.labels, labels]), return_inverse=True)[1]
    return numbers[: len(start)], numbers[len(start) :]


class _Training:
    def __init__(self, start: CodeBook, classes: Integers, settings: lvq_kernel.Settings) -> None:
        self.entries = start.vectors.copy()
        self.projection: Floats | None = None
        self.trainer = lvq_kernel.Trainer(classes, settings)

    def run(self, rows: Floats, classes: Integers, rate: float) -> float:
        """One epoch. Returns the sum of the errors."""
        return self.trainer.train(self.entries, rows, classes, rate, rows.shape[1])[0]


class _MatrixTraining(_Training):
    """GLVQ on projected rows, with a step for the projection after each batch."""

    def __init__(self, start: CodeBook, classes: Integers, settings: lvq_kernel.Settings) -> None:
        super().__init__(start, classes, settings)
        features = start.vectors.shape[1]
        self.rate_factor = PROJECTION_RATE / (settings.first_rate or 1)
        self.projection = np.eye(features) / features**0.5 if start.projection is None else start.projection

    def run(self, rows: Floats, classes: Integers, rate: float) -> float:
        batches = max(1, min(PROJECTION_STEPS_AN_EPOCH, len(rows) // PROJECTION_LEAST_BATCH))
        parts = zip(np.array_split(rows, batches), np.array_split(classes, batches), strict=True)
        return sum(self._batch(some_rows, their_classes, rate) for some_rows, their_classes in parts)

    def _batch(self, rows: Floats, classes: Integers, rate: float) -> float:
        assert self.projection is not None
        measured = len(self.projection)
        entries, both = (np.hstack([part @ self.projection.T, part]) for part in (self.entries, rows))
        error, moved, steps = self.trainer.train(entries, both, classes, rate, measured)
        gradient = projection_gradient(self.projection, rows[:, None] - self.entries[moved], steps)
        self.entries = entries[:, measured:].copy()
        # Only the gradient's direction is used, so that one rate suits every table.
        projection = self.projection - self.rate_factor * rate * gradient / (np.linalg.norm(gradient) or 1)
        self.projection = projection / np.linalg.norm(projection)
        return error


def projection_gradient(projection: Floats, gaps: Floats, steps: Floats) -> Floats:
    """A multiple of the loss's gradient, from each row's gaps to its two entries and the steps that they took."""
    projected = gaps @ projection.T
    totals = (projected**2).sum(axis=(1, 2))
    weighted = projected * (steps / np.where(totals > 0, totals, 1)[:, None])[..., None]
    gradient: Floats = weighted.reshape(-1, len(projection)).T @ gaps.reshape(-1, gaps.shape[2])
    return gradient
