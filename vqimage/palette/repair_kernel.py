# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Adds entries to a palette where its error shows. A rare colour's entry costs little but its own bytes."""

import cython
import numpy as np
from cython.cimports.vqimage.metrics.tile_sizes import AREA, CHANNELS
from cython.cimports.vqimage.metrics.visibility_kernel import tile_error

from vqimage.core.arrays import Floats, Integers
from vqimage.metrics.visibility import Tiles, over_grounds


def repair(tiles: Tiles, shown: Floats, worst_first: Integers, bound: cython.float, room: cython.int) -> list[int]:
    """Up to `room` of the tiles' colours which, as entries, bring the error of each tile given within the bound."""
    codes: cython.const[cython.int][:, ::1] = tiles.codes
    masks: cython.const[cython.float][:, ::1] = tiles.masks
    points: cython.const[cython.float][:, ::1] = over_grounds(tiles.points)
    misses: cython.float[:, ::1] = over_grounds(shown - tiles.points)
    order: cython.const[cython.Py_ssize_t][::1] = worst_first
    added: cython.int[::1] = np.empty(room, np.intc)
    # How many of the added entries each colour has been tried against. That waits until a tile needs the colour.
    tried: cython.short[::1] = np.zeros(points.shape[0], np.short)
    count: cython.int = 0
    place: cython.Py_ssize_t
    pixel: cython.int
    with cython.nogil:
        for place in range(order.shape[0]):
            tile: cython.p_const_int = cython.address(codes[order[place], 0])
            while count < room:
                for pixel in range(AREA):
                    color: cython.int = tile[pixel]
                    while tried[color] < count:
                        entry: cython.p_const_float = cython.address(points[added[tried[color]], 0])
                        _take_if_nearer(entry, cython.address(points[color, 0]), cython.address(misses[color, 0]))
                        tried[color] += 1
                if tile_error(tile, cython.address(misses[0, 0]), cython.address(masks[order[place], 0])) <= bound:
                    break
                added[count] = _most_helpful(tile, cython.address(points[0, 0]), cython.address(misses[0, 0]))
                if added[count] < 0:
                    break
                count += 1
    return np.asarray(added)[:count].tolist()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_if_nearer(entry: cython.p_const_float, point: cython.p_const_float, miss: cython.p_float) -> cython.void:
    channel: cython.int
    if _gain(entry, point, miss) > 0:
        for channel in range(CHANNELS):
            miss[channel] = entry[channel] - point[channel]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _most_helpful(tile: cython.p_const_int, points: cython.p_const_float, misses: cython.p_const_float) -> cython.int:
    """The tile's colour that, as an entry, would take the most squared error off it. −1 if none takes any."""
    best: cython.int = -1
    most: cython.float = 0
    candidate: cython.int
    pixel: cython.int
    for candidate in range(AREA):
        if candidate and tile[candidate] == tile[candidate - 1]:
            continue
        entry: cython.p_const_float = points + CHANNELS * tile[candidate]
        gain: cython.float = 0
        for pixel in range(AREA):
            gain += max(_gain(entry, points + CHANNELS * tile[pixel], misses + CHANNELS * tile[pixel]), 0)
        if gain > most:
            best, most = tile[candidate], gain
    return best


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _gain(entry: cython.p_const_float, point: cython.p_const_float, miss: cython.p_const_float) -> cython.float:
    """By how much an entry lowers a colour's squared error. An opaque colour only takes an opaque entry."""
    gains = cython.declare(cython.float[CHANNELS])
    channel: cython.int
    for channel in range(CHANNELS):
        gains[channel] = miss[channel] * miss[channel] - (entry[channel] - point[channel]) * (
            entry[channel] - point[channel]
        )
    may_take: cython.bint = (point[1] != point[3]) | (entry[1] == entry[3])
    return (gains[0] + gains[2] + (gains[1] + gains[3]) / 2) * may_take
