"""The report on classifying a table: one HTML page that needs nothing else."""

from typing import Any

import numpy as np

from vqimage.classify.explanation import Explanation, learned_plane
from vqimage.classify.model import Model
from vqimage.classify.validation import Examples, Validation
from vqimage.comparison.pages import render
from vqimage.core.arrays import Integers
from vqimage.core.codebook import Epoch

MOST_DOTS = 3000
LEAST_DOTS_A_CLASS = 50
MOST_CONFUSED_CLASSES = 60
PLANE_SIZE = (800, 500)
PLANE_MARGIN = 16
# A few far rows would squeeze the rest into a corner, so this share at each side may fall outside the picture.
OUTLYING_SHARE = 0.002
# Hues this many degrees apart stay distinct for the longest.
GOLDEN_ANGLE = 137.5


def classifier_report(
    name: str, notes: list[str], results: list[Validation], examples: Examples, model: Model, explanation: Explanation
) -> bytes:
    """`model` is the one that is explained, trained on all the examples."""
    shown = next(result for result in results if result.method == model.method)
    return render(
        "classifier.html",
        name=name,
        notes=notes,
        results=results,
        classes=examples.classes.tolist(),
        counts=np.bincount(examples.numbers).tolist(),
        colors=[_color(number) for number in range(len(examples.classes))],
        explanation=explanation,
        confusion=_confusion(examples, shown.found),
        curve=_curve(model.voters.book.history),
        plane=_plane(examples, model, with_prototypes=bool(explanation.prototypes)),
    )


def _color(number: int) -> str:
    return f"oklch({(60, 74, 48)[number // 5 % 3]}% 0.16 {(250 + number * GOLDEN_ANGLE) % 360:.0f})"


def _confusion(examples: Examples, found: Integers) -> list[list[int]]:
    count = len(examples.classes)
    if count > MOST_CONFUSED_CLASSES:
        return []
    matrix: list[list[int]] = (
        np.bincount(examples.numbers * count + found, minlength=count**2).reshape(count, -1).tolist()
    )
    return matrix


def _curve(history: tuple[Epoch, ...]) -> dict[str, Any] | None:
    """Each epoch's place in a square of side 1, and the error at its top, which is a multiple of 2%."""
    if not history:
        return None
    top = max(np.ceil(50 * max(epoch.error for epoch in history)), 1) / 50
    return {"top": top, "places": [(epoch.number / max(len(history) - 1, 1), epoch.error / top) for epoch in history]}


def _plane(examples: Examples, model: Model, *, with_prototypes: bool) -> dict[str, Any]:
    """Places in the picture, each with its class. Both axes have one scale, so that distances can be read."""
    counts = np.bincount(examples.numbers)
    chances = np.maximum(MOST_DOTS / len(examples.numbers), min(LEAST_DOTS_A_CLASS, MOST_DOTS / len(counts)) / counts)
    generator = np.random.default_rng(0)
    drawn = generator.permutation(np.flatnonzero(generator.random(len(examples.numbers)) < chances[examples.numbers]))
    points, book = model.scaling.apply(examples.rows[drawn]), model.voters.book
    plane = learned_plane(book, points)
    dots, entries = points @ plane.T, book.vectors[: len(book) * with_prototypes] @ plane.T
    corners = np.vstack([np.quantile(dots, [OUTLYING_SHARE, 1 - OUTLYING_SHARE], axis=0, method="nearest"), entries])
    low, high, size = corners.min(axis=0), corners.max(axis=0), np.array(PLANE_SIZE)
    scale = np.array([1, -1]) / (np.max((high - low) / (size - 2 * PLANE_MARGIN)) or 1)
    dots, entries = (((part - (low + high) / 2) * scale + size / 2).round(1).tolist() for part in (dots, entries))
    return {
        "size": PLANE_SIZE,
        "dots": list(zip(dots, examples.numbers[drawn].tolist(), strict=True)),
        "entries": list(zip(entries, model.voters.classes.tolist(), strict=False)),
    }
