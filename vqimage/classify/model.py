"""A trained classifier with the scaling of its features: all that labelling new rows takes."""

from dataclasses import dataclass

import numpy as np

from vqimage.classify.voting import Voters
from vqimage.core.arrays import Array, Floats

ROUNDING = 1e-12


@dataclass(frozen=True)
class Scaling:
    means: Floats
    spreads: Floats

    def apply(self, rows: Floats) -> Floats:
        """A missing value, NaN, becomes its column's mean."""
        return np.where(np.isnan(rows), 0, (rows - self.means) / self.spreads)

    def undo(self, points: Floats) -> Floats:
        """A 0 comes back as 0, and not as the rounding error of its column's mean."""
        rows = points * self.spreads + self.means
        return np.where(np.abs(rows) <= ROUNDING * np.abs(self.means), 0, rows)


@dataclass(frozen=True)
class Model:
    method: str
    scaling: Scaling
    voters: Voters
    classes: Array

    def predict(self, rows: Floats) -> tuple[Array, Floats]:
        """Each row's label, and that label's share of the vote."""
        shares = self.voters.shares(self.scaling.apply(rows))
        return self.classes[shares.argmax(axis=1)], shares.max(axis=1)
