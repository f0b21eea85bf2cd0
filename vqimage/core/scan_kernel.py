# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Exact nearest-entry search for any number of features, by trying every entry.

Points go in blocks with one feature of all of them side by side, so that the compiler vectorises across points.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, sqrt

Number = cython.fused_type(cython.uchar, cython.float, cython.double)
Real = cython.fused_type(cython.float, cython.double)


def search(
    entries: cython.const[cython.double][:, ::1],
    points: cython.const[Number][:, ::1],
    codes: cython.int[::1],
    distances: Real[::1],
) -> None:
    """Fill in each point's nearest entry and the distance to it."""
    block: cython.double[:, ::1] = np.zeros((points.shape[1], 32))
    least = cython.declare(cython.double[32])
    best = cython.declare(cython.longlong[32])
    start: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    with cython.nogil:
        for start in range(0, points.shape[0], 32):
            lanes: cython.Py_ssize_t = min(32, points.shape[0] - start)
            for lane in range(lanes):
                for feature in range(points.shape[1]):
                    block[feature, lane] = points[start + lane, feature]
            _search_block(entries, cython.address(block[0, 0]), least, best)
            for lane in range(lanes):
                codes[start + lane] = cython.cast(cython.int, best[lane])
                distances[start + lane] = sqrt(least[lane])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _search_block(
    entries: cython.const[cython.double][:, ::1],
    block: cython.p_const_double,
    least: cython.p_double,
    best: cython.p_longlong,
) -> cython.void:
    total = cython.declare(cython.double[32])
    entry: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    for lane in range(32):
        least[lane], best[lane] = INFINITY, 0
    for entry in range(entries.shape[0]):
        for lane in range(32):
            total[lane] = 0
        for feature in range(entries.shape[1]):
            for lane in range(32):
                gap: cython.double = block[feature * 32 + lane] - entries[entry, feature]
                total[lane] += gap * gap
        for lane in range(32):
            best[lane] = entry if total[lane] < least[lane] else best[lane]
            least[lane] = min(least[lane], total[lane])
