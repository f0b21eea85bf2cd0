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
                    light: cython.int = _light(row[x])
                    counts[x] += 1
                    sums[x] += light
                    squares[x] += light * light
            for kind in range(3):
                column: cython.p_int = cython.address(columns[kind, 0])
                for x in range(moments.shape[2]):
                    moments[kind, band, x] = column[4 * x] + column[4 * x + 1] + column[4 * x + 2] + column[4 * x + 3]
    return result


def block_roughness(pixels: cython.const[cython.uint][:, ::1]) -> Floats:
    """For each square of 4x4 pixels: the mean absolute second difference of their lightness, across and down."""
    height: cython.Py_ssize_t = pixels.shape[0]
    width: cython.Py_ssize_t = pixels.shape[1]
    result = np.empty(((height + 3) // 4, (width + 3) // 4), np.float32)
    roughness: cython.float[:, ::1] = result
    lights: cython.int[:, ::1] = np.zeros((6, width + 5), np.intc)
    columns: cython.int[::1] = np.zeros(width + 3, np.intc)
    sums: cython.p_int = cython.address(columns[0])
    band: cython.Py_ssize_t
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    with cython.nogil:
        for band in range(roughness.shape[0]):
            for y in range(6):
                row: cython.p_const_uint = cython.address(pixels[max(0, min(4 * band + y - 1, height - 1)), 0])
                light: cython.p_int = cython.address(lights[y, 1])
                for x in range(width):
                    light[x] = _light(row[x])
                lights[y, 0] = light[0]
                for x in range(width, width + 4):
                    light[x] = light[width - 1]
            for x in range(width + 3):
                sums[x] = 0
            for y in range(1, 5):
                above: cython.p_int = cython.address(lights[y - 1, 1])
                below: cython.p_int = cython.address(lights[y + 1, 1])
                light = cython.address(lights[y, 1])
                for x in range(width + 3):
                    sums[x] += abs(2 * light[x] - light[x - 1] - light[x + 1]) + abs(2 * light[x] - above[x] - below[x])
            for x in range(roughness.shape[1]):
                roughness[band, x] = (sums[4 * x] + sums[4 * x + 1] + sums[4 * x + 2] + sums[4 * x + 3]) * 0.03125
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _light(pixel: cython.uint) -> cython.int:
    """From mid-grey, times alpha."""
    light: cython.int = ((pixel & 255) * 5 + (pixel >> 8 & 255) * 9 + (pixel >> 16 & 255) * 2) >> 4
    return (light - 128) * cython.cast(cython.int, pixel >> 24) >> 8
