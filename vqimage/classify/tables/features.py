"""Which columns a model reads, and how their cells become numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vqimage.core.arrays import Floats


@dataclass(frozen=True)
class Columns:
    """The places of a training table's columns, from 0, so that later tables can be read alike.

    `categories` has an item for each of `features`: None for numbers, and for text the values that were seen.
    `row_id` is the column that named the rows.
    """

    width: int
    features: list[int]
    label: int
    names: list[str] | None
    categories: list[list[str] | None]
    row_id: int | None = None

    def name(self, column: int) -> str:
        """Different for each column, even where the header repeats itself."""
        name, place = self.names[column] if self.names else "", f"column {column + 1}"
        return f"{name} ({place})" if name and self.names and self.names.count(name) > 1 else name or place

    def spans(self) -> Iterator[tuple[int, list[str] | None, slice]]:
        """Each feature column's place and categories, and the slice of a row of numbers that stands for it."""
        start = 0
        for column, categories in zip(self.features, self.categories, strict=True):
            end = start + (1 if categories is None else len(indicated(categories)))
            yield column, categories, slice(start, end)
            start = end

    @property
    def one_hot(self) -> list[bool]:
        """For each number in a row, whether it is one of several indicators that stand for one column."""
        return [span.stop - span.start > 1 for _, _, span in self.spans() for _ in range(span.start, span.stop)]


def indicated(categories: list[str]) -> list[str]:
    """The categories that get an indicator. One is enough to tell two apart."""
    return categories[1:] if len(categories) == 2 else categories


def indicators(values: Sequence[str], categories: list[str]) -> Floats:
    """A row of 0s and at most one 1 for each value. A value that is no category gives NaNs, as if it were missing."""
    places = {category: place for place, category in enumerate(categories)}
    patterns = np.eye(len(categories))[:, -len(indicated(categories)) :]
    patterns = np.vstack([patterns, np.full(patterns.shape[1], np.nan)])
    return patterns[[places.get(value, -1) for value in values]]


def likeliest(numbers: Floats, categories: list[str]) -> str:
    """The category that these indicators, such as a prototype's, come nearest to."""
    return categories[int(numbers[0] > 0.5) if len(categories) == 2 else int(numbers.argmax())]
