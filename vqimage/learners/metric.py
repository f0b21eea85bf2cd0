"""How a learned metric starts, and how fast it is trained."""

from dataclasses import replace

import numpy as np

from vqimage.core.arrays import Floats, Integers
from vqimage.core.codebook import CodeBook
from vqimage.learners.lvq_kernel import Trainer
from vqimage.learners.metric_kernel import Metric

# The dimensions of each rule's projection: scales, a matrix, or a stack of matrices.
METRIC_RULES = {"grlvq": 1, "gmlvq": 2, "lgmlvq": 3}
# A step costs rank × features, so on wide tables the rank stops here unless it is given.
USUAL_MOST_RANK = 64
AXES_SAMPLE = 1000
ENTRY_EMPHASIS = 3
STEPS_AN_EPOCH, LEAST_BATCH = 50, 8
# How far a matrix of length 1 moves in the first epoch, if its steps are mostly noise.
RATE = 0.2
# The usual penalty is this times √features / rows: with many features and few rows, some fit by chance.
SPARSITY = 0.4


def with_projection(book: CodeBook, rule: str, rank: int | None, owners: Integers, points: Floats) -> CodeBook:
    """The code book with the projection that a rule starts from: plain distance, as far as the rank allows."""
    features = points.shape[1]
    rank = min(rank or USUAL_MOST_RANK, features)
    if rule == "grlvq":
        axes = np.ones(features)
    else:
        axes = np.eye(features) if rank == features else _leading_axes(book.vectors, points)[:rank]
    # A constant feature has no gradient, so it would keep a relevance that it has not earned.
    varying = axes * (np.ptp(points, axis=0) > 0)
    axes = varying if varying.any() else axes
    matrix = axes / np.sqrt(np.sum(axes**2))
    if rule != "lgmlvq":
        return replace(book, projection=matrix)
    return replace(book, projection=np.tile(matrix, (owners.max() + 1, 1, 1)), owners=owners)


def _leading_axes(entries: Floats, points: Floats) -> Floats:
    """Principal axes, of the entries above all, since they show where the classes differ."""
    sample = points[:: len(points) // AXES_SAMPLE + 1]
    parts = [(rows - rows.mean(axis=0)) / len(rows) ** 0.5 for rows in (ENTRY_EMPHASIS * entries, sample)]
    # Rounding hides the last digits, in which LAPACK differs from one CPU to another.
    return principal_axes(np.concatenate(parts)).round(5)


def principal_axes(rows: Floats) -> Floats:
    """Unit vectors, first the one along which the rows reach furthest. The largest part of each is positive."""
    axes: Floats = np.linalg.svd(rows, full_matrices=False)[2]
    axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], 1))
    return axes


class MetricTraining:
    """Gives a trainer the metric of `start`, for a table of `rows` rows and epochs of `draws` draws."""

    def __init__(self, trainer: Trainer, start: CodeBook, rows: int, draws: int, sparsity: float | None) -> None:
        assert start.projection is not None
        self._shape = start.projection.shape
        self._metric = Metric(
            start.projection, SPARSITY * self._shape[-1] ** 0.5 / rows if sparsity is None else sparsity
        )
        steps = min(STEPS_AN_EPOCH, max(1, draws // LEAST_BATCH))
        self.rate = RATE / steps**0.5
        owners = np.zeros(len(start)) if start.owners is None else start.owners
        trainer.use_metric(self._metric, owners.astype(np.intp), draws // steps)

    def projection(self) -> Floats:
        return self._metric.state()[0].reshape(self._shape)
