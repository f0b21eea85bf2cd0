"""Reads a table of numbers and text with one column of labels, as people save them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from vqimage.classify.tables import cells, roles
from vqimage.classify.tables.cells import Row, is_missing, is_number
from vqimage.classify.tables.features import Columns, indicators
from vqimage.classify.tables.layout import LABEL_NAMES, lay_out, numeric_columns
from vqimage.core.arrays import Array, Floats
from vqimage.core.errors import FileError

LARGEST_TABLE = 500_000_000
# Each category is a feature, so free text would swamp the rest and fill the memory.
MOST_CATEGORIES = 100
LONGEST_LIST = 120


class NewRows(NamedTuple):
    """`labels` and `ids` are None if the table has no such column. A row without a label has ""."""

    rows: Floats
    labels: Array | None
    ids: list[str] | None
    lines: list[int]
    """Each row's line in the file."""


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
        table = cls(body, names, delimiter, decimal)
        if skipped:
            table.notes.append(f"skipped the rows that hold no data ({len(skipped)}), first row {skipped[0].number}")
        return table

    @property
    def width(self) -> int:
        return len(self.rows[0].cells)

    def for_training(
        self, label: str | None = None, ignored: Sequence[str] = (), kept: Sequence[str] = ()
    ) -> tuple[Floats, Array, Columns]:
        """The rows that have a label, and their labels. The `kept` columns are features even if they look like ids."""
        used = self._used_columns()
        remaining = self._without(used, label, ignored)
        self._refuse_units(remaining)
        doubted = self._without(remaining, None, kept)
        ids = self._id_columns(remaining, doubted) if len(remaining) > (1 if label else 2) else []  # Leave a feature.
        remaining = [column for column in remaining if column not in ids]
        label_column = self._find(label) if label else self._guess_label(remaining)
        categories = self._categories([column for column in remaining if column != label_column], doubted)
        if not categories:
            raise FileError("the table has no column of features beside its labels")

        width = used[-1] + 1
        names, row_id = self.names and self.names[:width], min(ids, default=None)
        columns = Columns(width, list(categories), label_column, names, list(categories.values()), row_id)
        values, labels = self._features(columns.features, columns), cells.labels(self._columns[label_column])
        known = self._labelled_rows(labels, label_column)
        return values[known], labels[known], columns

    def for_predicting(self, columns: Columns, label: str | None = None, ignored: Sequence[str] = ()) -> NewRows:
        if self.names and columns.names and self.names != columns.names:
            places = self._by_name(columns, columns.names)
        else:
            places = self._by_place(columns, label, ignored)
        features = [places[column] for column in columns.features]
        label_column = self._find(label) if label else places.get(columns.label)
        titled = (place for place, name in enumerate(self.names or ()) if roles.ID_TITLE.fullmatch(name))
        row_id = places[columns.row_id] if columns.row_id in places else next(titled, None)
        return NewRows(
            self._features(features, columns),
            None if label_column is None else cells.labels(self._columns[label_column]),
            None if row_id is None else self._columns[row_id],
            [row.number for row in self.rows],
        )

    def _by_name(self, columns: Columns, names: list[str]) -> dict[int, int]:
        """Where the training table's columns are in this one."""
        wanted, own = list(map(_key, names)), list(map(_key, self.names or ()))
        for column in columns.features:
            if own.count(wanted[column]) != 1 or wanted.count(wanted[column]) != 1:
                raise FileError(f"the model needs one column named {names[column]!r}")
        return {column: own.index(name) for column, name in enumerate(wanted) if name in own}

    def _by_place(self, columns: Columns, label: str | None, ignored: Sequence[str]) -> dict[int, int]:
        """For a table that has all the training columns, only the features, or all but the labels."""
        unlabelled = [column for column in range(columns.width) if column != columns.label]
        # Blank columns at the end may be missing values, or only delimiters.
        for width in range(self.width, self._used_columns()[-1], -1):
            own = self._without(range(width), label, ignored)
            for wanted in (range(columns.width), columns.features, unlabelled):
                if len(own) == len(wanted):
                    return dict(zip(wanted, own, strict=True))
        raise FileError(f"the table has {len(own)} columns, and the model needs {len(columns.features)} features")

    @cached_property
    def _columns(self) -> list[list[str]]:
        flat = [cell for row in self.rows for cell in row.cells]
        return [flat[column :: self.width] for column in range(self.width)]

    @cached_property
    def _numeric(self) -> set[int]:
        """A column with nothing in it counts too."""
        empty = (column for column, values in enumerate(self._columns) if all(map(is_missing, values)))
        return numeric_columns(self.rows).union(empty)

    def _used_columns(self) -> list[int]:
        named = self.names or [""] * self.width
        return [column for column in range(self.width) if named[column] or any(self._columns[column])]

    def _without(self, columns: Iterable[int], label: str | None, ignored: Sequence[str]) -> list[int]:
        places = set(map(self._find, [*ignored, label] if label else ignored))
        return [column for column in columns if column not in places]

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

    def _refuse_units(self, columns: list[int]) -> None:
        """As categories, "$12" and "$13" would be no more alike than "$12" and "$900"."""
        for column in sorted(set(columns) - self._numeric):
            values = [value for value in dict.fromkeys(self._columns[column]) if not is_missing(value)]
            if len(values) >= roles.FEWEST_TELLING_ROWS and cells.have_a_unit(values):
                remedy = f"remove the unit, or leave the column out with --ignore {column + 1}"
                raise FileError(
                    f"{self._title(column)} holds numbers with a unit, such as {values[0][:40]!r}: {remedy}"
                )

    def _id_columns(self, columns: list[int], doubted: list[int]) -> list[int]:
        """Those of the `doubted` among the `columns` that only name the rows."""

        def are_ids(column: int) -> bool:
            title = self.names[column] if self.names else None
            numeric, first = column in self._numeric, column == columns[0]
            return roles.are_ids(self._columns[column], title, numeric=numeric, first=first)

        ids = list(filter(are_ids, doubted))
        self.notes.extend(f"left out {self._title(column)}, which only names the rows" for column in ids)
        return ids

    def _guess_label(self, columns: list[int]) -> int:
        candidates = [column for column in columns if self.names and _key(self.names[column]) in LABEL_NAMES]
        if len(candidates) != 1 and columns:
            columns = roles.before_dummies(columns, self._columns)
            texts = [column for column in columns if column not in self._numeric]
            candidates = roles.label_candidates({column: self._columns[column] for column in columns}, texts)
        if len(candidates) != 1:
            listed = _listed(map(self._title, candidates), " or ")
            doubt = f"the labels could be in {listed}" if candidates else "no column looks like labels"
            raise FileError(f"{doubt}: name their column with --label")
        self.notes.append(f"the labels are in {self._title(candidates[0])}")
        return candidates[0]

    def _labelled_rows(self, labels: Array, column: int) -> Array:
        """Which rows have a label. A column that holds no classes is refused."""
        known: Array = labels != ""
        counts = Counter(labels[known])
        if not counts:
            raise FileError(f"{self._title(column)} has no labels")
        if roles.are_measurements(counts):
            raise FileError(
                f"{self._title(column)} holds measurements and not classes, with {len(counts):,} different numbers: "
                "name another column with --label, or group the numbers into classes"
            )
        if not known.all():
            first = self.rows[known.argmin()].number
            self.notes.append(f"left out {np.sum(~known)} rows without a label, first row {first}")
        if lone := [repr(label[:40]) for label, count in counts.items() if count == 1]:
            self.notes.append(f"only one row has the label {_listed(lone)}")
        return known

    def _categories(self, columns: list[int], doubted: list[int]) -> dict[int, list[str] | None]:
        """For each column that becomes features, its categories, or None if it holds numbers."""
        found = {
            column: None if column in self._numeric else sorted(set(map(cells.category, set(self._columns[column]))))
            for column in columns
        }
        for column in [column for column, values in found.items() if values and len(values) > MOST_CATEGORIES]:
            reason = f"{self._title(column)}, which has more than {MOST_CATEGORIES} different texts"
            if column not in doubted:
                raise FileError(f"cannot keep {reason}")
            self.notes.append(f"left out {reason}")
            del found[column]
        if texts := [self._title(column) for column, values in found.items() if values]:
            self.notes.append(f"read as categories: {_listed(texts)}")
        return found

    def _features(self, places: list[int], columns: Columns) -> Floats:
        """`places` say where this table has the features of `columns`."""
        pairs = list(zip(places, columns.categories, strict=True))
        mark = self.decimal or cells.decimal_mark(self._columns[place] for place, known in pairs if known is None)
        parts = [
            self._numbers(place, mark) if known is None else self._indicators(place, known) for place, known in pairs
        ]
        if missing := sum(np.isnan(part[:, 0]).sum() for part in parts):
            self.notes.append(f"filled {missing} missing cells with their column's mean in the training rows")
        return np.hstack(parts)

    def _indicators(self, column: int, categories: list[str]) -> Floats:
        spellings = {cell: cells.category(cell) for cell in set(self._columns[column])}
        if unknown := sorted(set(spellings.values()).difference(categories, [""])):
            listed = _listed(map(repr, unknown))
            self.notes.append(f"{self._title(column)} has values that the model never saw, taken as missing: {listed}")
        return indicators([spellings[cell] for cell in self._columns[column]], categories)

    def _numbers(self, column: int, mark: str | None) -> Floats:
        texts = self._columns[column]
        # With no telling cell, "1,234" is in doubt, and so is "1.234" between semicolons.
        doubtful = "" if mark else ".," if self.delimiter == ";" else ","
        if (plain := cells.plain_numbers(texts, None if "." in doubtful else mark or ".")) is not None:
            return plain[:, None]
        values = {cell: cells.number(cell, mark or ".") for cell in dict.fromkeys(texts)}
        for cell, value in values.items():
            if value is None or (any(sign in cell for sign in doubtful) and not is_missing(cell)):
                where = f"row {self.rows[texts.index(cell)].number}, {self._title(column)}: {cell[:40]!r}"
                if value is not None:
                    raise FileError(f"{where} is ambiguous: give the decimal mark with --decimal")
                hint = f" with the table's decimal mark, {mark!r}" if mark and is_number(cell) else ""
                raise FileError(f"{where} is not a number{hint}")
        return np.array([values[cell] for cell in texts], float)[:, None]


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    return shorten(separator.join(items), LONGEST_LIST)


def _key(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return " ".join(name.casefold().replace("_", " ").split())
