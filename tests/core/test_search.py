import tracemalloc

import numpy as np
import pytest
import scipy.cluster.vq
from hypothesis import given
from hypothesis import strategies as st

from vqimage import CodeBook, vq
from vqimage.core.neighbors import by_product, by_tree


def squares(points, entries):
    """The oracle: every squared distance, summed feature by feature."""
    return sum((p[:, None] - e) ** 2 for p, e in zip(points.T.astype(float), entries.T.astype(float), strict=True))


@given(
    st.sampled_from([1, 33, 2500]),
    st.sampled_from([1, 7, 30, 256]),
    st.sampled_from([1, 2, 3, 4, 5, 30]),
    st.sampled_from([np.uint8, np.int16, np.float32, np.float64]),
    st.sampled_from([3, 256]),
)
def test_every_strategy_finds_the_nearest_and_lowest_entry(count, size, features, dtype, levels):
    generator = np.random.default_rng(count + size)
    points, entries = (generator.integers(levels, size=(rows, features)).astype(dtype) for rows in (count, size))
    codes, distances = vq(points, entries)
    expected = squares(points, entries)
    assert np.array_equal(codes, expected.argmin(axis=1))
    assert np.allclose(distances, np.sqrt(expected.min(axis=1)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_agrees_with_scipy(dtype):
    points, entries = np.split(np.random.default_rng(0).normal(size=(9100, 3)).astype(dtype), [9000])
    for ours, theirs in zip(vq(points, entries), scipy.cluster.vq.vq(points, entries), strict=True):
        assert ours.dtype == theirs.dtype
        assert np.allclose(ours, theirs, rtol=1e-5)


def test_points_far_outside_the_rest_are_still_right():
    generator = np.random.default_rng(0)
    points, entries = generator.random((5000, 3)), generator.random((64, 3))
    points[1::97] *= -1e6
    assert np.array_equal(vq(points, entries)[0], squares(points, entries).argmin(axis=1))


def test_known_distances():
    rows = [(1.465489372, 2.362125076), (1.38807019, 1.850220317), (3.06407232, 3.005305973), (6.922596716, 1.77106367)]
    assert vq(rows, [(2.7810836, 2.550537003)])[1] == pytest.approx([1.32901739, 1.55914394, 0.53562807, 4.21422704])


def test_takes_flat_strided_and_empty_arrays():
    assert vq([1, 8], [0, 10])[0].tolist() == [0, 1]
    assert vq(np.arange(12.0).reshape(3, 4).T[::-1], np.arange(12.0).reshape(3, 4).T)[0].tolist() == [3, 2, 1, 0]
    assert vq(np.zeros((0, 3)), np.zeros((2, 3)))[0].shape == (0,)


def test_needs_little_memory_beyond_its_result():
    points = np.random.default_rng(0).integers(256, size=(4_000_000, 3), dtype=np.uint8)
    tracemalloc.start()
    codes, distances = vq(points, points[:256])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * (codes.nbytes + distances.nbytes)


@pytest.mark.parametrize(
    ("obs", "code_book", "message"),
    [
        ([[1, 2]], [[1, 2, 3]], "obs has 2 features"),
        ([[np.nan, 2]], [[1, 2]], "obs contains NaN"),
        (np.full((3000, 2), np.inf), np.ones((30, 2)), "obs contains NaN"),
        ([[1, 2]], [[np.inf, 2]], "code_book contains NaN"),
        ([[1, 2]], np.zeros((0, 2)), "code_book is empty"),
        (np.zeros((2, 2, 2)), [[1, 2]], "obs must have the shape"),
        ([[1, 2], [3]], [[1, 2]], "obs must have rows of equal length"),
        ([["a"]], [[1]], "obs must hold real numbers"),
        ([[1e200]], [[-1e200]], "overflow"),
    ],
)
def test_bad_arguments_are_named(obs, code_book, message):
    with pytest.raises((ValueError, TypeError), match=message):
        vq(obs, code_book)


@given(st.sampled_from([1, 2, 4, 20]), st.sampled_from([1, 5, 40]), st.sampled_from([2, 5, 1000]), st.booleans())
def test_k_nearest_is_the_same_by_every_strategy_even_with_ties(features, k, levels, far):
    values = np.random.default_rng(k).integers(levels, size=(1000, features)) + 1e9 * far
    points, entries = values[:300], values[300:]
    expected = np.argsort(squares(points, entries), axis=1, kind="stable")[:, :k]
    assert np.array_equal(by_tree(points, entries, k)[0], expected)
    assert np.array_equal(by_product(points, entries, k)[0], expected)
    assert np.array_equal(CodeBook(entries).neighbors(points, k)[0], expected)


def test_a_projection_changes_the_distance():
    book = CodeBook([[0, 9], [1, 0]], projection=[[1, 0]])
    assert book.nearest([[0, 0]])[0].tolist() == [0]
    assert book.relevances.tolist() == [1, 0]
