"""How well a palette's entries tell the classes of a mask apart, on pixels whose labels no learner saw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vqimage.core.arrays import Array, Integers
from vqimage.files.masks import Mask
from vqimage.palette.indexed import IndexedImage

# The image is cut into this many blocks a side, and of those that a class lies in, one in `HELD_OUT_EVERY` is held out.
BLOCKS, HELD_OUT_EVERY = 12, 4


class Prediction(NamedTuple):
    """Each pixel's nearest entry, and the number of each entry's class."""

    image: IndexedImage
    entry_classes: Integers


@dataclass(frozen=True)
class Split:
    """Which pixels of a mask are for training, and which are held out."""

    mask: Mask
    training: Array
    held_out: Array

    @classmethod
    def of(cls, mask: Mask) -> Split:
        if len(mask.classes) < 2:
            raise ValueError("labels has only one class, so there is nothing to tell apart")
        held_out = np.zeros(mask.numbers.shape, bool)
        for number in range(len(mask.classes)):
            rows, columns = np.nonzero(mask.numbers == number)
            held_out[rows, columns] = _held_out(rows, columns, held_out.shape)
        if not held_out.any():
            raise ValueError("labels covers too little of the image to train on and to test")
        return cls(mask, (mask.numbers >= 0) & ~held_out, held_out)

    @property
    def names(self) -> list[str]:
        return [str(name) for name in self.mask.classes.tolist()]

    @property
    def commonest(self) -> int:
        return int(np.bincount(self.mask.numbers[self.training]).argmax())

    def predict(self, image: IndexedImage) -> Prediction:
        """An entry without a class of its own takes the one that it serves most in training, or else the commonest."""
        count, labels = len(self.mask.classes), image.palette.labels
        cells = image.indices[self.training].astype(np.intp) * count + self.mask.numbers[self.training]
        votes = np.bincount(cells, minlength=len(image.palette) * count).reshape(-1, count)
        classes = np.where(votes.any(axis=1), votes.argmax(axis=1), self.commonest)
        if labels is not None:
            classes = np.array([voted if own is None else own for own, voted in zip(labels, classes, strict=True)])
        return Prediction(image, classes)

    def scores(self, prediction: Prediction) -> tuple[dict[str, float], dict[str, float]]:
        """Both accuracies, and the recall of each class that has held-out pixels."""
        return self._scores(prediction.entry_classes[prediction.image.indices[self.held_out]])

    def baseline(self) -> dict[str, object]:
        """The scores for always naming the commonest class."""
        accuracies, recall = self._scores(np.array(self.commonest))
        return {"class": self.names[self.commonest], **accuracies, "recall": recall}

    def _scores(self, predicted: Integers) -> tuple[dict[str, float], dict[str, float]]:
        truth, names = self.mask.numbers[self.held_out], self.names
        totals, found = np.bincount(truth), np.bincount(truth, predicted == truth)
        recall = {names[number]: float(found[number] / totals[number]) for number in np.flatnonzero(totals)}
        balanced = sum(recall.values()) / len(recall)
        return {"balanced_accuracy": balanced, "accuracy": float(found.sum() / totals.sum())}, recall


def _held_out(rows: Integers, columns: Integers, shape: tuple[int, ...]) -> Array:
    """Which of one class's pixels are held out: whole blocks, since its neighbours would give a pixel away.

    The blocks are made smaller while the class lies in too few.
    """
    across = BLOCKS
    while True:
        cells = rows * across // shape[0] * across + columns * across // shape[1]
        blocks, places, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        if len(blocks) >= HELD_OUT_EVERY or across >= max(shape):
            break
        across *= 2
    # Taken by size, so that the part held out is not just the slivers at a shape's edge.
    ranks = np.argsort(np.lexsort([np.random.default_rng(0).permutation(len(blocks)), -sizes]))
    return np.asarray(ranks[places] % HELD_OUT_EVERY == 1)
