"""Splits a text table into cells, and reads numbers as people in different countries write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from vqimage.core.errors import FileError

DELIMITERS = "\t;,| "
TRIAL_ROWS = 200
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "-"}


def _grammar(mark: str, groupers: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{groupers}'’ \xa0\u202f]\d{{3}})+|\d+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
TO_PYTHON = {mark: str.maketrans(f"−{mark}", "-.", f"{other}'’ \xa0\u202f") for mark, other in (".,", ",.")}


class Row(NamedTuple):
    number: int
    """Its line in the file, counting from 1."""
    cells: list[str]


def split(data: bytes) -> tuple[list[Row], str]:
    """The rows that hold something, and the delimiter: the one that brings out the most numbers."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(f'line {line} is not UTF-8 text: save the table as "CSV UTF-8"') from None
    if "\0" in text:
        raise FileError('the file is not UTF-8 text: save the table as "CSV UTF-8"')
    delimiter = max(DELIMITERS, key=lambda candidate: _merit(list(islice(_rows(text, candidate), TRIAL_ROWS))))
    return list(_rows(text, delimiter)), delimiter


def is_number(cell: str) -> bool:
    return any(grammar.fullmatch(cell) for grammar in GRAMMARS.values())


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def usual_width(rows: list[Row]) -> int:
    """Of the rows that have numbers."""
    sample = rows[:TRIAL_ROWS]
    widths = Counter(len(row.cells) for row in [row for row in sample if any(map(is_number, row.cells))] or sample)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the telling cells use. "1.234" tells nothing, so there may be none."""
    telling = Counter[str]()
    for cell in islice((cell for cell in cells if not cell.isdigit()), 100 * TRIAL_ROWS):
        marks = [mark for mark, grammar in GRAMMARS.items() if grammar.fullmatch(cell)]
        telling.update(marks if len(marks) == 1 else ())
    return max(telling, key=telling.__getitem__, default=None)


def number(cell: str, mark: str) -> float | None:
    """NaN if the cell is missing, and None if it is no number."""
    if GRAMMARS[mark].fullmatch(cell):
        value = float(cell.translate(TO_PYTHON[mark]))
        return value if abs(value) < 1e150 else None
    return float("nan") if is_missing(cell) else None


def _rows(text: str, delimiter: str) -> Iterable[Row]:
    lines = io.StringIO(text, newline=None)
    spaced = (re.sub("^# +", "#", line.expandtabs().strip()) for line in lines)
    reader = csv.reader(spaced if delimiter == " " else lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if not all(map(is_missing, stripped := list(map(str.strip, cells)))) and not stripped[0].startswith("```"):
                yield Row(reader.line_num, stripped)
    except csv.Error as error:
        raise FileError(f"line {reader.line_num}: {error}") from None


def _merit(rows: list[Row]) -> int:
    width = usual_width(rows)
    return sum(sum(map(is_number, row.cells)) for row in rows if len(row.cells) == width)
