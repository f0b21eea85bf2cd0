"""What a model has learned, in its table's own names and units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vqimage.classify.model import Model
from vqimage.classify.tables.features import Columns, likeliest
from vqimage.core.arrays import Floats
from vqimage.core.codebook import CodeBook
from vqimage.learners.metric import principal_axes

SHOWN_DIGITS = 4
MOST_SHOWN_ROWS = 100


class Prototype(NamedTuple):
    label: str
    values: list[float | str]

    def cells(self) -> list[str]:
        return [self.label, *map(_shown, self.values)]


@dataclass(frozen=True)
class Explanation:
    """`names` are the feature columns, in the order of each prototype's values.

    `relevances` has a share for each of them, or is None if the method learns none. Where each class has a metric of
    its own, `class_relevances` has those shares too.
    """

    method: str
    names: list[str]
    prototypes: list[Prototype]
    relevances: list[float] | None
    class_relevances: dict[str, list[float]]

    @classmethod
    def of(cls, model: Model, columns: Columns) -> "Explanation":
        """The rows that k-NN keeps count as prototypes only if they are few."""
        book, classes, spans = model.voters.book, model.voters.classes, list(columns.spans())

        def by_column(part: CodeBook) -> list[float]:
            shares = part.relevances
            return [float(shares[span].sum()) for _, _, span in spans]

        def values(entry: Floats) -> list[float | str]:
            return [
                float(entry[span][0]) if known is None else likeliest(entry[span], known) for _, known, span in spans
            ]

        too_many = model.method == "knn" and len(book) > MOST_SHOWN_ROWS
        shown = np.zeros(0, int) if too_many else np.argsort(classes, kind="stable")
        entries = model.scaling.undo(book.vectors[shown])
        local = np.unique(classes) if book.owners is not None else ()
        return cls(
            model.method,
            [columns.name(column) for column in columns.features],
            [
                Prototype(label, values(entry))
                for label, entry in zip(model.classes[classes[shown]], entries, strict=True)
            ],
            None if book.projection is None else by_column(book),
            {model.classes[number]: by_column(book.part(classes == number)) for number in local},
        )

    def relevance_rows(self) -> list[tuple[str, list[float]]]:
        """Each column's name, with its relevance over all and for each class. The most relevant comes first."""
        shares = zip(self.relevances or (), *self.class_relevances.values(), strict=True)
        return sorted(zip(self.names, map(list, shares), strict=False), key=lambda row: -row[1][0])

    def as_json(self) -> dict[str, object]:
        def named(values: list[float] | list[float | str]) -> dict[str, float | str]:
            return dict(zip(self.names, values, strict=True))

        return {
            "prototypes": [{"label": each.label, "values": named(each.values)} for each in self.prototypes],
            "relevances": self.relevances and named(self.relevances),
            "class_relevances": {label: named(shares) for label, shares in self.class_relevances.items()},
        }


def learned_plane(book: CodeBook, points: Floats) -> Floats:
    """A (2, features) matrix: the two directions in which the points spread most, by the code book's distance."""
    features = points.shape[1]
    if book.projection is None or book.projection.ndim == 1:
        scales = np.sqrt(book.relevances * features)
        plane = _widest_axes(points * scales) * scales
    else:
        matrix = book.projection.reshape(-1, features)
        plane = _widest_axes(points @ matrix.T) @ matrix
    return np.pad(plane, [(0, 2 - len(plane)), (0, 0)])


def _widest_axes(points: Floats) -> Floats:
    return principal_axes(points - points.mean(axis=0))[:2]


def _shown(value: float | str) -> str:
    if isinstance(value, str):
        return value or "(missing)"
    return f"{value:,.0f}" if 10 ** (SHOWN_DIGITS - 1) <= abs(value) < 1e15 else f"{value:.{SHOWN_DIGITS}g}"
