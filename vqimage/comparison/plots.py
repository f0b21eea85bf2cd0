"""Lays out plots of how far each learner lies from the default one, since their figures are too close to plot whole."""

import math
from typing import NamedTuple

from vqimage.comparison.measures import MEASURES
from vqimage.comparison.summary import Row, by_size, default_among

UNITS = {"balanced_accuracy": "points", "ssimulacra2": "points", "bytes": "%", "psnr": "dB"}
# The axis reaches this far past the widest mark.
AXIS_ROOM = 1.15


class Line(NamedTuple):
    """One learner at one size. Differences are in the plot's unit."""

    method: str
    colors: int
    mean: float
    half_spread: float
    images: list[float]


class Plot(NamedTuple):
    title: str
    unit: str
    more_is_better: bool
    margin: float
    lines: list[Line]

    @property
    def reach(self) -> float:
        marks = [abs(mark) for line in self.lines for mark in (abs(line.mean) + line.half_spread, *line.images)]
        return AXIS_ROOM * max(2 * self.margin, *marks)

    def place(self, difference: float) -> str:
        """Along the axis, on which better is always to the right."""
        return f"{50 + 50 * (difference if self.more_is_better else -difference) / self.reach:.2f}%"


def difference_plots(rows: list[Row]) -> list[Plot]:
    """A plot for each of the main measures, or no plots if only one learner was run."""
    pairs = [(row, default_among(rivals)) for rivals in by_size(rows).values() for row in rivals]
    pairs = [(row, default) for row, default in pairs if row is not default]
    return [
        Plot(
            MEASURES[name].title,
            unit,
            MEASURES[name].more_is_better,
            _in_units(name, MEASURES[name].margin_at(1), 1),
            [_line(name, row, default) for row, default in pairs],
        )
        for name, unit in UNITS.items()
        if name in rows[0] and pairs
    ]


def _line(name: str, row: Row, default: Row) -> Line:
    def difference(own: Row, other: Row) -> float:
        return _in_units(name, own[name] - other[name], other[name])

    images = list(map(difference, row["images"], default["images"])) if len(row["images"]) > 1 else []
    half_spread = _in_units(name, row["spread"][name] / 2, default[name]) if math.isfinite(row[name]) else 0
    return Line(row["method"], row["colors"], difference(row, default), half_spread, images)


def _in_units(name: str, difference: float, base: float) -> float:
    """Between perfect pictures, whose PSNR is infinite, there is no difference to plot."""
    scale = 100 / base if name == "bytes" else 100 if name == "balanced_accuracy" else 1
    return difference * scale if math.isfinite(difference) else 0
