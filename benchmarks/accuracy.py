"""The classifiers' accuracy on the corpus's tables. It does not depend on the machine, and takes some minutes."""

from statistics import fmean

import numpy as np
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.workshop import table
from vqimage import Classifier
from vqimage.classify.tables.table import Table
from vqimage.classify.validation import Examples, cross_validate, train

SMALL_TABLES = [
    *("banknote_authentication", "breast-cancer-wisconsin", "ecoli", "glass", "haberman"),
    *("ionosphere", "iris", "phoneme", "pima-indians-diabetes", "wine"),
]
METHODS = ("knn", "kmeans", "lvq", "grlvq", "gmlvq", "lgmlvq")
CLASSIC_RULES = ("lvq1", "olvq1", "lvq2.1", "lvq3")
REPEATS, REPEATED_BELOW_ROWS = 3, 2000
NOISE_COLUMNS = 46


def examples_of(workshop, name):
    path = next(path for path in workshop.corpus.glob(f"*tables/{name}.*") if path.suffix != ".names")
    return Examples.of(*Table.read(path).for_training()[:2])


def run(workshop):
    table(["table", "SVC", *METHODS], _beside_svc(workshop))

    ionosphere, rules = examples_of(workshop, "ionosphere"), (*CLASSIC_RULES, *METHODS[2:])
    table(
        ["20 entries", *rules],
        [["ionosphere", *(f"{_accuracy(Classifier(rule, 20), ionosphere):.1f}" for rule in rules)]],
    )

    letter, rules = examples_of(workshop, "letter-recognition"), ("lvq", "gmlvq", "lgmlvq")
    rows = ([size, *(f"{_accuracy(Classifier(rule, size), letter):.1f}" for rule in rules)] for size in (52, 130, 260))
    table(["entries for letter", *rules], rows)

    table(["mammography", "balanced accuracy", "with --balanced"], _rare_class(examples_of(workshop, "mammography")))
    table([f"iris and {NOISE_COLUMNS} columns of noise", "accuracy", "relevance of the real columns"], _among_noise())


def _seeds(examples):
    return range(REPEATS if len(examples.rows) < REPEATED_BELOW_ROWS else 1)


def _accuracy(model, examples, measure="accuracy"):
    return 100 * fmean(getattr(cross_validate(model, examples, 5, seed), measure) for seed in _seeds(examples))


def _beside_svc(workshop):
    peer, scores = make_pipeline(SimpleImputer(), StandardScaler(), SVC()), []
    for name in SMALL_TABLES:
        examples = examples_of(workshop, name)
        folds = (StratifiedKFold(5, shuffle=True, random_state=seed) for seed in _seeds(examples))
        theirs = 100 * np.mean([cross_val_score(peer, examples.rows, examples.numbers, cv=each) for each in folds])
        scores.append([theirs, *(_accuracy(Classifier(method, "auto"), examples) for method in METHODS)])
        yield [name, *(f"{score:.1f}" for score in scores[-1])]
    means = np.mean(scores, axis=0)
    yield ["mean, beside SVC", "", *(f"{mean - means[0]:+.1f}" for mean in means[1:])]


def _rare_class(examples):
    for method in ("knn", "lvq", "gmlvq", "lgmlvq"):
        models = (Classifier(method, "auto", class_weight=weight) for weight in (None, "balanced"))
        yield [method, *(f"{_accuracy(model, examples, 'balanced_accuracy'):.1f}" for model in models)]


def _among_noise():
    rows, labels = load_iris(return_X_y=True)
    examples = Examples.of(np.hstack([rows, np.random.default_rng(0).normal(size=(len(rows), NOISE_COLUMNS))]), labels)
    for method in METHODS[2:]:
        model = Classifier(method, "auto")
        relevance = train(model, examples).voters.book.relevances[: rows.shape[1]].sum()
        yield [method, f"{_accuracy(model, examples):.1f}", f"{relevance:.2f}"]
