"""The k nearest entries, exactly. A k-d tree or a matrix product proposes candidates, and one exact top k decides.

So every strategy gives the same answer, ties included, and none loses the digits of points far from the origin.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from vqimage.core.arrays import Floats, Integers
from vqimage.core.threads import in_parallel, spans
from vqimage.core.top_k_kernel import TopK, factors

TREE_MOST_FEATURES = 8
TREE_PAYS_FROM_POINTS = 64
TREE_CHUNK = 4096
TREE_LEAF = 24
# A tile of bounds, 512 kB, stays in a core's own cache between being made and being read.
TILE_POINTS, TILE_ENTRIES = 256, 512

Found = tuple[Integers, Floats]


def k_nearest(points: Floats, entries: Floats, k: int) -> Found:
    """Two (points, k) arrays, nearest first: the entries and the distances. Both inputs have passed `as_points`."""
    features = points.shape[1]
    tree_pays = (
        features <= TREE_MOST_FEATURES
        and len(entries) >= k * 64 * 2 ** (features // 2)
        and len(points) >= TREE_PAYS_FROM_POINTS
    )
    codes, squares = (by_tree if tree_pays else by_product)(points, entries, k)
    if not np.isfinite(squares[:, -1].max()):
        raise ValueError("the points lie so far apart that their distances overflow")
    return codes, np.sqrt(squares, out=squares)


def by_tree(points: Floats, entries: Floats, k: int) -> Found:
    """Entries and squared distances, through SciPy's k-d tree."""
    from scipy.spatial import KDTree

    tree = KDTree(entries, TREE_LEAF, balanced_tree=False, compact_nodes=False)

    def search(chunk: Floats, asked: int) -> Found:
        if asked > len(entries) // 16 + k + 1:
            return by_product(chunk, entries, k)
        codes, squares = np.empty((len(chunk), k), np.intc), np.empty((len(chunk), k))
        distances, candidates = tree.query(chunk, asked)
        TopK(chunk, entries, codes, squares).consider(candidates)
        # Where the last candidate ties with the kth, the tree may have left out a lower index.
        unsure = np.flatnonzero(distances[:, -1] <= distances[:, k - 1] * (1 + 1e-9))
        for some in spans(len(unsure), max(TREE_CHUNK * k // asked, 1)):
            codes[unsure[some]], squares[unsure[some]] = search(chunk[unsure[some]], 4 * asked)
        return codes, squares

    found = in_parallel(lambda span: search(points[span], k + 1), spans(len(points), TREE_CHUNK))
    return np.concatenate([codes for codes, _ in found]), np.concatenate([squares for _, squares in found])


def by_product(points: Floats, entries: Floats, k: int) -> Found:
    """Entries and squared distances. |p|² + |e|² − 2p·e in float32, less its greatest error, rules out nearly all."""
    codes, squares = np.empty((len(points), k), np.intc), np.empty((len(points), k))
    centre = np.median(entries[:: len(entries) // 64 + 1], axis=0)
    reach = max(max(rows.max() - centre.min(), centre.max() - rows.min()) for rows in (points, entries))
    unit = float(np.clip(reach, 1e-150, 1e300))
    columns = factors(entries, centre, unit, True)
    tiles = spans(len(entries), TILE_ENTRIES)

    def search(span: slice) -> None:
        top_k = TopK(points[span], entries, codes[span], squares[span])
        rows = factors(points[span], centre, unit, False)
        for tile in tiles:
            top_k.sift(rows @ columns[tile].T, tile.start, unit * unit)

    chunks = spans(len(points), TILE_POINTS * (1 if len(tiles) > 1 else 4))
    with _one_blas_thread() if len(chunks) > 1 else nullcontext():
        in_parallel(search, chunks)
    return codes, squares


def _one_blas_thread() -> AbstractContextManager[object]:
    """Our own threads already fill the cores."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
