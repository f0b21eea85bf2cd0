"""The exact nearest-entry search.

Every strategy sums the same float64 squares in the same order, so all give the same answer.
"""

import threading

import numpy as np

from vqimage.core import grid_kernel, scan_kernel
from vqimage.core.arrays import Array, Floats, Integers, as_points, as_rows, require_finite
from vqimage.core.threads import in_parallel, spans

GRID_FEATURES = 4
GRID_PAYS_FROM_POINTS, GRID_PAYS_FROM_PAIRS = 600, 70_000
GRID_PAYS_FROM_ENTRIES = 24
GRID_MOST_CELLS = 1 << 18
GRID_SAMPLE = 1024
GRID_MARGIN = 0.05
PRODUCT_PAYS_FROM_FEATURES = 24
PRODUCT_PAYS_FROM_ROWS = 128
PRODUCT_CHUNK = 1 << 14
CHUNK_VALUES = 1 << 17
KERNEL_TYPES = (np.uint8, np.float32, np.float64)


def vq(obs: object, code_book: object, check_finite: bool = True) -> tuple[Integers, Floats]:
    """Each observation's nearest entry of `code_book`, and the Euclidean distance to it.

    The contract is that of `scipy.cluster.vq.vq`: ties go to the lowest index, and distances are float32 if both
    arrays fit that type and one has it. Integers, uint8 among them, are taken as they are. `check_finite` changes
    nothing: NaN and infinity show in the distances at no cost, so they are always refused.

    >>> vq([[0, 1], [9, 9]], [[0, 0], [6, 5]])
    (array([0, 1], dtype=int32), array([1., 5.]))
    """
    points, entries = as_rows(obs, "obs"), as_rows(code_book, "code_book")
    single = np.result_type(points, entries) == np.float32
    return nearest(points, as_points(entries, "code_book"), np.float32 if single else np.float64)


def nearest(points: Array, entries: Floats, distance_type: type = np.float64) -> tuple[Integers, Floats]:
    """`vq` for rows of points, and entries that `as_points` has passed."""
    if points.shape[1] != entries.shape[1]:
        raise ValueError(f"obs has {points.shape[1]} features, but code_book has {entries.shape[1]}")
    if points.shape[1] >= PRODUCT_PAYS_FROM_FEATURES and min(len(points), len(entries)) >= PRODUCT_PAYS_FROM_ROWS:
        return _by_product(points, entries, distance_type)
    codes = np.empty(len(points), np.intc)
    distances: Floats = np.empty(len(points), distance_type)
    box = _grid_box(points, entries)
    own = threading.local()

    def search(span: slice) -> None:
        chunk = np.ascontiguousarray(points[span], points.dtype if points.dtype in KERNEL_TYPES else np.float64)
        if box is None:
            scan_kernel.search(entries, chunk, codes[span], distances[span])
        else:
            if not hasattr(own, "grid"):
                own.grid = grid_kernel.Grid(entries, *box, min(len(points), GRID_MOST_CELLS))
            grid_kernel.search(own.grid, chunk, codes[span], distances[span])
        # A bad value shows in its distance, which saves a pass over the points.
        if not np.isfinite(distances[span].max()):
            require_finite(chunk, "obs")
            raise ValueError("obs and code_book lie so far apart that their distances overflow")

    in_parallel(search, spans(len(points), max(CHUNK_VALUES // points.shape[1], 256)))
    return codes, distances


def _by_product(points: Array, entries: Floats, distance_type: type) -> tuple[Integers, Floats]:
    from vqimage.core.neighbors import k_nearest

    found = [k_nearest(as_points(points[span], "obs"), entries, 1) for span in spans(len(points), PRODUCT_CHUNK)]
    codes, distances = (np.concatenate(parts)[:, 0] for parts in zip(*found, strict=True))
    return codes, distances.astype(distance_type, copy=False)


def _grid_box(points: Array, entries: Floats) -> tuple[Floats, Floats] | None:
    """The corners of a box around nearly all the points, or None where a grid would not pay."""
    count, features = points.shape
    pays = count >= max(GRID_PAYS_FROM_POINTS, GRID_PAYS_FROM_PAIRS / len(entries))
    if features > GRID_FEATURES or len(entries) < GRID_PAYS_FROM_ENTRIES or not pays:
        return None
    sample = np.concatenate([points[:: count // GRID_SAMPLE or 1], entries]).T.copy()
    low, high = sample.min(axis=1), sample.max(axis=1)
    if not max(-low.min(), high.max()) < 1e100:  # NaN, or so large that the grid's sums could overflow.
        return None
    margin = (high - low) * GRID_MARGIN
    return low - margin, high + margin
