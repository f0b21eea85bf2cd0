import csv
import json
from pathlib import Path

import pytest

MODEL_OF_VERSION_1 = """{"format": "vqimage-model", "version": 1, "method": "lvq", "neighbors": null,
"weights": "uniform", "classes": ["low", "high"], "columns": {"width": 2, "features": [0], "label": 1, "names": null},
"means": [100], "spreads": [10], "projection": null, "entry_classes": [0, 1], "entries": [[-1], [1]]}"""


def labels(result):
    return [row["label"] for row in csv.DictReader(result.stdout.splitlines())]


def test_each_fold_and_the_baseline_are_printed(run):
    output = run("classify", "iris.csv", "--folds", 3).stdout
    assert [line.count("%") for line in output.splitlines()[2:5]] == [4, 4, 4]
    assert "largest class: 33.3%" in output


def test_results_are_seeded_and_do_not_depend_on_a_columns_unit(run):
    def results(table):
        rows = json.loads(run("classify", table, "--methods", "knn,glvq", "--size", 9, "--json").stdout)
        return [(row["method"], row["size"], row["accuracy"]) for row in rows]

    header, *lines = Path("iris.csv").read_text().splitlines()
    Path("units.csv").write_text("\n".join([header, *(line.replace(",", "e6,", 1) for line in lines)]))
    assert results("iris.csv") == results("units.csv")
    assert all(size == 9 and accuracy > 0.88 for _, size, accuracy in results("iris.csv"))


@pytest.mark.parametrize("method", ["knn", "lvq", "gmlvq"])
def test_a_saved_model_labels_rows_as_the_fresh_one_did(run, method):
    Path("new.csv").write_text("5.0,3.4,1.5,0.2\n6.9,3.1,?,2.3\n7.2,3.0,6.2,2.1\n")
    fresh = labels(run("classify", "iris.csv", "--methods", method, "--predict", "new.csv", "--save", "model.json"))
    assert labels(run("classify", "--model", "model.json", "--predict", "new.csv")) == fresh
    assert fresh[::2] == ["setosa", "virginica"]


def test_a_model_of_version_1_opens(run):
    Path("model.json").write_text(MODEL_OF_VERSION_1)
    Path("new.csv").write_text("99\n101\n")
    assert labels(run("classify", "--model", "model.json", "new.csv")) == ["low", "high"]


def test_labels_cannot_become_formulas(run):
    names = ["=1+1", "@SUM(A1)", "+A1", "-2"]
    Path("a.csv").write_text("".join(f"{place},{name}\n" * 5 for place, name in enumerate(names)))
    assert labels(run("classify", "a.csv", "--predict", "a.csv"))[::5] == ["'=1+1", "'@SUM(A1)", "'+A1", "-2"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "TABLE"),
        ("iris.csv --methods fancy", 2, "fancy"),
        ("iris.csv --size 2", 1, "3 classes"),
        ("iris.csv --folds 99", 1, "99 folds"),
        ("iris.csv --label colour", 1, "no column"),
        ("iris.csv --save photo.png", 1, "exists"),
        ("iris.csv --model a.json --size 3", 2, "--size"),
        ("photo.png", 1, "UTF-8"),
        ("iris.csv --model photo.png", 1, "not a vqimage model"),
    ],
)
def test_a_failure_names_its_cause(run, words, status, message):
    assert message in run("classify", *words.split(), status=status).stderr
