"""A trained classifier with the scaling of its features: all that labelling new rows takes."""

from dataclasses import dataclass

import numpy as np

from vqimage.classify.voting import Voters
from vqimage.core.arrays import Array, Floats


@dataclass(frozen=True)
class Scaling:
    means: Floats
    spreads: Floats

    def apply(self, rows: Floats) -> Floats:
        """A missing value, NaN, becomes its column's mean."""
        return np.where(np.isnan(rows), 0, (rows - self.means) / self.spreads)


@dataclass(frozen=True)
class Model:
    method: str
    scaling: Scaling
    voters: Voters
    classes: Array

    def predict(self, rows: Floats) -> Array:
        return self.classes[self.voters.winners(self.scaling.apply(rows))]
