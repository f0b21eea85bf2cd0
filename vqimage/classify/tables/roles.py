"""Tells by its cells whether a column names the rows, holds measurements, or may hold the labels."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from vqimage.classify.tables import cells

ID_TITLE = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z0-9](ID|Id)")
ROW_NUMBER_TITLE = re.compile(r"|index|row|no\.?|#|unnamed: 0", re.IGNORECASE)
# In a shorter table, a column may be all different or count up by chance.
FEWEST_TELLING_ROWS = 11
# Serial numbers may have gaps and repeats, but they nearly fill their range, and nearly all differ.
LEAST_FILLED_RANGE, LEAST_DISTINCT_SHARE = 0.8, 0.95
# With this many different values, a column is a measurement.
FEWEST_MEASURED_VALUES = 21
# With this many, it may be a rating, such as 1 to 5.
FEWEST_SCALE_STEPS = 5
FEWEST_MIXED_TEXTS = 3


def are_ids(values: list[str], title: str | None, *, numeric: bool, first: bool) -> bool:
    """Row names and numbers say nothing about new rows, and in a sorted table they give the labels away."""
    if title is not None and ID_TITLE.fullmatch(title):
        return 2 * len(set(values)) > len(values)
    if title is not None and ROW_NUMBER_TITLE.fullmatch(title) and len(set(values)) == len(values):
        return True
    if len(values) < FEWEST_TELLING_ROWS or (numeric and not all(map(str.isdecimal, values))):
        return False
    distinct = len(set(values))
    if not numeric or distinct < LEAST_DISTINCT_SHARE * len(values):
        return distinct == len(values)
    numbers = np.array([float(value) for value in values])
    return bool(distinct >= LEAST_FILLED_RANGE * (np.ptp(numbers) + 1) or (first and np.all(np.diff(numbers) > 0)))


def are_measurements(counts: Mapping[str, int]) -> bool:
    """Whether would-be labels are numbers that take too many values to be classes."""
    numbers = list(map(cells.label_number, counts))
    if None in numbers:
        return False
    rows = sum(counts.values())
    if any(number and number % 1 for number in numbers):
        return len(counts) >= FEWEST_MEASURED_VALUES or len(counts) > max(rows / 2, FEWEST_SCALE_STEPS)
    return len(counts) >= max(FEWEST_MEASURED_VALUES, rows**0.5) and _has_a_tail(counts)


def before_dummies(columns: list[int], values: Sequence[list[str]]) -> list[int]:
    """Without the true/false columns at the end, if they are dummies: pandas puts there a column for each category."""
    truths = list(takewhile(lambda column: cells.is_truth(values[column][0]), reversed(columns[1:])))
    rows = zip(*(values[column] for column in truths), strict=True)
    trues_a_row = {sum(cell.lower() == "true" for cell in row) for row in rows}
    return columns[: -len(truths)] if len(truths) > 1 and len(trues_a_row) == 1 else columns


def label_candidates(columns: Mapping[int, list[str]], texts: Sequence[int]) -> list[int]:
    """The columns that could hold the labels, of which `texts` hold text. More than one is a doubt."""
    first, last = min(columns), max(columns)
    counts = {end: Counter(columns[end]) for end in (first, last)}
    few = [end for end in counts if 2 <= len(counts[end]) <= max(2, len(columns[end]) ** 0.5)]
    if list(texts) == [last]:
        return [last]
    if not texts and len(few) < 2:
        return few
    plausible = {end for end in few if end in texts or not _looks_like_a_feature(counts[end], columns)}
    if not texts:
        return [last] if plausible == {last} else few
    # Among many columns of words, text is no clue. By custom, a last column of two values is the label.
    worded = [column for column in texts if not cells.is_truth(columns[column][0])]
    if len(worded) >= FEWEST_MIXED_TEXTS and len(counts[last]) == 2 < len(counts[first]):
        return [last]
    return sorted({*texts, *plausible})


def _looks_like_a_feature(counts: Counter[str], columns: Mapping[int, list[str]]) -> bool:
    """A measurement, a count of something, or a rating on the scale that most of the columns use."""
    if not FEWEST_SCALE_STEPS <= len(counts) < FEWEST_MEASURED_VALUES:
        return len(counts) >= FEWEST_MEASURED_VALUES
    alike = sum(FEWEST_SCALE_STEPS * len(counts.keys() ^ set(values)) <= len(counts) for values in columns.values())
    return 2 * alike > len(columns) or (len(counts) > 2 * FEWEST_SCALE_STEPS and _has_a_tail(counts))


def _has_a_tail(counts: Mapping[str, int]) -> bool:
    """Whether a tenth of the values are met only once or twice."""
    return 10 * sum(count <= 2 for count in counts.values()) >= len(counts)
