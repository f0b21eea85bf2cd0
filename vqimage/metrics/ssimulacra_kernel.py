# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""The loops of SSIMULACRA2. `ssimulacra.py` holds the definition."""

from functools import lru_cache

import cython
import numpy as np
from cython.cimports.vqimage.color.space_kernel import Converter

from vqimage.core.arrays import Floats, Integers

STABILISER = cython.declare(cython.float, 0.0009)


def light_of(
    pixels: cython.const[cython.uint][:, ::1], light: cython.const[cython.float][::1], background: cython.int
) -> Floats:
    """Packed pixels over a grey background, as rows of three planes of linear light: (H, 3, W)."""
    result = np.empty((pixels.shape[0], 3, pixels.shape[1]), np.float32)
    planes: cython.float[:, :, ::1] = result
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    channel: cython.int
    with cython.nogil:
        for y in range(pixels.shape[0]):
            for x in range(pixels.shape[1]):
                pixel: cython.uint = pixels[y, x]
                alpha: cython.uint = pixel >> 24
                for channel in range(3):
                    value: cython.uint = pixel >> (8 * channel) & 255
                    if alpha != 255:
                        value = (value * alpha + background * (255 - alpha) + 127) // 255
                    planes[y, channel, x] = light[value]
    return result


def halve(planes: cython.const[cython.float][:, :, ::1]) -> Floats:
    """The mean of each square of four. An odd last row or column counts twice."""
    height: cython.Py_ssize_t = planes.shape[0]
    width: cython.Py_ssize_t = planes.shape[2]
    result = np.empty(((height + 1) // 2, 3, (width + 1) // 2), np.float32)
    halved: cython.float[:, :, ::1] = result
    quarter: cython.float = 0.25
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    channel: cython.int
    with cython.nogil:
        for y in range(halved.shape[0]):
            for channel in range(3):
                upper: cython.p_const_float = cython.address(planes[2 * y, channel, 0])
                lower: cython.p_const_float = cython.address(planes[min(2 * y + 1, height - 1), channel, 0])
                row: cython.p_float = cython.address(halved[y, channel, 0])
                row[halved.shape[2] - 1] = (upper[width - 1] + lower[width - 1]) * (quarter + quarter)
                for x in range(width // 2):
                    row[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) * quarter
    return result


def mix(converter: Converter, planes: cython.float[:, :, ::1]) -> None:
    """Turn linear light into the converter's channels, in place."""
    y: cython.Py_ssize_t
    with cython.nogil:
        for y in range(planes.shape[0]):
            converter.mix(cython.address(planes[y, 0, 0]), planes.shape[2], planes.shape[2])


@lru_cache
def mirrored_places(length: int) -> Integers:
    """The places along a line, with four more mirrored at either end."""
    return np.pad(np.arange(length), 4, "reflect")


def error_sums(
    original: cython.const[cython.float][:, :, ::1],
    result: cython.const[cython.float][:, :, ::1],
    channel: cython.int,
    bell: cython.const[cython.float][::1],
) -> Floats:
    """Sums of the three error maps and of their fourth powers, over all rows but four at either end.

    `bell` is the Gaussian's nine weights. One minus SSIM's structure term is the variance of the difference over
    the sum of the variances, which needs one blur fewer than the usual form, and cancels fewer digits.
    """
    width: cython.Py_ssize_t = original.shape[2]
    columns: cython.float[:, ::1] = np.empty((4, width + 8), np.float32)
    means: cython.float[:, ::1] = np.empty((4, width), np.float32)
    totals = np.zeros((6, width), np.float32)
    sums: cython.float[:, ::1] = totals
    mirrored: cython.Py_ssize_t[::1] = mirrored_places(width) + 4
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    plane: cython.int
    with cython.nogil:
        for y in range(4, original.shape[0] - 4):
            _blur_down(
                cython.address(original[y - 4, channel, 0]),
                cython.address(result[y - 4, channel, 0]),
                width,
                cython.address(bell[0]),
                cython.address(columns[0, 4]),
            )
            for plane in range(4):
                for x in range(4):
                    columns[plane, x] = columns[plane, mirrored[x]]
                    columns[plane, width + 4 + x] = columns[plane, mirrored[width + 4 + x]]
                _blur_across(
                    cython.address(columns[plane, 0]), width, cython.address(bell[0]), cython.address(means[plane, 0])
                )
            _add_errors(
                cython.address(original[y, channel, 0]),
                cython.address(result[y, channel, 0]),
                width,
                cython.address(means[0, 0]),
                cython.address(sums[0, 0]),
            )
    return totals.sum(axis=1, dtype=np.float64)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _blur_down(
    original: cython.p_const_float,
    result: cython.p_const_float,
    width: cython.Py_ssize_t,
    bell: cython.p_const_float,
    columns: cython.p_float,
) -> cython.void:
    """Four planes: of both images, of the sum of their squares, and of their squared difference."""
    blurred = cython.declare(cython.float[256])  # On the stack, where the compiler knows that nothing overlaps.
    start: cython.Py_ssize_t
    x: cython.Py_ssize_t
    tap: cython.int
    for start in range(0, width, 64):
        count: cython.Py_ssize_t = min(64, width - start)
        for x in range(count):
            first_sum: cython.float = 0
            second_sum: cython.float = 0
            squares: cython.float = 0
            gaps: cython.float = 0
            for tap in range(9):
                first: cython.float = original[3 * width * tap + start + x]
                second: cython.float = result[3 * width * tap + start + x]
                first_sum += bell[tap] * first
                second_sum += bell[tap] * second
                squares += bell[tap] * first * first + bell[tap] * second * second
                gaps += bell[tap] * (first - second) * (first - second)
            blurred[x], blurred[64 + x], blurred[128 + x], blurred[192 + x] = (first_sum, second_sum, squares, gaps)
        for tap in range(4):
            for x in range(count):
                columns[tap * (width + 8) + start + x] = blurred[64 * tap + x]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _blur_across(
    padded: cython.p_const_float, width: cython.Py_ssize_t, bell: cython.p_const_float, blurred: cython.p_float
) -> cython.void:
    x: cython.Py_ssize_t
    tap: cython.int
    for x in range(width):
        total: cython.float = bell[4] * padded[x + 4]
        for tap in range(4):
            total += bell[tap] * (padded[x + tap] + padded[x + 8 - tap])
        blurred[x] = total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_errors(
    original: cython.p_const_float,
    result: cython.p_const_float,
    width: cython.Py_ssize_t,
    means: cython.p_const_float,
    sums: cython.p_float,
) -> cython.void:
    errors = cython.declare(cython.float[192])
    zero: cython.float = 0
    one: cython.float = 1
    start: cython.Py_ssize_t
    x: cython.Py_ssize_t
    kind: cython.int
    for start in range(0, width, 64):
        end: cython.Py_ssize_t = min(start + 64, width)
        for x in range(start, end):
            first: cython.float = means[x]
            second: cython.float = means[width + x]
            shift: cython.float = (first - second) * (first - second)
            variances: cython.float = means[2 * width + x] - first * first - second * second + STABILISER
            unlike: cython.float = (means[3 * width + x] - shift) / variances
            edge: cython.float = (one + abs(result[x] - second)) / (one + abs(original[x] - first)) - one
            errors[x - start] = max(shift + unlike - shift * unlike, zero)
            errors[64 + x - start] = max(edge, zero)
            errors[128 + x - start] = max(-edge, zero)
        for kind in range(3):
            for x in range(start, end):
                error: cython.float = errors[64 * kind + x - start]
                sums[kind * width + x] += error
                sums[(3 + kind) * width + x] += (error * error) * (error * error)
