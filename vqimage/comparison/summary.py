"""From single runs to the rows of a comparison: means, spreads, and which learner to use."""

from __future__ import annotations

import math
from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np

from vqimage.comparison.measures import MEASURES
from vqimage.comparison.study import Run, Study

Row = dict[str, Any]

DEFAULT_METHOD = "kmeans"


def summarise(studies: list[Study]) -> list[Row]:
    """Figures are averaged over the images for each seed. A row has the mean of those, and their range as `spread`."""
    rows, images = [], [study.by_entrant() for study in studies]
    for (colors, method), runs in images[0].items():
        runs_by_image = [image[colors, method] for image in images]
        row: Row = {"method": method, "colors": colors, **_means(runs_by_image), "standing": {}, "recommended": False}
        if split := studies[0].split:
            row["recall"] = {name: fmean(run.recall[name] for run in runs) for name in runs[0].recall}
            row["baseline"] = split.baseline()
        row["images"] = [
            {"image": study.name, **_means([seeds]), "standing": {}}
            for study, seeds in zip(studies, runs_by_image, strict=True)
        ]
        rows.append(row)
    for rivals in by_size(rows).values():
        _judge(rivals)
        for on_one_image in by_image(rivals):
            _judge(on_one_image)
        _recommended(rivals)["recommended"] = True
    return rows


def by_size(rows: list[Row]) -> dict[int, list[Row]]:
    return {colors: list(rivals) for colors, rivals in groupby(rows, key=lambda row: row["colors"])}


def by_image(rivals: list[Row]) -> list[list[Row]]:
    """For each image, the rivals' figures on it."""
    return [list(figures) for figures in zip(*(row["images"] for row in rivals), strict=True)]


def deciding_measure(row: Row) -> str:
    return "balanced_accuracy" if "recall" in row else "ssimulacra2"


def default_among(rivals: list[Row]) -> Row:
    """The learner that the others are held against."""
    return next((row for row in rivals if row["method"] == DEFAULT_METHOD), rivals[0])


def _means(runs_by_image: list[list[Run]]) -> Row:
    by_seed = {
        name: np.mean([[run.figures[name] for run in seeds] for seeds in runs_by_image], axis=0)
        for name in runs_by_image[0][0].figures
    }
    by_seed["psnr"] = np.array([psnr(mse) for mse in by_seed["mse"]])
    names = [name for name in MEASURES if name in by_seed]
    # A perfect picture's PSNR is infinite, and the range of two infinities would be NaN.
    spread = {name: float(np.ptp(by_seed[name].clip(max=1e12))) for name in names}
    # The mean of equal figures can differ from them in its last digit.
    means = {name: float(by_seed[name].mean() if spread[name] else by_seed[name][0]) for name in names}
    return {**means, "bytes": round(means["bytes"]), "spread": spread}


def psnr(mse: float) -> float:
    return 10 * math.log10(255**2 / mse) if mse else math.inf


def _judge(rivals: list[Row]) -> None:
    """A difference within the measure's margin, or within either side's spread, is a tie."""
    for name in rivals[0]["spread"]:
        best = (max if MEASURES[name].more_is_better else min)(rivals, key=lambda row: row[name])
        margin = max(MEASURES[name].margin_at(best[name]), best["spread"][name])
        level = [
            row[name] == best[name] or abs(row[name] - best[name]) <= max(margin, row["spread"][name]) for row in rivals
        ]
        for row, is_level in zip(rivals, level, strict=True):
            row["standing"][name] = "behind" if not is_level else "tie" if sum(level) > 1 else "best"


def _recommended(rivals: list[Row]) -> Row:
    """Among those that tie for the lead, the default, unless another's file is clearly smaller."""
    measure = deciding_measure(rivals[0])
    level = sorted((row for row in rivals if row["standing"][measure] != "behind"), key=lambda row: -row[measure])
    usual = default_among(rivals) if default_among(rivals) in level else level[0]
    smallest = min(level, key=lambda row: row["bytes"])
    margin = max(MEASURES["bytes"].margin_at(smallest["bytes"]), smallest["spread"]["bytes"], usual["spread"]["bytes"])
    return smallest if usual["bytes"] - smallest["bytes"] > margin else usual
