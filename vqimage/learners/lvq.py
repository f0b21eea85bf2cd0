"""Learning vector quantization: entries move, one row at a time, toward their own class and away from others.

The rules are Kohonen's ("Self-Organizing Maps", chapter 6), Sato and Yamada's (GLVQ, 1995), Hammer and Villmann's
(GRLVQ, 2002), and Schneider, Biehl and Hammer's (GMLVQ and LGMLVQ, 2009). docs/methods.md gives their formulas.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Array, Floats, Integers, require_whole
from vqimage.core.codebook import CodeBook, Epoch
from vqimage.learners.base import checked, draw, reseed_empty
from vqimage.learners.kmeans import KMeans
from vqimage.learners.knn import CentralRows
from vqimage.learners.lvq_kernel import Settings, Trainer
from vqimage.learners.metric import METRIC_RULES, MetricTraining, with_projection


class _Rule(NamedTuple):
    step: str
    rate: float
    epochs: int


class _Schedule(NamedTuple):
    step: str
    first_rate: float
    epochs: int
    draws: int
    """The rows that each epoch shows."""


RULES = {
    "lvq1": _Rule("lvq1", 0.3, 20),
    "olvq1": _Rule("olvq1", 0.3, 10),
    "lvq2.1": _Rule("lvq2.1", 0.02, 10),
    "lvq3": _Rule("lvq3", 0.05, 30),
    "glvq": _Rule("glvq", 0.5, 20),
    "grlvq": _Rule("glvq", 0.5, 20),
    "gmlvq": _Rule("glvq", 0.5, 20),
    "lgmlvq": _Rule("glvq", 0.5, 20),
}
BEST_GENERAL_RULE = "glvq"
COMPETITIVE_LEARNING = _Rule("competitive", 0.08, 10)
# Weighted points stand for many more, so an epoch draws at least this many rows for each entry.
DRAWS_AN_ENTRY = 60
# Unless the epochs are given, each shows only a sample of a huge table: more rows cost time and teach little.
ENOUGH_DRAWS, ENOUGH_DRAWS_AN_ENTRY = 50_000, 500
FULL_RATE_ROWS_AN_ENTRY = 20
# Training stops once an entry lies this far out, since its squared distances would overflow.
RAN_AWAY = 1e150
START_ROUNDS = 4
# A metric that drops needless features may cost this share of the training rows, and still be the better one.
METRIC_SLACK = 0.05


@dataclass(frozen=True)
class LVQ:
    """`rule` is "lvq1", "olvq1", "lvq2.1", "lvq3", "glvq", "grlvq", "gmlvq", "lgmlvq", or "lvq" for GLVQ.

    Without labels only "lvq" works: nothing repels, which is competitive learning. The `rate` falls linearly over
    the `epochs`. Each rule has its own defaults for both, with a lower rate where an entry has many rows.
    `callback` gets each `Epoch` as it ends. `window` and `epsilon` belong to LVQ2.1 and LVQ3, and `steepness` to GLVQ
    and the three rules that learn a metric. Of those, `rank` limits the matrices' rows, `sparsity` is the penalty on
    using many features, and `matrix_for` says whether LGMLVQ has a matrix for each "class" or each "entry".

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
    _: KW_ONLY
    rank: int | None = None
    sparsity: float | None = None
    matrix_for: str = "class"

    def __post_init__(self) -> None:
        if self.rule not in ("lvq", *RULES):
            raise ValueError(f"rule must be one of lvq, {', '.join(RULES)}, not {self.rule!r}")
        if self.epochs is not None:
            require_whole(self.epochs, "epochs", 0)
        if self.rank is not None:
            require_whole(self.rank, "rank", 1)
        if self.matrix_for not in ("class", "entry"):
            raise ValueError(f"matrix_for must be class or entry, not {self.matrix_for!r}")
        for name, limit in (("rate", 1), ("window", 1), ("epsilon", 1), ("steepness", np.inf), ("sparsity", np.inf)):
            value = (getattr(self, name) or 0) if name in ("rate", "sparsity") else getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < limit):
                raise ValueError(f"{name} must be a number of at least 0 and less than {limit}, not {value!r}")

    def learn(
        self, points: Floats, size: int, *, weights: Floats | None = None, labels: Array | None = None
    ) -> CodeBook:
        """Train entries that start as well-spread rows of their own class, or as means where a metric is learned."""
        require_whole(size, "size", 1)
        points, weights, labels = checked(points, weights, labels)
        # An entry hardly moves along features of no relevance, and a mean is typical there where a row is not.
        starter = KMeans if self.rule in METRIC_RULES else CentralRows
        start = starter(rounds=0 if labels is None else START_ROUNDS).learn(
            points, size, weights=weights, labels=labels
        )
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
        if start.projection is not None and start.projection.ndim != METRIC_RULES.get(self.rule):
            raise ValueError(f"start has a projection of a kind that {self.rule} cannot train")
        step, first_rate, epochs, draws = self._schedule(weights, len(start), labelled=labels is not None)

        entry_classes, classes = _numbered(start, labels, len(points))
        settings = Settings(step, first_rate, self.window, self.epsilon, self.steepness)
        trainer, metric = Trainer(start.vectors, entry_classes, settings), None
        if self.rule in METRIC_RULES:
            if start.projection is None:
                owners = entry_classes if self.matrix_for == "class" else np.arange(len(start))
                start = with_projection(start, self.rule, self.rank, owners, points)
            metric = MetricTraining(trainer, start, len(points), draws, self.sparsity)

        generator = np.random.default_rng(self.random_state)
        states, history = [(start.vectors, start.projection)], []
        for number in range(epochs):
            left = 1 - number / epochs
            order = generator.permutation(draw(weights, draws, generator))
            errors = trainer.train(
                points[order], classes[order], first_rate * left, left * metric.rate if metric else 0
            )
            history.append(Epoch(number, first_rate * left, errors / draws))
            if self.callback:
                self.callback(history[-1])
            if not np.abs(vectors := trainer.vectors()).max() < RAN_AWAY:
                break
            if metric:  # A stack of matrices is too large to keep for every epoch.
                del states[1:]
            states.append((vectors, metric.projection() if metric else None))
        if labels is None:
            return CodeBook(states[-1][0], history=tuple(history))
        return _last_unless_worse(replace(start, history=tuple(history)), states, points, weights, labels)

    def _schedule(self, weights: Floats, entries: int, *, labelled: bool) -> _Schedule:
        """The rule's defaults, fitted to the number of rows, wherever no setting is given."""
        rule = RULES[BEST_GENERAL_RULE if self.rule == "lvq" else self.rule] if labelled else COMPETITIVE_LEARNING
        draws = _draws_an_epoch(weights, entries, labelled=labelled)
        if labelled and self.epochs is None:
            draws = min(draws, max(ENOUGH_DRAWS, ENOUGH_DRAWS_AN_ENTRY * entries))
        # The more rows pull at an entry, the smaller must each step be, or the noise throws it out of its class.
        damping = min(1, FULL_RATE_ROWS_AN_ENTRY * entries / draws) if labelled else 1
        first_rate = rule.rate * damping if self.rate is None else self.rate
        return _Schedule(rule.step, first_rate, rule.epochs if self.epochs is None else self.epochs, draws)


