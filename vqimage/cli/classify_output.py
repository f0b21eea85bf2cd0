"""What `vqimage classify` prints: results, explanations and predictions."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import common

if TYPE_CHECKING:
    from vqimage.classify.explanation import Explanation
    from vqimage.classify.validation import Validation

LINE_WIDTH = 80
LONGEST_CELL = 36
# Where accuracy is this far above balanced accuracy, it hides a class that is mostly missed.
MISLEADING_GAP = 0.1


def print_results(results: list[Validation], *, balanced: bool, err: bool) -> None:
    folds = [f"fold {number}" for number in range(1, len(results[0].folds) + 1)]
    rows = [
        [
            result.method,
            *_percents([*result.folds, result.accuracy, result.balanced_accuracy]),
            f"{result.size:,}",
            f"{result.seconds:.2f}",
        ]
        for result in results
    ]
    common.print_table(["method", *folds, "mean", "balanced", "entries", "seconds"], rows, err=err)
    click.echo(f"\nAlways naming the largest class: {results[0].baseline:.1%}", err=err)
    recalls = [[label, *_percents(result.recall[label] for result in results)] for label in results[0].recall]
    _print_in_blocks(["recall", *(result.method for result in results)], recalls, err)
    if not balanced and all(result.accuracy - result.balanced_accuracy > MISLEADING_GAP for result in results):
        click.echo("\nRare classes are often missed. --balanced counts every class alike.", err=err)


def print_results_as_json(results: list[Validation], explanation: Explanation | None) -> None:
    explained = {explanation.method: explanation.as_json()} if explanation else {}
    scores = [{name: value for name, value in vars(result).items() if name != "found"} for result in results]
    common.print_json([score | explained.get(score["method"], {}) for score in scores])


def print_explanation(explanation: Explanation, *, err: bool) -> None:
    if explanation.prototypes:
        click.echo(f"\nThe prototypes of {common.printable(explanation.method)}, in the table's units:", err=err)
        _print_in_blocks(["class", *explanation.names], [each.cells() for each in explanation.prototypes], err)
    else:
        click.echo("\nknn keeps rows, and has no prototypes to show.", err=err)
    if explanation.relevances:
        rows = [[name, *_percents(shares)] for name, shares in explanation.relevance_rows()]
        _print_in_blocks(["column", "relevance", *explanation.class_relevances], rows, err)
    else:
        click.echo("\nEvery column counts alike here. grlvq, gmlvq and lgmlvq learn relevances.", err=err)


def print_predictions(columns: Mapping[str, Iterable[Any]], *, as_json: bool) -> None:
    import csv

    rows = zip(*columns.values(), strict=True)
    if as_json:
        common.print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _percents(shares: Iterable[float]) -> list[str]:
    return [f"{share:.1%}" for share in shares]


def _print_in_blocks(titles: Sequence[str], rows: list[list[str]], err: bool) -> None:
    """A table that is too wide goes on below, with its first column once more."""
    heads, *columns = ([_short(cell) for cell in column] for column in zip(titles, *rows, strict=True))
    while columns:
        block = [heads, columns.pop(0)]
        while columns and sum(max(map(len, column)) + 2 for column in [*block, columns[0]]) <= LINE_WIDTH:
            block.append(columns.pop(0))
        first, *rest = zip(*block, strict=True)
        click.echo(err=err)
        common.print_table(first, rest, err=err)


def _short(cell: str) -> str:
    text = common.printable(cell)
    return text if len(text) <= LONGEST_CELL else f"{text[: LONGEST_CELL - 3]}..."


def _as_text(cell: str) -> str:
    """To a spreadsheet, these signs begin a formula, also where it splits cells at a semicolon."""
    cell = common.printable(cell)
    return cell if re.fullmatch(r"[-+]?[0-9.]+", cell) else re.sub(r"(^|;)(?=[ \"]*[-=+@])", r"\1'", cell)
