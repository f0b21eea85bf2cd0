"""The code book: a small set of vectors that stands for many points."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Array, Floats, Integers, as_points, as_rows, require_whole
from vqimage.core.search import nearest


class Epoch(NamedTuple):
    """One pass of training. `error` is the share of rows misclassified, or without labels the mean squared distance."""

    number: int
    rate: float
    error: float


@dataclass(frozen=True, eq=False)
class CodeBook:
    """What every learner returns.

    `vectors` is (entries, features). `labels` gives each entry's class, if it was learned from labelled points.
    With a `projection`, distances are measured after multiplying by that matrix.
    """

    vectors: Floats
    labels: Array | None = None
    projection: Floats | None = None
    history: tuple[Epoch, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", as_points(self.vectors, "vectors"))
        if self.labels is not None:
            object.__setattr__(self, "labels", np.asarray(self.labels))
            if np.shape(self.labels) != (len(self),):
                raise ValueError(f"labels must have one item for each of the {len(self)} vectors")
        if self.projection is not None:
            object.__setattr__(self, "projection", as_points(self.projection, "projection"))
            self.check_features(self.projection, "projection")

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def relevances(self) -> Floats:
        """How much each feature counts in the distance. They sum to 1."""
        weights = np.ones(self.vectors.shape[1]) if self.projection is None else (self.projection**2).sum(axis=0)
        shares: Floats = weights / weights.sum()
        return shares

    def nearest(self, points: object) -> tuple[Integers, Floats]:
        """Each point's nearest entry, and the distance to it."""
        return nearest(self.projected(as_rows(points, "points")), self.projected(self.vectors))

    def neighbors(self, points: object, k: int) -> tuple[Integers, Floats]:
        """Two (points, k) arrays: the nearest entries in order, ties by index, and the distances to them."""
        from vqimage.core.neighbors import k_nearest

        require_whole(k, "k", 1, len(self))
        return k_nearest(self.projected(as_points(points, "points")), self.projected(self.vectors), k)

    def projected(self, points: Array) -> Array:
        self.check_features(points, "points")
        # Not `@`: how BLAS rounds a row depends on the rows around it.
        return points if self.projection is None else np.einsum("nf,pf->np", points, self.projection, order="C")

    def check_features(self, rows: Array, name: str) -> None:
        if rows.shape[1] != self.vectors.shape[1]:
            raise ValueError(f"{name} has {rows.shape[1]} features, but the code book has {self.vectors.shape[1]}")
