"""Reads a table of numbers with one column of labels, as people save them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

import numpy as np

from vqimage.core.arrays import Array, Floats
from vqimage.files import cells
from vqimage.files.cells import TRIAL_ROWS, Row, is_missing, is_number
from vqimage.files.errors import FileError

LARGEST_TABLE = 500_000_000
LABEL_NAMES = ("label", "class", "target", "species", "category", "outcome")
ROW_NAMES = ("", "id", "index", "row", "no", "no.", "#", "unnamed: 0")
NO_LABEL = ("", "?")


@dataclass(frozen=True)
class Columns:
    """Which columns of a training table were used, so that later tables can be read alike."""

    width: int
    features: list[int]
    label: int
    names: list[str] | None


@dataclass
class Table:
    """The cells below any title and header. `notes` gathers what the user should know of how they were read."""

    rows: list[Row]
    names: list[str] | None
    delimiter: str
    decimal: str | None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, *, header: bool | None = None, decimal: str | None = None) -> "Table":
        if path.stat().st_size > LARGEST_TABLE:
            raise FileError(f"the file is past the limit of {LARGEST_TABLE // 10**6} MB")
        rows, delimiter = cells.split(path.read_bytes())
        width = cells.usual_width(rows)
        rows = [row for row in rows if not (row.cells[0].startswith("#") and sum(map(bool, row.cells)) < width / 2 + 1)]
        numeric = _numeric_columns([row for row in rows if len(row.cells) == width])
        if not numeric:
            raise FileError("the file has no column of numbers")

        start = next((place for place, row in enumerate(rows) if _is_data(row, numeric, width)), 0)
        above = rows[start - 1].cells if start else []
        titled = sum(map(bool, above)) > width / 2 or len(above) == width == 1
        if not titled and (header or (header is None and _looks_numbered(rows[start:], numeric))):
            start, above, titled = start + 1, rows[start].cells, True
        names = _names(above, rows[-1], width) if titled else None
        body = [_fitted(row, width) for row in rows[start:] if not (titled and row.cells == above)]
        if not body:
            raise FileError("the file has no rows below its header")
        used = [
            column for column in range(width) if (names and names[column]) or any(row.cells[column] for row in body)
        ]
        if len(used) < width:
            body = [Row(row.number, [row.cells[column] for column in used]) for row in body]
        return cls(body, names and [names[column] for column in used], delimiter, decimal)

    @property
    def width(self) -> int:
        return len(self.rows[0].cells)

    def for_training(self, label: str | None, ignored: Sequence[str]) -> tuple[Floats, Array, Columns]:
        skipped = {self._find(column) for column in ignored}
        skipped |= self._naming_columns(set(range(self.width)) - skipped - {label and self._find(label)})
        remaining = [column for column in range(self.width) if column not in skipped]
        label_column = self._guess_label(remaining) if label is None else self._find(label)
        features = [column for column in remaining if column != label_column]
        if not features:
            raise FileError("the table has no column of numbers beside its labels")

        values, labels = self._numbers(features), self._labels(label_column)
        known = ~np.isin(labels, NO_LABEL)
        if not known.any():
            raise FileError(f"{self._title(label_column)} has no labels")
        if not known.all():
            self.notes.append(
                f"left out {np.sum(~known)} rows without a label, first row {self.rows[known.argmin()].number}"
            )
        classes, counts = np.unique(labels[known], return_counts=True)
        if lone := classes[counts == 1].tolist():
            self.notes.append(f"only one row has the label {', '.join(map(repr, lone[:5]))}{', ...' * (len(lone) > 5)}")
        return values[known], labels[known], Columns(self.width, features, label_column, self.names)

    def for_predicting(self, columns: Columns) -> tuple[Floats, Array | None]:
        """The rows, and their labels if they have any. Columns go by name if both tables have names."""
        if self.names and columns.names and self.names != columns.names:
            wanted, own = ([_key(name) for name in names] for names in (columns.names, self.names))
            for column in columns.features:
                if own.count(wanted[column]) != 1 or wanted.count(wanted[column]) != 1:
                    raise FileError(f"the model needs one column named {columns.names[column]!r}")
            features = [own.index(wanted[column]) for column in columns.features]
            label = own.index(wanted[columns.label]) if wanted[columns.label] in own else None
        elif self.width == columns.width:
            features, label = columns.features, columns.label
        elif self.width == len(columns.features):
            features, label = list(range(self.width)), None
        elif self.width == columns.width - 1:
            features, label = [column - (column > columns.label) for column in columns.features], None
        else:
            raise FileError(f"the table has {self.width} columns, and the model needs {len(columns.features)} features")
        return self._numbers(features), None if label is None else self._labels(label)

    def _column(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def _title(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({self.names[column]!r})" if self.names and self.names[column] else "")

    def _find(self, column: str) -> int:
        names = [_key(name) for name in self.names or ()]
        if _key(column) in names:
            return names.index(_key(column))
        if re.fullmatch(r"-?[0-9]+", column) and 1 <= abs(int(column)) <= self.width:
            return int(column) - 1 if int(column) > 0 else self.width + int(column)
        choices = f"one of {', '.join(map(repr, self.names))}, or " if self.names else ""
        raise FileError(f"there is no column {column!r}: give {choices}a number from 1 to {self.width}")

    def _naming_columns(self, columns: set[int]) -> set[int]:
        """Row names and numbers say nothing about new rows, and in a sorted table they give the labels away."""
        numeric, found = _numeric_columns(self.rows), set()
        for column in sorted(columns):
            named_so = bool(self.names) and _key((self.names or [])[column]) in ROW_NAMES
            if (named_so or (column not in numeric and len(self.rows) > 10)) and len(set(self._column(column))) == len(
                self.rows
            ):
                self.notes.append(f"left out {self._title(column)}, which only names the rows")
                found.add(column)
        return found

    def _guess_label(self, columns: list[int]) -> int:
        numeric = _numeric_columns(self.rows)
        texts = [
            column for column in columns if column not in numeric and not all(map(is_missing, self._column(column)))
        ]
        named = [column for column in columns if self.names and _key(self.names[column]) in LABEL_NAMES]
        few = [
            column
            for column in columns[-1:] + columns[:1]
            if len(set(self._column(column))) <= max(2, len(self.rows) ** 0.5)
        ]
        candidates = named if len(named) == 1 else texts or few[:1]
        if len(candidates) != 1:
            doubt = (
                f"{' and '.join(map(self._title, candidates))} hold text"
                if candidates
                else "no column looks like labels"
            )
            raise FileError(f"{doubt}: name the labels with --label, and any column to leave out with --ignore")
        self.notes.append(f"the labels are in {self._title(candidates[0])}")
        return candidates[0]

    def _labels(self, column: int) -> Array:
        """Labels that are numbers are compared as numbers, so that 1 and 1.0 are one class."""
        labels, spellings = [normalize("NFC", label) for label in self._column(column)], {}
        distinct = [label for label in dict.fromkeys(labels) if label not in NO_LABEL]
        if all(re.fullmatch(r"[-+]?(0|[1-9][0-9]*)([.,]0*)?", label) for label in distinct):
            spellings = {label: str(int(re.split("[.,]", label)[0])) for label in distinct}
        return np.array([spellings.get(label, label) for label in labels])

    def _numbers(self, columns: list[int]) -> Floats:
        texts = [self._column(column) for column in columns]
        distinct = dict.fromkeys(cell for column in texts for cell in column)
        mark = self.decimal or cells.decimal_mark(distinct)
        # With no telling cell, "1,234" is in doubt, and so is "1.234" between semicolons.
        doubtful = "" if mark else ".," if self.delimiter == ";" else ","
        values = {cell: cells.number(cell, mark or ".") for cell in distinct}
        faulty = {cell for cell, value in values.items() if value is None or any(sign in cell for sign in doubtful)}
        for row in self.rows if faulty else ():
            for column in columns:
                if (cell := row.cells[column]) in faulty:
                    where = f"row {row.number}, {self._title(column)}: {cell[:40]!r}"
                    if values[cell] is not None:
                        raise FileError(f"{where} is ambiguous: give the decimal mark with --decimal")
                    raise FileError(f"{where} is not a number{self._hint(cell, column, mark)}")
        numbers = np.array([list(map(values.__getitem__, column)) for column in texts], float).T.copy()
        if missing := np.isnan(numbers).sum():
            self.notes.append(f"filled {missing} missing cells with their column's mean in the training rows")
        return numbers

    def _hint(self, cell: str, column: int, mark: str | None) -> str:
        if is_number(cell):
            return f" with the table's decimal mark, {mark!r}"
        return "" if column in _numeric_columns(self.rows) else f"; --ignore {column + 1} leaves that column out"


def _names(header: list[str], row: Row, width: int) -> list[str]:
    unnamed_first = len(header) == width - 1 and row.cells[-1]  # R leaves its row names out of the header.
    return ([""] * bool(unnamed_first) + header + [""] * width)[:width]


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _numeric_columns(rows: list[Row]) -> set[int]:
    sample = rows[:: len(rows) // TRIAL_ROWS + 1]
    columns = enumerate(zip(*(row.cells for row in sample), strict=True))
    return {
        place
        for place, column in columns
        if 2 * sum(map(is_number, column)) >= max(1, sum(not is_missing(cell) for cell in column))
    }


def _is_data(row: Row, numeric: set[int], width: int) -> bool:
    """Loosely, so that a first row with a fault is reported and not taken for a title."""
    filled = [row.cells[column] for column in numeric if column < len(row.cells) and not is_missing(row.cells[column])]
    if len(row.cells) == width and not filled:
        return any(cell and is_missing(cell) for cell in row.cells)
    return (
        len(row.cells) > width / 2
        and 2 * sum(map(is_number, row.cells)) >= max(len(filled), 1)
        and (len(row.cells) == width or sum(map(is_number, row.cells)) > 1)
    )


def _looks_numbered(rows: list[Row], numeric: set[int]) -> bool:
    """Whether the first row is a header of numbers such as 0, 1, 2 or 2020, 2021, 2022, which the next is not."""

    def counts_up(row: Row) -> bool:
        numbers = [
            int(cell)
            for column, cell in enumerate(row.cells)
            if column in numeric and cell.isdecimal() and len(cell) < 9
        ]
        return len(numbers) >= max(len(numeric) - 1, 3) and numbers == list(
            range(numbers[0], numbers[0] + len(numbers))
        )

    return counts_up(rows[0]) and not any(map(counts_up, rows[1:TRIAL_ROWS]))


def _fitted(row: Row, width: int) -> Row:
    if len(row.cells) < width or any(row.cells[width:]):
        raise FileError(f"row {row.number} has {len(row.cells)} cells, where the others have {width}")
    return row if len(row.cells) == width else Row(row.number, row.cells[:width])
