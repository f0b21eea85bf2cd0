"""Runs in sklvq's own environment: reads a rule and folds as JSON, and prints each fold's accuracy and time."""

import json
import sys
import time

import numpy as np

np.int = int  # sklvq still uses this name.

import sklvq  # noqa: E402

job, results = json.load(sys.stdin), []
for fold in job["folds"]:
    known, known_labels, unseen, unseen_labels = map(np.array, fold)
    model = getattr(sklvq, job["rule"].upper())(prototype_n_per_class=job["entries"], random_state=0)
    start = time.perf_counter()
    model.fit(known, known_labels)
    seconds = time.perf_counter() - start
    results.append((model.score(unseen, unseen_labels), seconds))
json.dump(results, sys.stdout)
