# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Turns pixels into points of a colour space. `space.py` says what the numbers mean."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf

from vqimage.core.arrays import Floats

BATCH = cython.declare(cython.int, 256)


class Converter:
    """Works on planes: `count` values of one channel, then the next channel `stride` further on."""

    def __init__(self, levels: Floats, first: Floats, second: Floats, cube_root: bool, clear: float) -> None:
        self.levels, self.first, self.second = levels, first, second
        self.cube_root, self.clear = cube_root, clear

    def points(self, pixels: cython.const[cython.uint][::1]) -> Floats:
        """The (N, 4) points of packed pixels."""
        result = np.empty((pixels.shape[0], 4))
        rows: cython.double[:, ::1] = result
        batch: cython.float[::1] = np.empty(4 * BATCH, np.float32)
        planes: cython.p_float = cython.address(batch[0])
        number: cython.Py_ssize_t
        row: cython.Py_ssize_t
        channel: cython.Py_ssize_t
        with cython.nogil:
            for number in range((pixels.shape[0] + BATCH - 1) // BATCH):
                start: cython.Py_ssize_t = number * BATCH
                count: cython.Py_ssize_t = min(BATCH, pixels.shape[0] - start)
                self.convert(cython.address(pixels[start]), count, planes, BATCH)
                for row in range(count):
                    for channel in range(4):
                        rows[start + row, channel] = planes[channel * BATCH + row]
        return result

    def convert(
        self, pixels: cython.p_const_uint, count: cython.Py_ssize_t, planes: cython.p_float, stride: cython.Py_ssize_t
    ) -> cython.void:
        """Fill four planes from packed pixels."""
        x: cython.Py_ssize_t
        channel: cython.int
        for x in range(count):
            pixel: cython.uint = pixels[x]
            for channel in range(3):
                planes[channel * stride + x] = self.levels[(pixel >> (8 * channel)) & 255]
        self.mix(planes, count, stride)
        full: cython.float = 255
        clear: cython.float = self.clear
        for x in range(count):
            alpha: cython.float = cython.cast(cython.int, pixels[x] >> 24) / full
            for channel in range(3):
                planes[channel * stride + x] *= alpha
            planes[3 * stride + x] = clear - alpha * clear

    def mix(self, planes: cython.p_float, count: cython.Py_ssize_t, stride: cython.Py_ssize_t) -> cython.void:
        """Turn three planes of red, green and blue levels into the space's colour channels."""
        x: cython.Py_ssize_t
        channel: cython.int
        _transform(self.first[0], planes, count, stride)
        if self.cube_root:
            for channel in range(3):
                for x in range(channel * stride, channel * stride + count):
                    planes[x] = _cube_root(planes[x])
        _transform(self.second[0], planes, count, stride)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _transform(
    affine: cython.p_const_float, planes: cython.p_float, count: cython.Py_ssize_t, stride: cython.Py_ssize_t
) -> cython.void:
    terms = cython.declare(cython.float[12])  # A copy, which the compiler knows that no plane overlaps.
    x: cython.Py_ssize_t
    row: cython.int
    for row in range(12):
        terms[row] = affine[row]
    for x in range(count):
        one: cython.float = planes[x]
        two: cython.float = planes[stride + x]
        three: cython.float = planes[2 * stride + x]
        for row in range(3):
            planes[row * stride + x] = (
                terms[4 * row] * one + terms[4 * row + 1] * two + terms[4 * row + 2] * three + terms[4 * row + 3]
            )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cube_root(value: cython.float) -> cython.float:
    """Good to float precision from 0.003 to 1.01. Unlike libm's, it vectorises and is the same everywhere."""
    fourth_root: cython.float = sqrtf(sqrtf(value))
    root: cython.float = cython.cast(cython.float, -0.141387)
    root = root * fourth_root + cython.cast(cython.float, 0.578011)
    root = root * fourth_root + cython.cast(cython.float, 0.585371)
    root = root * fourth_root + cython.cast(cython.float, -0.022852)
    return (root + root + value / (root * root)) * cython.cast(cython.float, 1.0 / 3.0)
