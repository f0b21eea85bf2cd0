"""Palettes learned from pixels that have classes."""

import numpy as np

from vqimage.color.pixels import is_opaque, packed
from vqimage.color.space import Space
from vqimage.core.arrays import Bytes, Integers, sums_by
from vqimage.core.codebook import CodeBook
from vqimage.core.search import nearest
from vqimage.learners.base import Learner
from vqimage.palette.histogram import numbered
from vqimage.palette.palette import Palette

SAMPLES = 16_000
LEAST_PIXELS_A_CLASS = 200


def learn_labelled(colors: Bytes, numbers: Integers, size: int, learner: Learner, space: Space) -> Palette:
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

    book = learner.learn(points, size, weights=weights, labels=classes)
    if book.projection is not None:  # Pixels are mapped by plain distance, so the entries must be right without it.
        from vqimage.learners.lvq import LVQ

        book = LVQ().train(CodeBook(book.vectors, book.labels), points, weights=weights, labels=classes)
    entries = space.colors(book.vectors)
    shares = sums_by(nearest(points, space.points(entries)[:, :channels].copy())[0], weights, len(entries))
    order = np.argsort(-shares, kind="stable")
    return Palette(entries[order], shares[order], np.asarray(book.labels)[order])
