"""Palettes learned from pixels that have classes."""

from typing import NamedTuple

import numpy as np

from vqimage.color.pixels import is_opaque, packed, unpacked
from vqimage.color.space import Space
from vqimage.core.arrays import Array, Bytes, Floats, Integers, sums_by
from vqimage.core.codebook import CodeBook
from vqimage.core.distinct import numbered
from vqimage.core.search import nearest
from vqimage.learners.base import Learner
from vqimage.palette.allowed import Allowed
from vqimage.palette.palette import Palette

SAMPLES = 16_000
LEAST_PIXELS_A_CLASS = 200
# An entry tries this many of the allowed colours that are nearest to it.
ALLOWED_CHOICES = 12
# One that then misclassifies this share of the pixels more than it helps is left out.
LEAST_HARM = 0.005


class _Examples(NamedTuple):
    points: Floats
    weights: Floats
    classes: Integers

    def merits(self, entries: Floats, labels: Integers, entry: int, places: Floats) -> list[float]:
        """For each of the places, how much more weight is classified rightly with `entry` there than without it."""
        if len(entries) == 1:
            return [0] * len(places)
        codes, distances = nearest(self.points, np.delete(entries, entry, axis=0))
        right_without = self.classes == np.delete(labels, entry)[codes]
        gains = self.weights * ((self.classes == labels[entry]).astype(float) - right_without)
        return [gains[nearest(self.points, place[None])[1] < distances].sum() for place in places]


def learn_labelled(
    colors: Bytes, numbers: Integers, size: int, learner: Learner, space: Space, allowed: Allowed | None = None
) -> Palette:
    """From (N, 4) colours and their classes' numbers. Each entry keeps its class. The largest share comes first."""
    counts = np.bincount(numbers)
    if np.count_nonzero(counts) > size:
        raise ValueError(f"labels has {np.count_nonzero(counts)} classes, which is more than colors ({size})")
    # A class of a few pixels would slip through an even sample.
    chances = (LEAST_PIXELS_A_CLASS / np.maximum(counts, 1)).clip(SAMPLES / len(numbers)).clip(0, 1)[numbers]
    drawn = np.random.default_rng(0).random(len(numbers), np.float32) < chances
    channels = 3 if is_opaque(colors) else 4
    codes, (firsts, _) = numbered(numbers[drawn].astype(np.uint64) << 32 | packed(colors[drawn]))
    points, weights = space.points(colors[drawn][firsts])[:, :channels].copy(), sums_by(codes, 1 / chances[drawn])
    classes = numbers[drawn][firsts]

    # By its pixels alone, a small class is cheapest to give up. Weighed as much as a large one, it takes too many.
    emphasis = weights * np.sqrt(counts.max() / counts[classes])
    book = learner.learn(points, size, weights=emphasis, labels=classes)
    if book.projection is not None:  # Pixels are mapped by plain distance, so the entries must be right without it.
        from vqimage.learners.lvq import LVQ

        book = LVQ().train(CodeBook(book.vectors, book.labels), points, weights=emphasis, labels=classes)
    entries = space.colors(book.vectors)
    if channels == 4:
        entries[:, 3] = np.where(_serve_opaque(book, points, weights), 255, entries[:, 3].clip(1))
    labels = np.asarray(book.labels)
    if allowed:
        entries, labels = _on_allowed(allowed, space, _Examples(points, emphasis, classes), entries, labels)
    shares = sums_by(nearest(points, space.points(entries)[:, :channels].copy())[0], weights, len(entries))
    return Palette(entries, shares, labels).by_share()


def _serve_opaque(book: CodeBook, points: Floats, weights: Floats) -> Array:
    """Opaque pixels take only opaque entries. So those must be that mostly serve them, and each class's foremost."""
    codes, labels = book.nearest(points)[0], np.asarray(book.labels)
    opaque, every = (sums_by(codes, weights * part, len(book)) for part in (points[:, 3] == 0, 1))
    foremost = (opaque * (labels[:, None] == labels)).max(axis=1)
    return np.asarray((opaque > 0) & ((2 * opaque >= every) | (opaque == foremost)))


def _on_allowed(
    allowed: Allowed, space: Space, examples: _Examples, start: Bytes, labels: Integers
) -> tuple[Bytes, Integers]:
    """Each entry in turn takes the free colour nearby that misclassifies the least. Those that then do harm go."""
    colors = allowed.around(start)
    if len(colors) < len(set(labels.tolist())):
        raise ValueError(f"labels has more classes than there are allowed colours for them ({len(colors)})")
    # The first entry of every class goes first, in case the colours run out.
    order = np.argsort(np.tril(labels[:, None] == labels).sum(axis=1), kind="stable")[: len(colors)]
    channels = examples.points.shape[1]
    pool, entries = (space.points(some)[:, :channels].copy() for some in (unpacked(colors), start[order]))
    labels, taken = labels[order], np.zeros(0, int)
    for entry in range(len(entries)):
        free = np.delete(np.arange(len(pool)), taken)
        choices = free[np.argsort(((pool[free] - entries[entry]) ** 2).sum(axis=1), kind="stable")[:ALLOWED_CHOICES]]
        taken = np.append(taken, choices[np.argmax(examples.merits(entries, labels, entry, pool[choices]))])
        entries[entry] = pool[taken[-1]]
    while True:
        merits = [
            examples.merits(pool[taken], labels, entry, pool[[row]])[0] if np.sum(labels == labels[entry]) > 1 else 0
            for entry, row in enumerate(taken)
        ]
        if min(merits) >= -LEAST_HARM * examples.weights.sum():
            return unpacked(colors[taken]), labels
        taken, labels = (np.delete(part, np.argmin(merits)) for part in (taken, labels))
