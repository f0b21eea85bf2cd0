"""From single runs to the rows of a comparison, and to words."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from vqimage.core.arrays import Bytes
from vqimage.palette.indexed import IndexedImage

Row = dict[str, Any]

# For each figure: its title, its format, and whether more is better.
FIGURES = {
    "mse": ("MSE", "{:.2f}", False),
    "psnr": ("PSNR", "{:.2f}", True),
    "ssimulacra2": ("SSIMULACRA2", "{:.1f}", True),
    "delta_e": ("ΔE", "{:.2f}", False),
    "delta_e_99": ("ΔE 99%", "{:.2f}", False),
    "accuracy": ("accuracy", "{:.1%}", True),
    "bytes": ("bytes", "{:,.0f}", False),
    "seconds": ("seconds", "{:.3f}", False),
}
JUDGED = ("psnr", "ssimulacra2", "accuracy")
EXCERPT_SIDE = 1024


@dataclass(frozen=True)
class Run:
    method: str
    colors: int
    figures: dict[str, float]
    image: IndexedImage | None


@dataclass(frozen=True)
class Study:
    """All runs on one image."""

    name: str
    runs: list[Run]
    pixels: Bytes | None

    def bare(self) -> Study:
        return Study(self.name, [replace(run, image=None) for run in self.runs], None)

    def excerpted(self) -> Study:
        """With the middle of the images, unscaled, and for the first seed only."""

        def middle(array: Bytes) -> Bytes:
            top, left = (max(0, (side - EXCERPT_SIDE) // 2) for side in array.shape[:2])
            return array[top : top + EXCERPT_SIDE, left : left + EXCERPT_SIDE].copy()

        firsts = {(run.method, run.colors): run for run in reversed(self.runs)}
        runs = [
            replace(
                run,
                image=replace(run.image, indices=middle(run.image.indices))
                if run.image and firsts[run.method, run.colors] is run
                else None,
            )
            for run in self.runs
        ]
        return Study(self.name, runs, None if self.pixels is None else middle(self.pixels))


def summarise(studies: list[Study]) -> list[Row]:
    """Figures are averaged over the images for each seed. A row has the mean of those, and their range as `spread`."""
    runs: dict[tuple[int, str], list[dict[str, float]]] = defaultdict(list)
    for study in studies:
        for run in study.runs:
            runs[run.colors, run.method].append(run.figures)
    rows = []
    for (colors, method), figures in runs.items():
        by_seed = {
            name: np.reshape([run[name] for run in figures], (len(studies), -1)).mean(axis=0) for name in figures[0]
        }
        by_seed["psnr"] = np.array([10 * math.log10(255**2 / mse) if mse else math.inf for mse in by_seed["mse"]])
        names = [name for name in FIGURES if name in by_seed]
        spread = {name: float(np.ptp(by_seed[name].clip(max=1e12))) for name in names}
        row: Row = {"method": method, "colors": colors, **{name: float(by_seed[name].mean()) for name in names}}
        rows.append(row | {"bytes": round(row["bytes"]), "spread": spread, "standing": {}})
    for _, rivals in groupby(rows, key=lambda row: row["colors"]):
        _judge(list(rivals))
    return rows


def _judge(rivals: list[Row]) -> None:
    """A difference within either side's spread is a tie."""
    for name in rivals[0]["spread"]:
        best = (max if FIGURES[name][2] else min)(rivals, key=lambda row: row[name])
        level = [
            row[name] == best[name] or abs(row[name] - best[name]) <= max(row["spread"][name], best["spread"][name])
            for row in rivals
        ]
        for row, is_level in zip(rivals, level, strict=True):
            row["standing"][name] = "behind" if not is_level else "tie" if sum(level) > 1 else "best"


def cells(rows: list[Row]) -> list[list[str]]:
    """The table as text, titles first. Half the spread follows the figures that are judged."""
    names = list(rows[0]["spread"])

    def cell(row: Row, name: str) -> str:
        form, spread = FIGURES[name][1], row["spread"][name]
        return form.format(row[name]) + (f" ±{form.format(spread / 2)}" if spread and name in JUDGED else "")

    body = [[row["method"], str(row["colors"]), *(cell(row, name) for name in names)] for row in rows]
    return [["method", "colours", *(FIGURES[name][0] for name in names)], *body]


def verdict(rows: list[Row]) -> list[str]:
    """One sentence for each palette size."""
    sentences = []
    for colors, group in groupby(rows, key=lambda row: row["colors"]):
        rivals, parts = list(group), []
        for name in (name for name in JUDGED if name in rivals[0]):
            *others, last = (row["method"] for row in rivals if row["standing"][name] != "behind")
            parts.append(f"{', '.join(others)} and {last} tie" if others else f"{last} is best")
            parts[-1] += f" by {FIGURES[name][0]}"
        sentences.append(f"At {colors} colours, {'; '.join(parts)}.")
    return sentences
