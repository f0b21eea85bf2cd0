"""The code book: a small set of vectors that stands for many points."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Array, Floats, Integers, as_points, as_rows, require_finite, require_whole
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
    With a `projection`, distances are measured after multiplying by it. It is a scale for each feature, or a
    (rank, features) matrix, or a stack of such matrices, and then `owners` gives each entry's place in the stack.
    """

    vectors: Floats
    labels: Array | None = None
    projection: Floats | None = None
    history: tuple[Epoch, ...] = field(default=(), repr=False)
    owners: Integers | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", as_points(self.vectors, "vectors"))
        for name in ("labels", "owners"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, np.asarray(values))
                if np.shape(values) != (len(self),):
                    raise ValueError(f"{name} must have one item for each of the {len(self)} vectors")
        if self.projection is not None:
            object.__setattr__(self, "projection", np.ascontiguousarray(self.projection, np.float64))
            require_finite(self.projection, "projection")
            self.check_features(self.projection, "projection")
            if self.projection.ndim > 3 or not self.projection.any():
                raise ValueError("projection must be a vector, a matrix or a stack of matrices, and not all zero")
        stacked = len(self.projection) if self.projection is not None and self.projection.ndim == 3 else 0
        if (stacked or self.owners is not None) and not _are_places(self.owners, stacked):
            raise ValueError("owners must give each entry's place in a projection that is a stack of matrices")

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def relevances(self) -> Floats:
        """How much each feature counts in the distance, over all matrices. They sum to 1."""
        features = self.vectors.shape[1]
        weights = np.ones(features) if self.projection is None else (self.projection**2).reshape(-1, features).sum(0)
        shares: Floats = weights / weights.sum()
        return shares

    def nearest(self, points: object) -> tuple[Integers, Floats]:
        """Each point's nearest entry, and the distance to it."""
        if self.owners is not None:
            codes, distances = self.neighbors(points, 1)
            return codes[:, 0], distances[:, 0]
        return nearest(self.projected(as_rows(points, "points")), self.projected(self.vectors))

    def neighbors(self, points: object, k: int) -> tuple[Integers, Floats]:
        """Two (points, k) arrays: the nearest entries in order, ties by index, and the distances to them."""
        from vqimage.core.neighbors import k_nearest

        require_whole(k, "k", 1, len(self))
        rows = as_points(points, "points")
        if self.owners is None:
            return k_nearest(self.projected(rows), self.projected(self.vectors), k)
        codes, distances = np.empty((len(rows), 0), np.intc), np.empty((len(rows), 0))
        for owner in np.unique(self.owners):
            members = np.flatnonzero(self.owners == owner).astype(np.intc)
            part = self.part(members)
            found, gaps = part.nearest(rows) if k == 1 else part.neighbors(rows, min(k, len(part)))
            codes, distances = np.column_stack([codes, members[found]]), np.column_stack([distances, gaps])
            best = np.lexsort((codes, distances))[:, :k]
            codes, distances = np.take_along_axis(codes, best, 1), np.take_along_axis(distances, best, 1)
        return codes, distances

    def part(self, members: Array) -> "CodeBook":
        """The entries that an index or a mask picks, measured as they are here."""
        projection, owners = self.projection, None if self.owners is None else self.owners[members]
        if projection is not None and owners is not None and np.ptp(owners) == 0:
            projection, owners = projection[owners[0]], None
        labels = None if self.labels is None else self.labels[members]
        return CodeBook(self.vectors[members], labels, projection, owners=owners)

    def projected(self, points: Array) -> Array:
        """The points where plain distance is this code book's distance."""
        self.check_features(points, "points")
        if self.owners is not None:
            raise ValueError("the entries have matrices of their own, so there is no one projection")
        if self.projection is None:
            return points
        if self.projection.ndim == 1:
            return points * self.projection
        # Not `@`: how BLAS rounds a row depends on the rows around it.
        projected: Floats = np.einsum("nf,pf->np", points, self.projection, order="C")
        return projected

    def check_features(self, rows: Array, name: str) -> None:
        if rows.shape[-1] != self.vectors.shape[1]:
            raise ValueError(f"{name} has {rows.shape[-1]} features, but the code book has {self.vectors.shape[1]}")


def _are_places(values: Array | None, count: int) -> bool:
    return values is not None and values.dtype.kind == "i" and bool(0 <= values.min() <= values.max() < count)
