import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_blobs

RELEASED = Path(__file__).parents[1] / "classify" / "release-0.1.0"


def labels(result):
    return [row["label"] for row in csv.DictReader(result.stdout.splitlines())]


def test_each_fold_and_the_baseline_are_printed(run):
    output = run("classify", "iris.csv", "--folds", 3).stdout
    assert [line.count("%") for line in output.splitlines()[2:5]] == [5, 5, 5]
    assert "largest class: 33.3%" in output


def test_results_are_seeded_and_do_not_depend_on_a_columns_unit(run):
    def results(table):
        rows = json.loads(run("classify", table, "--methods", "knn,glvq", "--size", 9, "--json").stdout)
        return [(row["method"], row["size"], row["accuracy"]) for row in rows]

    header, *lines = Path("iris.csv").read_text().splitlines()
    Path("units.csv").write_text("\n".join([header, *(line.replace(",", "e6,", 1) for line in lines)]))
    assert results("iris.csv") == results("units.csv")
    assert all(size == 9 and accuracy > 0.88 for _, size, accuracy in results("iris.csv"))


@pytest.mark.parametrize("method", ["knn", "lvq", "grlvq", "gmlvq", "lgmlvq"])
def test_a_saved_model_labels_rows_as_the_fresh_one_did(run, method):
    Path("new.csv").write_text("5.0,3.4,1.5,0.2\n6.9,3.1,?,2.3\n7.2,3.0,6.2,2.1\n")
    fresh = labels(run("classify", "iris.csv", "--methods", method, "--predict", "new.csv", "--save", "model.json"))
    assert labels(run("classify", "--model", "model.json", "--predict", "new.csv")) == fresh
    assert fresh[::2] == ["setosa", "virginica"]


@pytest.mark.parametrize("method", ["knn", "lvq", "gmlvq"])
def test_a_model_that_release_0_1_saved_predicts_what_it_did_then(run, method):
    lines = run("classify", "--model", RELEASED / f"{method}.json", RELEASED / "rows.csv").stdout.splitlines()
    assert [line.rpartition(",")[0] for line in lines] == (RELEASED / f"{method}.csv").read_text().splitlines()


@pytest.mark.parametrize("damage", [{"neighbors": True}, {"owners": [0] * 6}, {"class_weights": [1, 0, 1]}])
def test_a_damaged_model_gets_one_line(run, damage):
    Path("model.json").write_text(json.dumps(json.loads((RELEASED / "gmlvq.json").read_text()) | damage))
    assert min(damage) in run("classify", "--model", "model.json", "iris.csv", status=1).stderr


def scores(run, *words):
    return json.loads(run("classify", *words, "--json").stdout)


def test_balanced_finds_more_of_a_rare_class(run):
    X, y = make_blobs([950, 50], centers=[[0, 0], [1.5, 1.5]], random_state=0)
    np.savetxt("rare.csv", np.column_stack([X, y]), delimiter=",")
    plain, balanced = (scores(run, "rare.csv", "--methods", "lvq", *more)[0] for more in ([], ["--balanced"]))
    assert plain["recall"]["1"] < 0.6 < 0.7 < balanced["recall"]["1"]
    assert balanced["balanced_accuracy"] == pytest.approx(sum(balanced["recall"].values()) / 2)


def test_neighbors_is_knns_setting_among_several_methods(run):
    plain, voted = (scores(run, "iris.csv", "--size", 30, *more) for more in ([], ["--neighbors", 25]))
    assert [before["folds"] == after["folds"] for before, after in zip(plain, voted, strict=True)] == [
        False,
        True,
        True,
    ]


def test_rate_and_epochs_reach_the_learner(run):
    def prototypes(*words):
        return scores(run, "iris.csv", "--methods", "lvq1", "--size", 6, "--explain", *words)[0]["prototypes"]

    assert prototypes("--rate", 0) == prototypes("--epochs", 0) != prototypes("--rate", 0.05, "--epochs", 10)


@pytest.fixture
def parcels(folder):
    """The class follows from the carrier alone."""
    carriers = ["air", "road", "<b>sea"]
    rows = (
        f"=P{row},{5000 + row * 37 % 11},{carriers[row % 3]},{'<i>slow' if row % 3 else 'fast'}" for row in range(60)
    )
    Path("parcels.csv").write_text("\n".join(["id,grams,carrier,class", *rows]))


