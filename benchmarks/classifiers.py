"""Accuracy on the corpus's tables, and time beside scikit-learn, faiss and sklvq."""

import json
from functools import partial
from pathlib import Path
from statistics import fmean, median

import faiss
import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks.workshop import command, in_turn, seconds, table
from vqimage import Classifier
from vqimage.classify.tables.table import Table
from vqimage.classify.validation import cross_validate

METHODS = ("lvq", "lvq1", "olvq1", "lvq2.1", "lvq3", "gmlvq", "kmeans")
SMALL_TABLE = 2000


def run(workshop):
    paths = sorted(path for path in (workshop.corpus / "tables").iterdir() if path.suffix != ".names")
    tables = {path.stem: Table.read(path).for_training(None, ())[:2] for path in paths}
    models = [Classifier(neighbors=1), *map(Classifier, METHODS)]
    table(
        ["table", "1-NN", *METHODS],
        ([name, *(_accuracy(model, *data) for model in models)] for name, data in tables.items()),
    )

    letter = tables["letter-recognition"]
    rows = (
        [size, *(_accuracy(Classifier(method, size), *letter) for method in ("lvq", "gmlvq"))]
        for size in (130, 156, 182, 208, 260, 520, 1040)
    )
    table(["entries for letter", "lvq", "gmlvq"], rows)

    table(["5-NN, fit and predict", "ours, s", "beside scikit-learn", "beside faiss"], _neighbour_races(*letter))
    if workshop.sklvq:
        table(
            ["GLVQ on Ionosphere, 20 entries", "accuracy", "seconds a fit"],
            _beside_sklvq(workshop, *tables["ionosphere"]),
        )


def _accuracy(model, rows, labels):
    seeds = range(10 if len(rows) < SMALL_TABLE else 1)
    return f"{100 * fmean(cross_validate(model, rows, labels, 5, seed).accuracy for seed in seeds):.1f}"


def _neighbour_races(letters, names):
    generator = np.random.default_rng(0)
    races = [
        (
            "letter, 16,000 + 4,000 rows of 16",
            letters[:16000],
            np.unique(names, return_inverse=True)[1][:16000],
            letters[16000:],
        )
    ]
    for known, unseen, features in ((200_000, 100_000, 4), (20_000, 5000, 20), (20_000, 5000, 100), (500, 100, 20)):
        rows = generator.normal(size=(known + unseen, features))
        races.append(
            (
                f"{known:,} + {unseen:,} rows of {features}",
                rows[:known],
                generator.integers(10, size=known),
                rows[known:],
            )
        )
    for title, known, labels, unseen in races:
        ours, peer = (
            partial(lambda model, *data: model.fit(*data[:2]).predict(data[2]), model, known, labels, unseen)
            for model in (Classifier(), KNeighborsClassifier())
        )
        mine, other = in_turn(ours, peer)
        # Its brute force on few features would take minutes.
        flat = (
            in_turn(partial(faiss.knn, unseen.astype(np.float32), known.astype(np.float32), 5))[0]
            if known.shape[1] > 4
            else None
        )
        yield [title, f"{mine:.3f}", f"{other / mine:.1f}x", f"{flat / mine:.1f}x" if flat else ""]


def _beside_sklvq(workshop, rows, labels):
    folds = []
    for seed in range(2):
        for known, unseen in StratifiedKFold(5, shuffle=True, random_state=seed).split(rows, labels):
            scaled = StandardScaler().fit(rows[known]).transform(rows)
            folds.append([part.tolist() for part in (scaled[known], labels[known], scaled[unseen], labels[unseen])])
    peer = command(workshop.sklvq, Path(__file__).with_name("sklvq_side.py"), input=json.dumps(folds).encode())
    results = json.loads(peer().stdout)
    results["vqimage"] = []
    for known, known_labels, unseen, unseen_labels in ([np.array(part) for part in fold] for fold in folds):
        model = Classifier("glvq", 20)
        time = seconds(partial(model.fit, known, known_labels))
        results["vqimage"].append((model.score(unseen, unseen_labels), time))
    for name, runs in results.items():
        yield [name, f"{fmean(accuracy for accuracy, _ in runs):.1%}", f"{median(time for _, time in runs):.4f}"]
