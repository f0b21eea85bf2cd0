"""Rectangles of a frame, as slices of its rows and columns."""

from typing import TypeAlias

import numpy as np

from vqimage.core.arrays import Array

Box: TypeAlias = tuple[slice, slice]


def whole(pixels: Array) -> Box:
    return np.s_[0 : pixels.shape[0], 0 : pixels.shape[1]]


def shape(box: Box) -> tuple[int, int]:
    return box[0].stop - box[0].start, box[1].stop - box[1].start


def around(mask: Array) -> Box:
    """One pixel if there are none, since a frame cannot be empty."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def joined(*boxes: Box) -> Box:
    rows, columns = (
        slice(min(span.start for span in spans), max(span.stop for span in spans)) for spans in zip(*boxes, strict=True)
    )
    return rows, columns


def grown(box: Box, pixels: Array) -> Box:
    """By a pixel on each side, as far as the frame goes."""
    rows, columns = (slice(max(box[axis].start - 1, 0), min(box[axis].stop + 1, pixels.shape[axis])) for axis in (0, 1))
    return rows, columns


def aligned(box: Box, step: int) -> Box:
    """Grown until its top and left are multiples of `step`."""
    rows, columns = (slice(span.start - span.start % step, span.stop) for span in box)
    return rows, columns


def placed(box: Box, within: Box) -> Box:
    """A box that was measured from the corner of another, in the frame."""
    rows, columns = (
        slice(inner.start + outer.start, inner.stop + outer.start) for inner, outer in zip(box, within, strict=True)
    )
    return rows, columns


def relative(box: Box, within: Box) -> Box:
    """The reverse of `placed`."""
    rows, columns = (
        slice(inner.start - outer.start, inner.stop - outer.start) for inner, outer in zip(box, within, strict=True)
    )
    return rows, columns
