"""`vqimage classify`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import classify_output as output
from vqimage.cli import common

if TYPE_CHECKING:
    from vqimage.classify.estimator import Classifier
    from vqimage.classify.explanation import Explanation
    from vqimage.classify.model import Model
    from vqimage.classify.tables.features import Columns
    from vqimage.classify.tables.table import NewRows, Table
    from vqimage.classify.validation import Validation

TRAINING_OPTIONS = (
    *("methods", "size", "neighbors", "weights", "balanced", "rate", "epochs"),
    *("folds", "seed", "keep", "save", "output"),
)
USUAL_METHODS = ["knn", "lvq", "kmeans"]
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


@dataclass(frozen=True)
class _Options:
    """The command's options, by their names."""

    methods: str | None
    size: int | str
    neighbors: int | None
    weights: str
    balanced: bool
    rate: float | None
    epochs: int | None
    folds: int
    seed: int
    label: str | None
    ignore: Sequence[str]
    keep: Sequence[str]
    header: bool | None
    decimal: str | None
    explain: bool
    output: Path | None
    predict: Path | None
    save: Path | None
    force: bool
    as_json: bool

    @property
    def shows_model(self) -> bool:
        return self.explain or self.output is not None


def _size(context: click.Context, option: click.Parameter, text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text)):
        raise click.BadParameter(f"{text!r} is neither auto nor a whole number of at least 1")
    return text if text == "auto" else int(text)


@click.command(short_help="Cross-validate classifiers on a table, and label new rows.")
@click.argument("table", type=FILE, required=False)
@click.option(
    "--methods",
    metavar="M,...",
    help="Also scipy, lvq1, olvq1, lvq2.1, lvq3, glvq, grlvq, gmlvq and lgmlvq. "
    "[default: knn,lvq,kmeans, and gmlvq with --explain or -o]",
)
@click.option(
    "--size",
    metavar="N|auto",
    default="auto",
    callback=_size,
    help="Entries in all. [default: auto, which for knn is every row]",
)
@click.option(
    "--neighbors",
    type=click.IntRange(1),
    metavar="K",
    help="Entries that vote; among several methods, only knn's. [default: 5 among all rows, or else 1]",
)
@click.option(
    "--weights",
    type=click.Choice(["uniform", "distance"]),
    default="uniform",
    show_default=True,
    help="How votes count.",
)
@click.option("--balanced", is_flag=True, help="Count every class alike, however few its rows.")
@click.option(
    "--rate", type=click.FloatRange(0, 1, max_open=True), metavar="R", help="LVQ's first rate. [default: the rule's]"
)
@click.option("--epochs", type=click.IntRange(0), metavar="N", help="LVQ's passes over the rows. [default: the rule's]")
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
@click.option("--keep", metavar="COLUMN", multiple=True, help="A feature that looks like ids. May be repeated.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns. [default: found]")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark. [default: found]")
@click.option("--explain", is_flag=True, help="Print the prototypes, and each column's relevance.")
@click.option("-o", "--output", type=FILE, metavar="REPORT.html", help="Write a report with charts.")
@click.option("--predict", metavar="TABLE", type=FILE, help="Label these rows with the best method, as CSV.")
@click.option("--save", type=FILE, help="Keep the best method's model, trained on all rows.")
@click.option("--model", "model_path", type=FILE, help="Label rows with a saved model, and train nothing.")
@common.force_option
@common.json_option
def classify(table: Path | None, model_path: Path | None, **options: Any) -> None:
    """Cross-validate k-NN, LVQ and k-means on a table with one column of labels. Features are scaled.

    \b
    Examples:
      vqimage classify flowers.csv
      vqimage classify flowers.csv --explain -o report.html
      vqimage classify flowers.csv --methods lvq1,glvq --size 12 --save flowers.json
      vqimage classify --model flowers.json --predict new.csv
    """
    if model_path:
        _apply_model(model_path, table, _Options(**options))
    elif table:
        _learn(table, _Options(**options))
    else:
        raise click.UsageError("give a TABLE to learn from, or a --model")


def _apply_model(model_path: Path, table: Path | None, options: _Options) -> None:
    from vqimage.classify.model_file import load_model

    for name in TRAINING_OPTIONS:
        if click.get_current_context().get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} is for training, and does not go with --model")
    unlabelled = table or options.predict
    if (table and options.predict) or not (unlabelled or options.explain):
        raise click.UsageError("--model needs one table to label, or --explain")
    with common.failures(model_path):
        model, columns = load_model(model_path)
    if options.explain:
        from vqimage.classify.explanation import Explanation

        explanation = Explanation.of(model, columns)
        if options.as_json and not unlabelled:
            common.print_json([{"method": model.method} | explanation.as_json()])
        else:
            output.print_explanation(explanation, err=unlabelled is not None)
    if unlabelled:
        with _opened(unlabelled, options, columns) as cells:
            new = cells.for_predicting(columns, options.label, options.ignore)
        _label(unlabelled, new, model, options.as_json)


