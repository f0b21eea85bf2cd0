"""Lets two stages of a stream of frames work at the same time."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from vqimage.core.threads import thread_count

Item = TypeVar("Item")

DEPTH = 3


def prefetched(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, of which the next few are made on a thread of their own. None may be None."""
    if thread_count() == 1:
        yield from items
        return
    context = copy_context()

    def following() -> Item | None:
        return context.run(lambda: next(items, None))

    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(following) for _ in range(DEPTH))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(following))
            yield item
