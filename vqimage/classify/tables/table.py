"""Reads a table of numbers with one column of labels, as people save them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from unicodedata import normalize

import numpy as np

from vqimage.classify.tables import cells
from vqimage.classify.tables.cells import Row, is_missing, is_number
from vqimage.classify.tables.layout import LABEL_NAMES, counts_up, lay_out, numeric_columns
from vqimage.core.arrays import Array, Floats
from vqimage.core.errors import FileError

LARGEST_TABLE = 500_000_000
ROW_NAMES = re.compile(r"|(.* )?id|index|row|no\.?|#|unnamed: 0")
# In a shorter table, a column may be all different or count up by chance.
FEWEST_TELLING_ROWS = 11
NO_LABEL = ("", "?", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL")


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
    def read(
        cls, path: Path, *, header: bool | None = None, decimal: str | None = None, like: Columns | None = None
    ) -> "Table":
        """`like` describes the training table, if this one has new rows."""
        if path.stat().st_size > LARGEST_TABLE:
            raise FileError(f"the file is past the limit of {LARGEST_TABLE // 10**6} MB")
        rows, delimiter = cells.split(path.read_bytes())
        names, body, skipped = lay_out(rows, header, (like.names or ()) if like else None)
        notes = [f"skipped {len(skipped)} rows that hold no data, first row {skipped[0].number}"] if skipped else []
        return cls(body, names, delimiter, decimal, notes)

    @property
    def width(self) -> int:
        return len(self.rows[0].cells)

    def for_training(self, label: str | None, ignored: Sequence[str]) -> tuple[Floats, Array, Columns]:
        used = self._used_columns()
        remaining = self._without(used, label, ignored)
        remaining = [column for column in remaining if not self._names_rows(column, len(remaining))]
        label_column = self._find(label) if label else self._guess_label(remaining)
        features = [column for column in remaining if column != label_column]
        if not features:
            raise FileError("the table has no column of numbers beside its labels")

        values, labels = self._numbers(features), self._labels(label_column)
        known = labels != ""
        if not known.any():
            raise FileError(f"{self._title(label_column)} has no labels")
        if not known.all():
            first = self.rows[known.argmin()].number
            self.notes.append(f"left out {np.sum(~known)} rows without a label, first row {first}")
        classes, counts = np.unique(labels[known], return_counts=True)
        if lone := classes[counts == 1].tolist():
            self.notes.append(f"only one row has the label {shorten(', '.join(map(repr, lone)), 80)}")
        width = used[-1] + 1
        return values[known], labels[known], Columns(width, features, label_column, self.names and self.names[:width])

    def for_predicting(
        self, columns: Columns, label: str | None = None, ignored: Sequence[str] = ()
    ) -> tuple[Floats, Array | None]:
        """The rows, and their labels if they have any: "" for a row without one."""
        if self.names and columns.names and self.names != columns.names:
            features, label_column = self._by_name(columns, columns.names)
        else:
            features, label_column = self._by_place(columns, label, ignored)
        label_column = self._find(label) if label else label_column
        return self._numbers(features), None if label_column is None else self._labels(label_column)

    def _by_name(self, columns: Columns, names: list[str]) -> tuple[list[int], int | None]:
        wanted, own = list(map(_key, names)), list(map(_key, self.names or ()))
        for column in columns.features:
            if own.count(wanted[column]) != 1 or wanted.count(wanted[column]) != 1:
                raise FileError(f"the model needs one column named {names[column]!r}")
        label = own.index(wanted[columns.label]) if wanted[columns.label] in own else None
        return [own.index(wanted[column]) for column in columns.features], label

    def _by_place(self, columns: Columns, label: str | None, ignored: Sequence[str]) -> tuple[list[int], int | None]:
        """The features alone, or the training table's columns with or without its labels."""
        # Blank columns at the end may be missing values, or only delimiters.
        for width in range(self.width, self._used_columns()[-1], -1):
            own = self._without(range(width), label, ignored)
            if len(own) == columns.width:
                return [own[column] for column in columns.features], own[columns.label]
            if len(own) == len(columns.features):
                return own, None
            if len(own) == columns.width - 1:
                return [own[column - (column > columns.label)] for column in columns.features], None
        raise FileError(f"the table has {len(own)} columns, and the model needs {len(columns.features)} features")

    def _used_columns(self) -> list[int]:
        named = self.names or [""] * self.width
        return [column for column in range(self.width) if named[column] or any(row.cells[column] for row in self.rows)]

    def _without(self, columns: Iterable[int], label: str | None, ignored: Sequence[str]) -> list[int]:
        places = set(map(self._find, [*ignored, label] if label else ignored))
        return [column for column in columns if column not in places]

    @cached_property
    def _numeric(self) -> set[int]:
        return numeric_columns(self.rows)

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

    def _names_rows(self, column: int, columns_left: int) -> bool:
        """Row names and numbers say nothing about new rows, and in a sorted table they give the labels away."""
        values = self._column(column)
        titled_so = self.names and ROW_NAMES.fullmatch(_key(self.names[column]))
        numbers_them = columns_left > 2 and values[0] in ("0", "1") and counts_up(values)
        looks_so = len(values) >= FEWEST_TELLING_ROWS and (numbers_them or column not in self._numeric)
        if found := bool(titled_so or looks_so) and len(set(values)) == len(values):
            self.notes.append(f"left out {self._title(column)}, which only names the rows")
        return found

    def _guess_label(self, columns: list[int]) -> int:
        filled = [column for column in columns if not all(map(is_missing, self._column(column)))]
        texts = [column for column in filled if column not in self._numeric]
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
        """Whole numbers are compared as numbers, so that 1 and 1.0 are one class. A missing label is ""."""
        labels = self._column(column)
        spellings = {label: normalize("NFC", label) for label in set(labels).difference(NO_LABEL)}
        numbers = {label: cells.number(label.replace(",", "."), ".") for label in spellings}
        are_codes = any(re.match(r"0\d|[^.,]{16}", label) for label in spellings)  # 007, or too long for a float.
        if not are_codes and all(number is not None and number % 1 == 0 for number in numbers.values()):
            spellings = {label: f"{number:.0f}" for label, number in numbers.items()}
        return np.array([spellings.get(label, "") for label in labels])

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
        return "" if column in self._numeric else f"; --ignore {column + 1} leaves that column out"


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