def _learn(table: Path, options: _Options) -> None:
    if options.output and options.output.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("the report's name must end in .html")
    for path in (options.save, options.output):
        common.check_free(path, options.force)
    classifiers = _classifiers(options)

    from vqimage.classify.explanation import Explanation
    from vqimage.classify.model_file import model_bytes
    from vqimage.classify.validation import Examples, cross_validate, train
    from vqimage.files.atomic import write_atomically

    with _opened(table, options) as cells:
        rows, labels, columns = cells.for_training(options.label, options.ignore, options.keep)
    notes, examples = cells.notes, Examples.of(rows, labels, columns.one_hot)
    if options.predict:  # Now, so that a fault in this table does not waste the training.
        with _opened(options.predict, options, columns) as cells:
            new = cells.for_predicting(columns)
    del cells  # Its text takes ten times the memory of its numbers.

    @cache
    def trained(method: str) -> Model:
        click.echo(f"Training {method} on all {len(rows):,} rows.", err=True)
        return train(classifiers[method], examples)

    with common.failures(table):
        results = [cross_validate(each, examples, options.folds, options.seed) for each in classifiers.values()]
        best, clearest = _best_and_clearest(results, options.balanced)
        explanation = Explanation.of(trained(clearest), columns) if options.shows_model else None
        _print_results(results, explanation if options.explain else None, options)
        if options.output and explanation:
            from vqimage.comparison.classifier_report import classifier_report

            page = classifier_report(table.name, notes, results, examples, trained(clearest), explanation)
            write_atomically(options.output, page, overwrite=options.force)
        if options.save:
            write_atomically(options.save, model_bytes(trained(best), columns), overwrite=options.force)
        if options.predict:
            _label(options.predict, new, trained(best), options.as_json)


def _print_results(results: list[Validation], explanation: Explanation | None, options: _Options) -> None:
    """Predictions have standard output to themselves."""
    predicting = options.predict is not None
    if options.as_json and not predicting:
        output.print_results_as_json(results, explanation)
        return
    output.print_results(results, balanced=options.balanced, err=predicting)
    if explanation:
        output.print_explanation(explanation, err=predicting)


def _classifiers(options: _Options) -> dict[str, Classifier]:
    from vqimage.learners.lvq import LVQ
    from vqimage.learners.methods import learner_for

    usual = [*USUAL_METHODS, "gmlvq"] if options.shows_model else USUAL_METHODS
    methods = usual if options.methods is None else common.items(options.methods)
    schedule = {name: value for name in ("rate", "epochs") if (value := getattr(options, name)) is not None}
    with common.usage_errors():
        if not methods:
            raise ValueError("--methods must name a method")
        learners = {name: learner_for(name, labelled=True, random_state=options.seed) for name in methods}
        rules = {name: replace(learner, **schedule) for name, learner in learners.items() if isinstance(learner, LVQ)}
        if schedule and not rules:
            raise ValueError(f"--{min(schedule)} is for LVQ, and --methods names none of its rules")

    from vqimage.classify.estimator import Classifier

    return {
        name: Classifier(
            method=rules.get(name, name),
            size=options.size,
            neighbors=options.neighbors if name == "knn" or "knn" not in methods else None,
            random_state=options.seed,
            weights=options.weights,
            class_weight="balanced" if options.balanced else None,
        )
        for name in methods
    }


def _best_and_clearest(results: list[Validation], balanced: bool) -> tuple[str, str]:
    """The best method, and the best of those with the most to show: relevances, or at least prototypes."""
    from vqimage.learners.metric import METRIC_RULES

    def merit(result: Validation) -> tuple[float, int]:
        return result.balanced_accuracy if balanced else result.accuracy, -result.size

    clearest = max(results, key=lambda result: (result.method in METRIC_RULES, result.method != "knn", merit(result)))
    return max(results, key=merit).method, clearest.method


@contextmanager
def _opened(path: Path, options: _Options, like: Columns | None = None) -> Iterator[Table]:
    from vqimage.classify.tables.table import Table

    with common.failures(path):
        table = Table.read(path, header=options.header, decimal=options.decimal, like=like)
        try:
            yield table
        finally:
            for note in table.notes:
                _note(path, note)


def _note(path: Path, note: str) -> None:
    click.echo(common.printable(f"{path}: {note}"), err=True)


def _label(path: Path, new: NewRows, model: Model, as_json: bool) -> None:
    with common.failures(path):
        labels, confidences = model.predict(new.rows)
    if new.labels is not None and (given := new.labels != "").any():
        _note(path, f"{(labels == new.labels)[given].mean():.1%} of its {given.sum():,} labels are matched")
    found = {"row": new.lines, "label": labels, "confidence": confidences.round(4).tolist()}
    output.print_predictions(found | ({"id": new.ids} if new.ids else {}), as_json=as_json)
