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
    points, weights, classes = _sample(colors, numbers, counts, space)
    channels = points.shape[1]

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
    shares = sums_by(nearest(points, _points(space, entries, channels))[0], weights, len(entries))
    return Palette(entries, shares, labels).by_share()


def _sample(colors: Bytes, numbers: Integers, counts: Integers, space: Space) -> _Examples:
    """The distinct pairs of colour and class in a sample, each weighing the pixels that it stands for."""
    # A class of a few pixels would slip through an even sample.
    chances = (LEAST_PIXELS_A_CLASS / np.maximum(counts, 1)).clip(SAMPLES / len(numbers)).clip(0, 1)[numbers]
    drawn = np.random.default_rng(0).random(len(numbers), np.float32) < chances
    codes, (firsts, _) = numbered(numbers[drawn].astype(np.uint64) << 32 | packed(colors[drawn]))
    points = _points(space, colors[drawn][firsts], channels=3 if is_opaque(colors) else 4)
    return _Examples(points, sums_by(codes, 1 / chances[drawn]), numbers[drawn][firsts])


def _points(space: Space, colors: Bytes, channels: int) -> Floats:
    return space.points(colors)[:, :channels].copy()


def _serve_opaque(book: CodeBook, points: Floats, weights: Floats) -> Array:
    """Which entries must be opaque, since opaque pixels take no others.

    They are those that serve mostly opaque pixels, and in each class the one that serves the most of them.
    """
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
    pool, entries = (_points(space, some, channels) for some in (unpacked(colors), start[order]))
    labels, taken = labels[order], np.zeros(0, int)
    for entry in range(len(entries)):
        free = np.delete(np.arange(len(pool)), taken)
        choices = free[np.argsort(((pool[free] - entries[entry]) ** 2).sum(axis=1), kind="stable")[:ALLOWED_CHOICES]]
        taken = np.append(taken, choices[np.argmax(examples.merits(entries, labels, entry, pool[choices]))])
        entries[entry] = pool[taken[-1]]
    useful = _without_harmful(examples, pool[taken], labels)
    return unpacked(colors[taken[useful]]), labels[useful]


def _without_harmful(examples: _Examples, entries: Floats, labels: Integers) -> Integers:
    """The places of the entries that stay. The most harmful goes first, and the last of a class never does."""
    kept = np.arange(len(entries))
    while True:
        left, classes = entries[kept], labels[kept]
        merits = [
            examples.merits(left, classes, entry, left[[entry]])[0] if np.sum(classes == label) > 1 else 0
            for entry, label in enumerate(classes)
        ]
        if min(merits) >= -LEAST_HARM * examples.weights.sum():
            return kept
        kept = np.delete(kept, np.argmin(merits))
