# mypy: disable-error-code="valid-type, untyped-decorator, attr-defined, index, no-any-return"
"""Exact nearest-entry search for any number of features, by trying every entry.

Points go in blocks with one feature of all of them side by side, so that the compiler vectorises across points.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, sqrt
from cython.cimports.vqimage.core.search_sizes import SCAN_LANES

Number = cython.fused_type(cython.uchar, cython.float, cython.double)
Real = cython.fused_type(cython.float, cython.double)


def search(
    entries: cython.const[cython.double][:, ::1],
    points: cython.const[Number][:, ::1],
    codes: cython.int[::1],
    distances: Real[::1],
) -> None:
    """Fill in each point's nearest entry and the distance to it."""
    block: cython.double[:, ::1] = np.zeros((points.shape[1], SCAN_LANES))
    least = cython.declare(cython.double[SCAN_LANES])
    best = cython.declare(cython.longlong[SCAN_LANES])
    start: cython.Py_ssize_t = 0
    lane: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    with cython.nogil:
        while start < points.shape[0]:
            lanes: cython.Py_ssize_t = min(SCAN_LANES, points.shape[0] - start)
            for lane in range(lanes):
                for feature in range(points.shape[1]):
                    block[feature, lane] = points[start + lane, feature]
            _search_block(entries, cython.address(block[0, 0]), least, best)
            for lane in range(lanes):
                codes[start + lane] = cython.cast(cython.int, best[lane])
                distances[start + lane] = sqrt(least[lane])
            start += lanes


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
    total = cython.declare(cython.double[SCAN_LANES])
    entry: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    lane: cython.Py_ssize_t
    for lane in range(SCAN_LANES):
        least[lane], best[lane] = INFINITY, 0
    for entry in range(entries.shape[0]):
        for lane in range(SCAN_LANES):
            total[lane] = 0
        for feature in range(entries.shape[1]):
            for lane in range(SCAN_LANES):
                gap: cython.double = block[feature * SCAN_LANES + lane] - entries[entry, feature]
                total[lane] += gap * gap
        for lane in range(SCAN_LANES):
            best[lane] = entry if total[lane] < least[lane] else best[lane]
            least[lane] = min(least[lane], total[lane])
