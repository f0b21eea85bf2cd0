# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Turns rows of RGB into packed pixels."""

import cython


def add_alpha(rgb: cython.const[cython.uchar][:, :], pixels: cython.uint[:, ::1]) -> None:
    """Fill packed pixels from rows of red, green and blue bytes, each row contiguous."""
    y: cython.Py_ssize_t
    x: cython.Py_ssize_t
    width: cython.Py_ssize_t = pixels.shape[1]
    opaque: cython.uint = 0xFF000000
    with cython.nogil:
        for y in range(pixels.shape[0]):
            source: cython.p_const_uchar = cython.address(rgb[y, 0])
            row: cython.p_uint = cython.address(pixels[y, 0])
            for x in range(width):
                row[x] = source[3 * x] | source[3 * x + 1] << 8 | source[3 * x + 2] << 16 | opaque
