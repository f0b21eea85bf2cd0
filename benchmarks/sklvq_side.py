"""Runs in sklvq's own environment: reads folds as JSON, and prints each setting's accuracies and times."""

import json
import sys
import time

import numpy as np

np.int = int  # sklvq still uses this name.

from sklvq import GLVQ  # noqa: E402

SETTINGS = {
    "sklvq, defaults": {},
    "sklvq, swish and 20 runs": {
        "activation_type": "swish",
        "activation_params": {"beta": 2},
        "solver_params": {"max_runs": 20},
    },
    "sklvq, sigmoid and L-BFGS": {
        "activation_type": "sigmoid",
        "activation_params": {"beta": 10},
        "solver_type": "lbfgs",
    },
}

folds = [[np.array(part) for part in fold] for fold in json.load(sys.stdin)]
results = {name: [] for name in SETTINGS}
for name, settings in SETTINGS.items():
    for known, known_labels, unseen, unseen_labels in folds:
        model, start = GLVQ(prototype_n_per_class=10, random_state=0, **settings), time.perf_counter()
        model.fit(known, known_labels)
        seconds = time.perf_counter() - start
        results[name].append((model.score(unseen, unseen_labels), seconds))
json.dump(results, sys.stdout)
