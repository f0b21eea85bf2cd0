import numpy as np
import pytest
from scipy.cluster import vq as scipy_vq

from vqimage import kmeans, vq

POINTS = np.random.default_rng(0).normal(size=(500, 3)) ** 3


@pytest.mark.parametrize("size", [1, 4, 16, 64])
def test_distortion_is_the_mean_distance_and_near_scipys(size):
    book, distortion = kmeans(POINTS, size)
    assert book.shape == (size, 3)
    assert distortion == pytest.approx(vq(POINTS, book, check_finite=False)[1].mean())
    assert distortion < 1.05 * scipy_vq.kmeans(POINTS, size, rng=0)[1]
    assert np.array_equal(book, kmeans(POINTS, size)[0])


@pytest.mark.parametrize("thresh", [1e-5, 0.1])
@pytest.mark.parametrize("points", [POINTS, POINTS[:, 0], POINTS.astype(np.float32)], ids=["rows", "flat", "float32"])
def test_from_a_guess_the_result_is_scipys(points, thresh):
    guess = points[:5].copy()
    book, distortion = scipy_vq.kmeans(points, guess, 20, thresh)
    # Before 1.18, SciPy gives the distortion of the last round but one.
    expected = book, scipy_vq.vq(points, book)[1].mean(dtype=distortion.dtype)
    for ours, theirs in zip(kmeans(points, guess, 20, thresh), expected, strict=True):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        assert np.allclose(ours, theirs, atol=1e-4)
    assert np.array_equal(guess, points[:5])


def test_an_entry_that_nothing_uses_is_replaced():
    assert sorted(kmeans([0, 1, 9], [0, 1, 99])[0]) == [0, 1, 9]


@pytest.mark.parametrize(
    "arguments",
    [{"k_or_guess": 0}, {"k_or_guess": 2.5}, {"k_or_guess": np.eye(2)}, {"iter": 0}, {"thresh": -1}, {"obs": [np.nan]}],
)
def test_a_bad_argument_is_named(arguments):
    with pytest.raises(ValueError, match=min(arguments)):
        kmeans(**{"obs": POINTS, "k_or_guess": 2} | arguments)
