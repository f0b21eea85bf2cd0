"""Chooses the size of a code book by cross-validation within the training rows."""

from collections.abc import Callable

import numpy as np

from vqimage.core.arrays import Array, Floats, Integers

FOLDS = 5
# A large table needs fewer folds, and a huge one only a sample, to tell the sizes apart.
ENOUGH_TESTED_ROWS = 1500
MOST_ROWS = 12_000
MOST_ENTRIES = 1024
LEAST_ROWS_AN_ENTRY = 5
# The search ends after this many doublings without a gain. A smaller gain is not worth twice the entries.
PATIENCE = 3
LEAST_GAIN = 0.001

# Given the rows to train on, the rows to test and a size, it returns the classes that it finds for the latter.
Trial = Callable[[Integers, Integers, int], Integers]


def best_size(trial: Trial, classes: Integers, weights: Floats, least: int, seed: int) -> int:
    """The best of 1, 2, 4... entries a class, but at least `least` in all."""
    rows = _sample(classes, np.random.default_rng(seed))
    sizes = [len(np.unique(classes))]
    while sizes[0] < least:
        sizes[0] *= 2
    while 2 * sizes[-1] <= min(len(rows) // LEAST_ROWS_AN_ENTRY, max(MOST_ENTRIES, 4 * sizes[0])):
        sizes.append(2 * sizes[-1])
    if len(sizes) == 1:
        return sizes[0]

    folds = np.arange(len(rows)) % FOLDS  # The rows are sorted by class, so each fold has its share of each.
    tested = range(min(FOLDS, -(-ENOUGH_TESTED_ROWS * FOLDS // len(rows))))
    splits = [(rows[folds != fold], rows[folds == fold]) for fold in tested]
    held_out = np.concatenate([unseen for _, unseen in splits])
    scores: list[float] = []
    for size in sizes:
        found = np.concatenate([trial(known, unseen, size) for known, unseen in splits])
        scores.append(np.average(found == classes[held_out], weights=weights[held_out]))
        if len(scores) - _first_near_best(np.array(scores)) > PATIENCE:
            break
    # Each score is noisy, so its neighbours' count half as much as its own.
    return sizes[_first_near_best(np.convolve(np.pad(scores, 1, "edge"), [0.25, 0.5, 0.25], "valid"))]


def _sample(classes: Integers, generator: "np.random.Generator") -> Integers:
    """About `MOST_ROWS` rows at most, with some of every class, sorted by class."""
    counts = np.bincount(classes)
    kept = np.ceil(counts * min(1, MOST_ROWS / len(classes))).astype(int)
    order = np.lexsort([generator.random(len(classes)), classes])
    ranks = np.arange(len(classes)) - np.repeat(np.cumsum(counts) - counts, counts)
    return order[ranks < np.repeat(kept, counts)]


def _first_near_best(scores: Array) -> int:
    return int(np.argmax(scores >= scores.max() - LEAST_GAIN))
