"""Plays the subframes that a GIF or an APNG stores, as browsers do: on a canvas that starts transparent."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from vqimage.animation.frames import Frame
from vqimage.core.arrays import Bytes


class Disposal(Enum):
    """What becomes of a subframe's rectangle when its time is up."""

    LEAVE = auto()
    CLEAR = auto()
    RESTORE = auto()


class Layer(NamedTuple):
    """A subframe that is yet to be decoded."""

    left: int
    top: int
    width: int
    height: int
    milliseconds: float
    disposal: Disposal
    draw: Callable[[Bytes], None]
    """Draws on the part of its rectangle that lies on the canvas."""


def composite(width: int, height: int, layers: Iterable[Layer]) -> Iterator[Frame]:
    """Each frame has pixels of its own. That one copy is the only work on the whole canvas."""
    canvas = np.zeros((height, width, 4), np.uint8)
    for layer in layers:
        box = np.s_[layer.top : layer.top + layer.height, layer.left : layer.left + layer.width]
        before = canvas[box].copy() if layer.disposal is Disposal.RESTORE else 0
        if canvas[box].size:
            layer.draw(canvas[box])
        yield Frame(canvas.copy(), layer.milliseconds)
        if layer.disposal is not Disposal.LEAVE:
            canvas[box] = before


def as_browsers_time(milliseconds: float) -> float:
    """Browsers show a GIF or WebP frame of up to 10 ms for 100 ms."""
    return 100 if milliseconds <= 10 else milliseconds
