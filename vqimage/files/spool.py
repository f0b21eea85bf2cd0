"""Frames that wait in a temporary file, so that a clip is decoded once and memory does not grow with its length."""

import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from vqimage.color.pixels import packed
from vqimage.core.arrays import Bytes


class Spool(Sequence[Bytes]):
    """RGBA frames of one size. One that equals the frame before it takes no room."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._offsets: list[int] = []
        self._last: Bytes | None = None

    def append(self, pixels: Bytes) -> None:
        if self._last is not None and np.array_equal(packed(pixels), packed(self._last)):
            self._offsets.append(self._offsets[-1])
            return
        self._last = np.ascontiguousarray(pixels)
        with self._lock:
            self._offsets.append(self._file.seek(0, 2))
            self._file.write(self._last.data)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        offset, pixels = self._offsets[index], np.empty_like(self._last)
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(pixels.data)
        return pixels

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot reach the file, so it gets the frames."""
        return list, (self[:],)