def _draws_an_epoch(weights: Floats, entries: int, *, labelled: bool) -> int:
    if np.ptp(weights) == 0:
        return len(weights)
    stood_for = weights.sum() / weights.min() if labelled else np.inf
    return max(len(weights), round(min(DRAWS_AN_ENTRY * entries, stood_for)))


def _last_unless_worse(
    start: CodeBook, states: list[tuple[Floats, Floats | None]], points: Floats, weights: Floats, labels: Array
) -> CodeBook:
    """Where classes overlap so that most rows repel, entries run away. The best epoch's are then kept."""

    def after(epochs: int) -> CodeBook:
        return replace(start, vectors=states[epochs][0], projection=states[epochs][1])

    def error(book: CodeBook) -> float:
        return float(weights[np.asarray(book.labels)[book.nearest(points)[0]] != labels].sum())

    last = after(-1)
    slack = 0 if start.projection is None else METRIC_SLACK * weights.sum()
    return last if error(last) <= error(start) + slack else min(map(after, reversed(range(len(states)))), key=error)


def _numbered(start: CodeBook, labels: Array | None, rows: int) -> tuple[Integers, Integers]:
    """The classes of the entries and of the rows, as numbers."""
    if labels is None:
        return np.zeros(len(start), np.intp), np.zeros(rows, np.intp)
    if start.labels is None:
        raise ValueError("start has no labels, so it cannot be trained on labelled points")
    numbers = np.unique(np.concatenate([start.labels, labels]), return_inverse=True)[1]
    return numbers[: len(start)], numbers[len(start) :]
