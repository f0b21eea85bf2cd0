"""Finds a table's header and data among the titles, comments and footers that people put around them."""

from collections import Counter
from collections.abc import Collection
from itertools import filterfalse
from typing import NamedTuple

from vqimage.classify.tables.cells import TRIAL_ROWS, Row, is_missing, is_number, usual_width
from vqimage.core.errors import FileError

LABEL_NAMES = ("label", "class", "target", "species", "category", "outcome")
FEWEST_NUMBERED_COLUMNS = 3
MOST_GRADES, FEWEST_REPEATS = 12, 4


class Layout(NamedTuple):
    names: list[str] | None
    body: list[Row]
    """All of one width."""
    skipped: list[Row]


def lay_out(rows: list[Row], header: bool | None, expected: Collection[str] | None) -> Layout:
    """`header` says whether a first row that looks like data names the columns. `expected` are names it might have."""
    width = usual_width(rows)
    numeric = numeric_columns([row for row in rows if len(row.cells) == width])
    if not numeric and width < (2 if expected is None else 1):
        raise FileError("the file holds no table: no columns were found")
    heading, start = _header_and_start(rows, numeric, width, header, expected)
    end = len(rows)
    while end > start and _is_footer(rows[end - 1], width):
        end -= 1
    body = [
        _fitted(row, width)
        for row in rows[start:end]
        if not _is_comment(row, numeric, width) and not (heading and row.cells == heading.cells)
    ]
    if not body:
        raise FileError("the file has no rows below its header")
    used = {row.number for row in [*body, heading] if row}
    return Layout(heading and _names(heading, body[-1]), body, [row for row in rows if row.number not in used])


def _header_and_start(
    rows: list[Row], numeric: set[int], width: int, header: bool | None, expected: Collection[str] | None
) -> tuple[Row | None, int]:
    """The row that names the columns, if there is one, and the place of the first row of data."""
    is_data = (_is_data(row, numeric, width) and not _is_comment(row, numeric, width) for row in rows)
    start = next((place for place, found in enumerate(is_data) if found), 0)
    # A column of row names may have no name of its own.
    already_named = any(_merit_as_header(row, width) >= max(width - 1, 1) for row in rows[:start])
    if header is None or (header and already_named):
        header = _is_header_like_data(rows[start:], numeric, expected)
    if header:
        start += 1
    fitting = [row for row in reversed(rows[:start]) if _merit_as_header(row, width)]
    return max(fitting, key=lambda row: _merit_as_header(row, width), default=None), start


def numeric_columns(rows: list[Row]) -> set[int]:
    sample = rows[:: len(rows) // TRIAL_ROWS + 1]
    columns = enumerate(zip(*(row.cells for row in sample), strict=True))
    return {place for place, column in columns if _is_numeric(Counter(filterfalse(is_missing, column)))}


def _is_numeric(counts: Counter[str]) -> bool:
    """Half of the cells must be numbers. A word that recurs among a few numbers, like "5more", is no slip."""
    words = [count for cell, count in counts.items() if not is_number(cell)]
    are_grades = len(counts) <= MOST_GRADES and max(words, default=0) >= FEWEST_REPEATS
    return bool(counts) and 2 * sum(words) <= counts.total() and not are_grades


def _counts_up(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    return bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(cells)))


def _is_data(row: Row, numeric: set[int], width: int) -> bool:
    """Loosely, so that a first row with a fault is reported and not taken for a title."""
    if not numeric:
        return len(row.cells) == width and 2 * sum(map(bool, row.cells)) > width
    filled = sum(not is_missing(cell) for column, cell in enumerate(row.cells) if column in numeric)
    numbers, whole = sum(map(is_number, row.cells)), len(row.cells) == width
    if whole and not filled:
        return any(cell and is_missing(cell) for cell in row.cells)
    return 2 * len(row.cells) > width and 2 * numbers >= max(filled, 1) and (whole or numbers > 1)


def _is_comment(row: Row, numeric: set[int], width: int) -> bool:
    """A whole row that begins with text, such as the label #ff0000, is not one, and nor is #N/A."""
    first = row.cells[0]
    if is_missing(first):
        return False
    return first.startswith("#") and (0 in numeric or len(row.cells) != width or not first[1:].isalnum())


def _is_footer(row: Row, width: int) -> bool:
    return 2 * sum(map(bool, row.cells)) <= width and not any(map(is_number, row.cells)) and bool(row.cells[0])


def _is_header_like_data(rows: list[Row], numeric: set[int], expected: Collection[str] | None) -> bool:
    """Whether the first row is a header such as "2020,2021,2022" or "400,410,class", or names above words."""
    if expected is not None:
        named = [cell in expected for cell in rows[0].cells]
        return all(named) if numeric else 2 * sum(named) > len(named)
    if not numeric:  # A name is not met again in its column, and a category is.
        below = [row.cells for row in rows[1:] if len(row.cells) == len(rows[0].cells) and row.cells != rows[0].cells]
        return not any(cell == name for cells in below for cell, name in zip(cells, rows[0].cells, strict=True))

    def is_like_one(row: Row) -> bool:
        numbers = [cell for column, cell in enumerate(row.cells) if column in numeric and is_number(cell)]
        numbered = len(numbers) >= max(len(numeric) - 1, FEWEST_NUMBERED_COLUMNS) and _counts_up(numbers)
        return numbered or any(cell.casefold() in LABEL_NAMES for cell in row.cells)

    return is_like_one(rows[0]) and not any(map(is_like_one, rows[1 :: len(rows) // TRIAL_ROWS + 1]))


def _merit_as_header(row: Row, width: int) -> int:
    """The number of different names, or 0 if the row does not fit. A row of units has fewer than the header."""
    names = [name for name in _uncommented(row) if name]
    fits = len(names) == width if row.cells[0].startswith("#") else width < 2 * len(names) <= 2 * width
    return len(set(names)) * fits


def _uncommented(row: Row) -> list[str]:
    """NumPy writes its header as a comment."""
    first, *rest = row.cells
    return [first.removeprefix("#").strip() or first, *rest]


def _names(header: Row, row: Row) -> list[str]:
    names, width = _uncommented(header), len(row.cells)
    if len(names) == width - 1 and row.cells[-1]:  # R leaves its row names out of the header.
        return ["", *names]
    return (names + [""] * width)[:width]


def _fitted(row: Row, width: int) -> Row:
    if len(row.cells) < width or any(row.cells[width:]):
        raise FileError(f"row {row.number} has {len(row.cells)} cells, where the others have {width}")
    return row if len(row.cells) == width else Row(row.number, row.cells[:width])
