"""Rate-distortion optimisation: indices are chosen for the least error + λ · bits. Each format counts its own bits."""

from typing import NamedTuple

# Points this near to each other, in units of √λ, share one search for their entry.
SEARCH_TOLERANCE = 0.6


class RateDistortion(NamedTuple):
    lambda_: float
    """The squared error that one bit is worth."""
    dither_strength: float = 1

    @property
    def tolerance(self) -> float:
        return float(SEARCH_TOLERANCE * self.lambda_**0.5)
