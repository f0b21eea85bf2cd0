"""`kmeans`, with the arguments and results of `scipy.cluster.vq.kmeans`."""

from numbers import Real

import numpy as np

from vqimage.core import scan_kernel
from vqimage.core.arrays import Floats, as_points, require_whole
from vqimage.core.search import nearest
from vqimage.learners.base import reseed_empty
from vqimage.learners.kmeans import OVERSHOOT, KMeans
from vqimage.learners.kmeans_kernel import move_to_means

# With few entries, and few features or rows, local optima differ by several percent, so random starts get a chance.
TRIALS_MOST_ENTRIES, TRIALS_MOST_FEATURES, FEW_ROWS = 48, 4, 300
TRIAL_ROWS_AN_ENTRY, TRIAL_ROUNDS = 160, 7
MOST_ROUNDS = 10_000


def kmeans(
    obs: object,
    k_or_guess: object,
    iter: int = 20,
    thresh: float = 1e-5,
    check_finite: bool = True,
    *,
    rng: "int | np.random.Generator | None" = None,
    seed: "int | np.random.Generator | None" = None,
) -> tuple[Floats, np.floating]:
    """A code book for `obs`, and the mean distance from an observation to its nearest entry.

    A number of entries is learned by `KMeans`. Where it pays, `iter` − 1 random starts compete with that. `rng` or
    `seed` draws them; without either, the result is always the same. An array is a start for Lloyd's rounds, which
    end when the mean distance changes by `thresh` or less. Unlike SciPy, this replaces an entry that no observation
    uses, and refuses NaN and infinity whatever `check_finite` says.

    >>> kmeans([0.0, 2.0, 9.0, 11.0], 2)
    (array([ 1., 10.]), np.float64(1.0))
    """
    points, given = as_points(obs, "obs"), np.asarray(obs)
    weights = np.ones(len(points))
    require_whole(iter, "iter", 1)
    if not (isinstance(thresh, Real) and thresh >= 0):
        raise ValueError(f"thresh must be a number of at least 0, not {thresh!r}")
    if np.size(guess := np.asarray(k_or_guess)) == 1:
        size = int(count) if isinstance(count := guess.item(), float) and count.is_integer() else count
        require_whole(size, "k_or_guess", 1)
        books = [KMeans().cluster(points, weights, size)]
        few = points.shape[1] <= TRIALS_MOST_FEATURES or len(points) <= FEW_ROWS
        if iter > 1 and few and 1 < size <= min(TRIALS_MOST_ENTRIES, len(points)):
            generator = np.random.default_rng(next(each for each in (rng, seed, 0) if each is not None))
            books.append(KMeans().refine(_best_random_start(points, size, iter - 1, generator), points, weights, size))
    else:
        start = as_points(guess, "k_or_guess")
        if start.shape[1] != points.shape[1]:
            raise ValueError(f"obs has {points.shape[1]} features, but k_or_guess has {start.shape[1]}")
        books = [_settled(start.copy(), points, weights, thresh)]

    distortions = [nearest(points, book)[1].mean() for book in books]
    best, kind = np.argmin(distortions), np.float32 if given.dtype == np.float32 else np.float64
    return books[best].astype(kind).reshape(-1, *given.shape[1:]), kind(distortions[best])


def _best_random_start(points: Floats, size: int, trials: int, generator: "np.random.Generator") -> Floats:
    """Each start gets a few rounds on one sample."""
    sample = generator.choice(points, min(len(points), TRIAL_ROWS_AN_ENTRY * size), replace=False)
    weights, codes, distances = np.ones(len(sample)), np.empty(len(sample), np.intc), np.empty(len(sample))

    def distortion_after_rounds(entries: Floats) -> float:
        for _ in range(TRIAL_ROUNDS):
            scan_kernel.search(entries, sample, codes, distances)
            move_to_means(entries, sample, weights, codes, OVERSHOOT)
        return float(distances.sum())

    return min((sample[generator.permutation(len(sample))[:size]] for _ in range(trials)), key=distortion_after_rounds)


def _settled(entries: Floats, points: Floats, weights: Floats, thresh: float) -> Floats:
    previous = np.inf
    for _ in range(MOST_ROUNDS):
        codes, distances = nearest(points, entries)
        move_to_means(entries, points, weights, codes, 1)
        if not np.bincount(codes, minlength=len(entries)).all():
            entries = reseed_empty(entries, points, weights, len(entries))
        distortion = float(distances.mean())
        if abs(previous - distortion) <= thresh:
            break
        previous = distortion
    return entries
