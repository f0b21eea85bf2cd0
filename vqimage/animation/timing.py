"""Lowers a frame rate, and keeps the speed."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# Containers round their timestamps to the millisecond.
ROUNDING = 1.0


def no_faster_than(frames: Iterable[tuple[Item, float]], briefest: float) -> Iterator[tuple[Item, float]]:
    """Frames and their milliseconds, of which all but the last have at least `briefest`.

    A frame is dropped only if it is over before its turn comes, so one that stays is shown, however soon it came.

    >>> list(no_faster_than(zip("abcde", [10, 10, 10, 50, 20]), 20))
    [('a', 20.0), ('c', 20.0), ('d', 40.0), ('e', 20.0)]
    """
    shown: list[Item] = []
    since = end = 0.0
    for item, milliseconds in frames:
        start, end = end, end + (milliseconds or briefest)
        if shown:
            if end <= since + briefest + min(ROUNDING, milliseconds / 2) and briefest:
                continue
            start = max(start, since + briefest)
            yield shown.pop(), round(start - since, 6)
        shown, since = [item], start
    if shown:
        yield shown[0], round(end - since, 6)


def paired_by_time(
    originals: Iterable[tuple[Item, float]], results: Iterable[tuple[Item, float]]
) -> Iterator[tuple[Item, Item]]:
    """Each original frame, and the result that is shown in the middle of its time."""
    coming = iter(results)
    shown, until = next(coming)
    now, until = 0.0, until or ROUNDING
    for original, milliseconds in originals:
        while until <= now + (milliseconds or ROUNDING) / 2 and (following := next(coming, None)):
            shown, until = following[0], until + (following[1] or ROUNDING)
        yield original, shown
        now += milliseconds or ROUNDING
