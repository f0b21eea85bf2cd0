"""`vqimage classify`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import common

if TYPE_CHECKING:
    from vqimage.classify.model import Model
    from vqimage.classify.tables.table import Columns, Table
    from vqimage.classify.validation import Validation

TRAINING_OPTIONS = ("methods", "size", "neighbors", "weights", "folds", "seed", "save")
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command(short_help="Cross-validate classifiers on a table, and label new rows.")
@click.argument("table", type=FILE, required=False)
@click.option(
    "--methods",
    metavar="M,...",
    default="knn,lvq,kmeans",
    show_default=True,
    help="Also scipy, lvq1, olvq1, lvq2.1, lvq3, glvq and gmlvq.",
)
@click.option(
    "--size", type=click.IntRange(1), metavar="N", help="Entries in all. [default: 10 a class; for knn, every row]"
)
@click.option(
    "--neighbors", type=click.IntRange(1), metavar="K", help="Entries that vote. [default: 5 among all rows, or else 1]"
)
@click.option(
    "--weights",
    type=click.Choice(["uniform", "distance"]),
    default="uniform",
    show_default=True,
    help="How votes count.",
)
@click.option(
    "--folds", type=click.IntRange(2), metavar="N", default=5, show_default=True, help="Folds of the cross-validation."
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    show_default=True,
    help="For the folds and the learners.",
)
@click.option(
    "--label", metavar="COLUMN", help="The labels' column: its name, or its number from 1 or -1. [default: found]"
)
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column to leave out. May be repeated.")
@click.option(
    "--header/--no-header", default=None, help="Whether a first row of numbers names the columns. [default: found]"
)
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark. [default: found]")
@click.option("--predict", metavar="TABLE", type=FILE, help="Label these rows with the best method, as CSV.")
@click.option("--save", type=FILE, help="Keep the best method's model, trained on all rows.")
@click.option("--model", "model_path", type=FILE, help="Label rows with a saved model, and train nothing.")
@common.force_option
@common.json_option
def classify(table: Path | None, model_path: Path | None, **options: Any) -> None:
    """Cross-validate k-NN, LVQ and k-means on a table of numbers with one column of labels. Features are scaled.

    \b
    Examples:
      vqimage classify flowers.csv
      vqimage classify flowers.csv --methods lvq1,glvq --size 12 --save flowers.json
      vqimage classify --model flowers.json --predict new.csv
    """
    if model_path:
        _apply_model(model_path, table, **options)
    elif table:
        _learn(table, **options)
    else:
        raise click.UsageError("give a TABLE to learn from, or a --model")


def _apply_model(model_path: Path, table: Path | None, predict: Path | None, **options: Any) -> None:
    from vqimage.classify.model_file import load_model

    for name in TRAINING_OPTIONS:
        if click.get_current_context().get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} is for training, and does not go with --model")
    if (table and predict) or not (unlabelled := table or predict):
        raise click.UsageError("--model needs one table to label")
    with common.failures(model_path):
        model, columns = load_model(model_path)
    _print_labels(unlabelled, model, columns, options)


def _learn(table: Path, methods: str, predict: Path | None, save: Path | None, **options: Any) -> None:
    _check_methods(common.items(methods))
    common.check_free(save, options["force"])

    from vqimage.classify.estimator import Classifier
    from vqimage.classify.model_file import model_bytes
    from vqimage.classify.validation import cross_validate, train
    from vqimage.files.atomic import write_atomically

    settings = {name: options[name] for name in ("size", "neighbors", "weights")} | {"random_state": options["seed"]}
    classifiers = {method: Classifier(method, **settings) for method in common.items(methods)}
    with _opened(table, options) as cells:
        rows, labels, columns = cells.for_training(options["label"], options["ignore"])
        results = [
            cross_validate(each, rows, labels, options["folds"], options["seed"]) for each in classifiers.values()
        ]
    if options["as_json"] and not predict:
        common.print_json([asdict(result) for result in results])
    else:
        _print_results(results, err=predict is not None)

    if save or predict:
        best = max(results, key=lambda result: (result.accuracy, -result.size)).method
        click.echo(f"Training {best} on all {len(rows):,} rows.", err=True)
        with common.failures(table):
            model = train(classifiers[best], rows, labels)
            if save:
                write_atomically(save, model_bytes(model, columns), overwrite=options["force"])
        if predict:
            _print_labels(predict, model, columns, options | {"label": None, "ignore": ()})


def _check_methods(methods: list[str]) -> None:
    from vqimage.learners.methods import learner_for

    with common.usage_errors():
        for method in methods or [""]:
            learner_for(method, labelled=True)


@contextmanager
def _opened(path: Path, options: dict[str, Any], like: Columns | None = None) -> Iterator[Table]:
    from vqimage.classify.tables.table import Table

    with common.failures(path):
        table = Table.read(path, header=options["header"], decimal=options["decimal"], like=like)
        try:
            yield table
        finally:
            for note in table.notes:
                click.echo(common.printable(f"{path}: {note}"), err=True)


def _print_results(results: list[Validation], *, err: bool) -> None:
    titles = [
        "method",
        *(f"fold {number}" for number in range(1, len(results[0].folds) + 1)),
        "mean",
        "entries",
        "seconds",
    ]
    rows = [
        [
            result.method,
            *(f"{share:.1%}" for share in (*result.folds, result.accuracy)),
            f"{result.size:,}",
            f"{result.seconds:.2f}",
        ]
        for result in results
    ]
    common.print_table(titles, rows, err=err)
    click.echo(f"\nAlways naming the largest class: {results[0].baseline:.1%}", err=err)


def _print_labels(path: Path, model: Model, columns: Columns, options: dict[str, Any]) -> None:
    import csv

    with _opened(path, options, columns) as table:
        rows, known = table.for_predicting(columns, options["label"], options["ignore"])
        labels = model.predict(rows)
        if known is not None and (given := known != "").any():
            table.notes.append(f"{(labels == known)[given].mean():.1%} of its {given.sum():,} labels are matched")
    found = list(zip((row.number for row in table.rows), labels.tolist(), strict=True))
    if options["as_json"]:
        common.print_json([{"row": number, "label": label} for number, label in found])
    else:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([("row", "label"), *((number, _as_text(label)) for number, label in found)])


def _as_text(label: str) -> str:
    """To a spreadsheet, these signs begin a formula, also where it splits cells at a semicolon."""
    label = common.printable(label)
    return label if re.fullmatch(r"[-+]?[0-9.]+", label) else re.sub(r"(^|;)(?=[ \"]*[-=+@])", r"\1'", label)
