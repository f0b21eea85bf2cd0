"""Splits a text table into cells, and reads numbers as people in different countries write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, filterfalse, islice
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from vqimage.core.arrays import Array, Floats
from vqimage.core.errors import FileError

DELIMITERS = "\t;,| "
# The delimiter and the layout are guessed from this many rows.
TRIAL_ROWS = 200
# Cells that show the decimal mark may be rare, so it is looked for in many more.
TELLING_ROWS = 20_000
ARFF_HEAD = 100_000
MARKDOWN_FENCE = "```"
SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
# Among words, "none" and "-" are values like any other.
NO_TEXT = {"", "?", "NA", "N/A", "NaN", "nan", "null", "NULL", *SPREADSHEET_ERRORS}
MISSING = {"none", "-", *map(str.lower, NO_TEXT)}
LARGEST_NUMBER = 1e150
WITH_A_UNIT = re.compile(r"[-+]?([$€£¥]?) ?[-+]?[0-9][0-9.,]* ?([^0-9]{0,8})")
PLAIN = {mark: re.compile(f"[-+0-9eE{mark or ''}]*") for mark in (".", ",", None)}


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
    """The rows that hold something, and the delimiter that splits them best."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(f'line {line} is not UTF-8 text: save the table as "CSV UTF-8"') from None
    if "\0" in text:
        raise FileError('the file is not UTF-8 text: save the table as "CSV UTF-8"')
    if re.search(r"^@relation\s", text[:ARFF_HEAD], re.IGNORECASE | re.MULTILINE):
        raise FileError("the file is in Weka's ARFF format: save it as CSV, or keep only the lines below @data")
    delimiter = max(DELIMITERS, key=lambda candidate: _merit(list(islice(_rows(text, candidate), TRIAL_ROWS))))
    return list(_rows(text, delimiter)), delimiter


def is_number(cell: str) -> bool:
    return any(grammar.fullmatch(cell) for grammar in GRAMMARS.values())


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, among the first rows that have numbers if there are any."""
    sample = rows[:TRIAL_ROWS]
    widths = Counter(len(row.cells) for row in [row for row in sample if any(map(is_number, row.cells))] or sample)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def decimal_mark(columns: Iterable[list[str]]) -> str | None:
    """The mark that most of the telling cells use. "1.234" tells nothing, so there may be none."""
    telling = Counter[str]()
    marked = (filterfalse(str.isdigit, dict.fromkeys(column[:TELLING_ROWS])) for column in columns)
    for cell in islice(chain.from_iterable(marked), TELLING_ROWS):
        marks = [mark for mark, grammar in GRAMMARS.items() if grammar.fullmatch(cell)]
        telling.update(marks if len(marks) == 1 else ())
    return max(telling, key=telling.__getitem__, default=None)


def number(cell: str, mark: str) -> float | None:
    """NaN if the cell is missing, and None if it is no number."""
    if GRAMMARS[mark].fullmatch(cell):
        value = float(cell.translate(TO_PYTHON[mark]))
        return value if abs(value) < LARGEST_NUMBER else None
    return float("nan") if is_missing(cell) else None


def label_number(label: str) -> float | None:
    """A label has no thousands separators, so either mark is a decimal mark."""
    return number(label.replace(",", "."), ".")


def is_truth(cell: str) -> bool:
    return cell.lower() in ("false", "true")


def plain_numbers(column: list[str], mark: str | None) -> Floats | None:
    """The fast way to read a column. None if a cell is missing, is no number, or has a thousands separator."""
    if not PLAIN[mark].fullmatch("".join(column)):
        return None
    try:
        values = np.array([cell.replace(",", ".") for cell in column] if mark == "," else column, float)
    except ValueError:
        return None
    return values if np.abs(values).max() < LARGEST_NUMBER else None


def have_a_unit(values: list[str]) -> bool:
    """Whether all are numbers with one and the same unit, as "$12" and "5.1 cm" are."""
    units = {found and found.groups() for found in map(WITH_A_UNIT.fullmatch, values)}
    return len(units) == 1 and any(units.pop() or ())


def category(cell: str) -> str:
    """Text in one spelling. A missing value is "", and a spreadsheet's TRUE is Python's True."""
    if cell in NO_TEXT:
        return ""
    return cell.lower() if is_truth(cell) else normalize("NFC", cell)


def labels(column: list[str]) -> Array:
    """Whole numbers are compared as numbers, so that 1 and 1.0 are one class. A missing label is ""."""
    spellings = {label: normalize("NFC", label) for label in set(column) - NO_TEXT}
    numbers = {label: label_number(label) for label in spellings}
    are_codes = any(re.match(r"0\d|[^.,]{16}", label) for label in spellings)  # 007, or too long for a float.
    if not are_codes and all(value is not None and value % 1 == 0 for value in numbers.values()):
        spellings = {label: str(int(value or 0)) for label, value in numbers.items()}
    # An array of fixed-width strings would give every row the room of the longest label.
    return np.array([spellings.get(label, "") for label in column], object)


def _rows(text: str, delimiter: str) -> Iterable[Row]:
    lines = io.StringIO(text, newline=None)
    spaced = (re.sub("^# +", "#", line.expandtabs().strip()) for line in lines)
    reader = csv.reader(spaced if delimiter == " " else lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            stripped = list(map(str.strip, cells))
            if not all(map(is_missing, stripped)) and not stripped[0].startswith(MARKDOWN_FENCE):
                yield Row(reader.line_num, stripped)
    except csv.Error as error:
        raise FileError(f"line {reader.line_num}: {error}") from None


def _merit(rows: list[Row]) -> tuple[int, int]:
    """How well a delimiter splits: the numbers that it brings out, then the cells.

    A wrong one may bring out a stray number from a table of words, so fewer than one in four rows count as none.
    """
    width = usual_width(rows)
    fitting = [row.cells for row in rows if len(row.cells) == width]
    numbers = sum(sum(map(is_number, cells)) for cells in fitting)
    return numbers if 4 * numbers >= len(rows) else 0, len(fitting) * (width - 1)
