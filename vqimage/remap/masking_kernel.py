# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""How well the texture around a pixel hides an error there."""

import cython
import numpy as np

from vqimage.core.arrays import Floats


def block_moments(pixels: cython.const[cython.uint][:, ::1]) -> Floats:
    """For each square of 4x4 pixels: its number of pixels, and the sums of their lightness and of its square."""
    width: cython.Py_ssize_t = pixels.shape[1]
    result = np.zeros((3, (pixels.shape[0] + 3) // 4, (width + 3) // 4), np.float32)
    moments: cython.float[:, :, ::1] = result
    columns: cython.int[:, ::1] = np.zeros((3, width + 3), np.intc)
    counts: cython.p_int = cython.address(columns[0, 0])
    sums: cython.p_int = cython.address(columns[1, 0])
    squares: cython.p_int = cython.address(columns[2, 0])
    band: cython.Py_ssize_t
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    kind: cython.int
    with cython.nogil:
        for band in range(moments.shape[1]):
            for x in range(width):
                counts[x] = sums[x] = squares[x] = 0
            for y in range(4 * band, min(4 * band + 4, pixels.shape[0])):
                row: cython.p_const_uint = cython.address(pixels[y, 0])
                for x in range(width):
                    pixel: cython.uint = row[x]
                    light: cython.int = ((pixel & 255) * 5 + (pixel >> 8 & 255) * 9 + (pixel >> 16 & 255) * 2) >> 4
                    light = (light - 128) * cython.cast(cython.int, pixel >> 24) >> 8
                    counts[x] += 1
                    sums[x] += light
                    squares[x] += light * light
            for kind in range(3):
                column: cython.p_int = cython.address(columns[kind, 0])
                for x in range(moments.shape[2]):
                    moments[kind, band, x] = column[4 * x] + column[4 * x + 1] + column[4 * x + 2] + column[4 * x + 3]
    return result
