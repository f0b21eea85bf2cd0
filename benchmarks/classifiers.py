"""The speed of the classifiers and of `kmeans`, beside scikit-learn, faiss, SciPy and sklvq."""

import json
from functools import partial
from pathlib import Path
from statistics import fmean, median

import faiss
import numpy as np
from PIL import Image
from scipy.cluster.vq import kmeans as scipy_kmeans
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import examples_of
from benchmarks.workshop import command, in_turn, seconds, table
from vqimage import Classifier, kmeans

# A rule, a table and the entries for each class.
SKLVQ_RACES = [
    ("glvq", "ionosphere", 10),
    ("gmlvq", "ionosphere", 1),
    ("gmlvq", "pima-indians-diabetes", 1),
    ("lgmlvq", "ionosphere", 1),
    ("lgmlvq", "pima-indians-diabetes", 1),
]
KMEANS_POINTS = 10_000
LARGE_TABLE = (200_000, 20)


def run(workshop):
    letter = examples_of(workshop, "letter-recognition")
    table(["5-NN, fit and predict", "ours, s", "beside scikit-learn", "beside faiss"], _neighbour_races(letter))
    table(["kmeans", "entries", "distortion over SciPy's", "ours, s", "speed"], _kmeans_races(workshop, letter))
    if workshop.sklvq:
        titles = ["rule", "table", "entries a class", "accuracy", "sklvq's", "ours, s", "speed"]
        table(titles, (_beside_sklvq(workshop, *race) for race in SKLVQ_RACES))
    table(["`classify` on {:,} rows of {}".format(*LARGE_TABLE), "seconds"], _whole_commands(workshop))


def _neighbour_races(letter):
    generator = np.random.default_rng(0)
    races = [("letter, 16,000 + 4,000 rows of 16", letter.rows[:16000], letter.numbers[:16000], letter.rows[16000:])]
    shapes = [(500, 100, 20), (10_000, 2500, 20), (50_000, 5000, 20), (20_000, 5000, 100), (200_000, 100_000, 4)]
    for known, unseen, features in shapes:
        rows, labels = generator.normal(size=(known + unseen, features)), generator.integers(10, size=known)
        races.append((f"{known:,} + {unseen:,} rows of {features}", rows[:known], labels, rows[known:]))
    for title, known, labels, unseen in races:
        ours, peer = (
            partial(lambda model, *data: model.fit(*data[:2]).predict(data[2]), model, known, labels, unseen)
            for model in (Classifier(), KNeighborsClassifier())
        )
        mine, other = in_turn(ours, peer, repeats=3)
        flat = ""
        if known.shape[1] > 4:  # Its brute force on few features would take minutes.
            search = partial(faiss.knn, unseen.astype(np.float32), known.astype(np.float32), 5)
            flat = f"{in_turn(search, repeats=3)[0] / mine:.1f}x"
        yield [title, f"{mine:.3f}", f"{other / mine:.1f}x", flat]


def _kmeans_races(workshop, letter):
    pixels = np.asarray(Image.open(min((workshop.corpus / "photos").iterdir())).convert("RGB"), float).reshape(-1, 3)
    for title, rows in (("a photo's pixels", pixels), ("letter", letter.rows)):
        points = np.random.default_rng(0).choice(rows, KMEANS_POINTS, replace=False)
        for size in (16, 256):
            theirs = []
            other = seconds(lambda: theirs.extend(scipy_kmeans(points, size, rng=0)))  # noqa: B023
            (mine,) = in_turn(partial(kmeans, points, size), repeats=3)
            ratio = kmeans(points, size)[1] / theirs[1]
            yield [f"{title}, {len(points):,} rows", size, f"{ratio:.3f}", f"{mine:.3f}", f"{other / mine:.0f}x"]


def _beside_sklvq(workshop, rule, name, entries_a_class):
    examples = examples_of(workshop, name)
    folds, labels = [], examples.numbers
    for known, unseen in StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels):
        scaled = StandardScaler().fit(examples.rows[known]).transform(examples.rows)
        folds.append([scaled[known], labels[known], scaled[unseen], labels[unseen]])
    job = json.dumps({"rule": rule, "entries": entries_a_class, "folds": folds}, default=np.ndarray.tolist)
    theirs = json.loads(command(workshop.sklvq, Path(__file__).with_name("sklvq_side.py"), input=job.encode())().stdout)
    model, ours = Classifier(rule, entries_a_class * len(examples.classes)), []
    for known, known_labels, unseen, unseen_labels in folds:
        time = seconds(partial(model.fit, known, known_labels))
        ours.append((model.score(unseen, unseen_labels), time))
    accuracies = (f"{fmean(accuracy for accuracy, _ in runs):.1%}" for runs in (ours, theirs))
    mine, other = (median(time for _, time in runs) for runs in (ours, theirs))
    return [rule, name, entries_a_class, *accuracies, f"{mine:.4f}", f"{other / mine:.0f}x"]


def _whole_commands(workshop):
    """On four classes, each made of three overlapping Gaussian clusters."""
    generator, (count, features) = np.random.default_rng(0), LARGE_TABLE
    clusters = generator.integers(12, size=count)
    rows = generator.normal(size=(12, features))[clusters] * 0.7 + generator.normal(size=LARGE_TABLE)
    path, model = workshop.scratch / "large.csv", workshop.scratch / "large.json"
    np.savetxt(path, np.column_stack([rows, clusters % 4]), "%.5g", ",")
    for title, words in (
        ("the default methods, 5 folds", [path]),
        ("`--methods lvq --save`, 5 folds and the last fit", [path, "--methods", "lvq", "--save", model]),
        ("`--model`, labelling every row", ["--model", model, path]),
    ):
        yield [title, f"{seconds(command('vqimage', 'classify', *words)):.1f}"]