@pytest.mark.parametrize("method", ["gmlvq", "lgmlvq"])
def test_explain_speaks_in_the_tables_names_and_units(run, parcels, method):
    (fresh,) = scores(run, "parcels.csv", "--methods", method, "--explain", "--save", "model.json")
    assert fresh["relevances"]["carrier"] > 0.9
    (fast,) = [each["values"] for each in fresh["prototypes"] if each["label"] == "fast"]
    assert fast == {"grams": pytest.approx(5005, abs=3), "carrier": "air"}
    assert scores(run, "--model", "model.json", "--explain")[0].items() <= fresh.items()
    assert re.search(r"fast +5,00\d +air(.|\n)*carrier +(9|10)\d", run("classify", "parcels.csv", "--explain").stdout)


def test_predictions_have_a_confidence_and_the_rows_id(run, parcels):
    run("classify", "parcels.csv", "--save", "model.json", "--balanced")
    Path("new.csv").write_text("carrier,id,grams\nair,=A1,5003\nroad,B2,5004\n")
    found = list(csv.DictReader(run("classify", "--model", "model.json", "new.csv").stdout.splitlines()))
    assert [(row["row"], row["label"], row["id"]) for row in found] == [("2", "fast", "'=A1"), ("3", "<i>slow", "B2")]
    assert all(0.5 < float(row["confidence"]) <= 1 for row in found)


@pytest.mark.parametrize("method", ["knn", "kmeans", "grlvq", "lgmlvq"])
def test_a_report_is_written_even_for_one_feature(run, parcels, method):
    run("classify", "parcels.csv", "--methods", method, "--ignore", "carrier", "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert page.count("<circle") >= 60
    assert "nan" not in page


def test_the_report_shows_the_model_and_keeps_the_tables_text_as_text(run, parcels, browser):
    run("classify", "parcels.csv", "-o", "report.html")
    browser.get(Path("report.html").resolve().as_uri())

    def texts(selector):
        return [element.text for element in browser.find_elements("css selector", selector)]

    assert texts("#confusion td") == ["<i>slow", "40", "0", "fast", "0", "20"]
    assert texts("#relevances td")[0] == "carrier"
    assert len(texts("#plane circle")) == 60 + len(texts("#prototypes tbody tr"))
    assert (len(texts("#curve polyline")), texts("b, i")) == (1, [])


def test_labels_cannot_become_formulas(run):
    names = ["=1+1", "@SUM(A1)", "+A1", "-2"]
    Path("a.csv").write_text("".join(f"{place},{name}\n" * 5 for place, name in enumerate(names)))
    assert labels(run("classify", "a.csv", "--predict", "a.csv"))[::5] == ["'=1+1", "'@SUM(A1)", "'+A1", "-2"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "TABLE"),
        ("iris.csv --methods fancy", 2, "fancy"),
        ("iris.csv --methods ,", 2, "must name a method"),
        ("iris.csv --size 2", 1, "3 classes"),
        ("iris.csv --folds 99", 1, "99 folds"),
        ("iris.csv --label colour", 1, "no column"),
        ("iris.csv --save photo.png", 1, "exists"),
        ("iris.csv --model a.json --size 3", 2, "--size"),
        ("iris.csv --size some", 2, "auto"),
        ("iris.csv --methods knn --rate 0.1", 2, "--rate is for LVQ"),
        ("iris.csv -o report.txt", 2, ".html"),
        ("iris.csv --label 1", 1, "measurements"),
        ("photo.png", 1, "UTF-8"),
        ("iris.csv --model photo.png", 1, "not a vqimage model"),
    ],
)
def test_a_failure_names_its_cause(run, words, status, message):
    assert message in run("classify", *words.split(), status=status).stderr


def test_a_fault_in_the_new_rows_is_found_before_any_training(run):
    Path("new.csv").write_text("5.0,3.4\n")
    errors = run("classify", "iris.csv", "--predict", "new.csv", status=1).stderr
    assert "needs 4 features" in errors
    assert "fold" not in errors


def test_a_prototypes_zero_is_shown_as_zero(run):
    Path("rain.csv").write_text("rain,class\n" + "0,dry\n" * 20 + "5.3,wet\n" * 8)
    (result,) = scores(run, "rain.csv", "--methods", "kmeans", "--size", 2, "--explain")
    assert result["prototypes"][0]["values"] == {"rain": 0}


def test_a_missing_output_folder_is_named_before_any_training(run):
    result = run("classify", "iris.csv", "--methods", "lvq", "--save", "nowhere/model.json", status=1)
    assert "no folder nowhere" in result.stderr and not result.stdout
