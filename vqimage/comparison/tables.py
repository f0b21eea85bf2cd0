"""The rows of a comparison as tables of text, for the terminal and for the report."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from vqimage.comparison.measures import MEASURES
from vqimage.comparison.summary import Row, by_image, by_size

WITH_SPREAD = ("balanced_accuracy", "ssimulacra2")


class Cell(NamedTuple):
    text: str
    leads: bool = False
    """Whether it is clearly ahead of every rival."""


class Table(NamedTuple):
    titles: list[str]
    rows: list[list[Cell]]

    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]


def means_table(rows: list[Row]) -> Table:
    """Half the spread over the seeds follows the figures that decide."""
    names = list(rows[0]["spread"])
    body = [
        [Cell(row["method"]), Cell(str(colors)), *(_cell(row, name, rivals) for name in names)]
        for colors, rivals in by_size(rows).items()
        for row in rivals
    ]
    return Table(["method", "colours", *(MEASURES[name].title for name in names)], body)


def images_table(rows: list[Row]) -> Table:
    """Each learner's score and size on each image. The image on which the scores differ most comes first."""
    lines = [(colors, figures) for colors, rivals in by_size(rows).items() for figures in by_image(rivals)]
    folder = shared_folder([image["image"] for image in rows[0]["images"]])
    lines.sort(key=lambda line: (line[0], -_gap(line[1])))
    body = [
        [
            Cell(rivals[0]["image"].removeprefix(folder)),
            Cell(str(colors)),
            Cell(f"{_gap(rivals):.1f}"),
            *(_cell(row, name, rivals) for name in ("ssimulacra2", "bytes") for row in rivals),
        ]
        for colors, rivals in lines
    ]
    methods = list(dict.fromkeys(row["method"] for row in rows))
    titles = [f"{method} {unit}" for unit in ("score", "bytes") for method in methods]
    return Table(["image", "colours", "score gap", *titles], body)


def recall_table(rows: list[Row]) -> Table:
    """The share of each class's held-out pixels that each learner finds, and last the baseline."""
    baseline, names = rows[0]["baseline"], ("balanced_accuracy", "accuracy")

    def line(title: str, colors: object, scores: Row) -> list[Cell]:
        shares = [*scores["recall"].values(), *(scores[name] for name in names)]
        return [Cell(title), Cell(str(colors)), *(Cell(f"{share:.1%}") for share in shares)]

    body = [line(row["method"], row["colors"], row) for row in rows]
    titles = [*(f"recall of {name}" for name in baseline["recall"]), *(MEASURES[name].title for name in names)]
    return Table(["method", "colours", *titles], [*body, line(f"baseline: always {baseline['class']}", "", baseline)])


def shared_folder(names: list[str]) -> str:
    """The start that all the names have in common, up to its last separator."""
    start = os.path.commonprefix(names)  # noqa: RUF071
    return start[: start.rfind(os.sep) + 1]


def _gap(rivals: Sequence[Row]) -> float:
    scores: list[float] = [row["ssimulacra2"] for row in rivals]
    return max(scores) - min(scores)


def _cell(row: Row, name: str, rivals: Sequence[Row]) -> Cell:
    measure = MEASURES[name]
    half = measure.text(row["spread"][name] / 2)
    spread = f" ±{half}" if name in WITH_SPREAD and half != measure.text(0) else ""
    return Cell(measure.text(row[name]) + spread, leads=row["standing"][name] == "best" and len(rivals) > 1)
