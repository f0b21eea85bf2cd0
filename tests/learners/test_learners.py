"""What holds for every learner."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans as PeerKMeans

from vqimage import KNN, KMeans, vq
from vqimage.learners.methods import LABELLED_METHODS, PALETTE_METHODS, learner_for

POINTS = np.random.default_rng(0).normal(size=(600, 3))


def error(entries):
    return np.mean(vq(POINTS, entries)[1] ** 2)


@pytest.mark.parametrize("method", PALETTE_METHODS)
@given(st.integers(1, 200), st.integers(1, 5), st.sampled_from([2, 4, 1000]), st.integers(1, 40))
def test_gives_as_many_distinct_entries_as_asked_or_as_there_are(method, count, features, levels, size):
    generator = np.random.default_rng(count)
    points = generator.integers(levels, size=(count, features)).astype(float)
    weights = generator.random(count) ** 4 + 1e-6
    before = points.copy(), weights.copy()
    vectors = learner_for(method).learn(points, size, weights=weights).vectors
    assert len(vectors) == len(np.unique(vectors, axis=0)) == min(size, len(np.unique(points, axis=0)))
    assert np.array_equal(points, before[0]) and np.array_equal(weights, before[1])


@pytest.mark.parametrize("method", ["kmeans", "scipy", "lvq"])
def test_error_is_near_that_of_scikit_learn(method):
    peer = PeerKMeans(16, n_init=1, random_state=0).fit(POINTS).cluster_centers_
    assert error(learner_for(method).learn(POINTS, 16).vectors) < 1.06 * error(peer)


def test_weights_equal_repeats():
    weights = np.random.default_rng(1).integers(0, 4, len(POINTS))
    repeated = KMeans().learn(POINTS.repeat(weights, axis=0), 8).vectors
    assert np.allclose(KMeans().learn(POINTS, 8, weights=weights).vectors, repeated)


def test_knn_keeps_real_rows():
    assert not vq(KNN().learn(POINTS, 20).vectors, POINTS)[1].any()


@pytest.mark.parametrize("method", PALETTE_METHODS + LABELLED_METHODS)
def test_duplicates_a_constant_column_and_a_class_of_one_row_give_finite_entries(method):
    points = np.array([[0, 5]] * 9 + [[1, 5]] * 9 + [[0, 5], [2, 5], [3, 5]], float)
    book = learner_for(method, labelled=True).learn(points, 9, labels=np.array(["a"] * 9 + ["b"] * 11 + ["c"]))
    assert np.isfinite(book.vectors).all()
    assert set(book.labels) == {"a", "b", "c"}


@pytest.mark.parametrize("method", LABELLED_METHODS)
def test_a_supervised_rule_without_labels_points_to_lvq(method):
    with pytest.raises(ValueError, match="use lvq"):
        learner_for(method)


@pytest.mark.parametrize("method", PALETTE_METHODS)
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ({"points": [[np.nan]]}, "points"),
        ({"points": np.zeros((0, 2))}, "points"),
        ({"size": 0}, "size"),
        ({"weights": [1]}, "weights"),
        ({"weights": [1, -1]}, "weights"),
        ({"labels": [1]}, "labels"),
        ({"labels": [1, 2], "size": 1}, "size"),
    ],
)
def test_bad_arguments_are_named(method, arguments, name):
    with pytest.raises(ValueError, match=name):
        learner_for(method).learn(**{"points": [[0], [1]], "size": 2} | arguments)


@pytest.mark.parametrize("kind", [KMeans, KNN])
def test_a_number_that_looks_like_a_size_or_a_k_is_refused_with_the_way_to_say_it(kind):
    with pytest.raises(TypeError, match=rf"{kind.__name__}\(rounds=.*neighbors"):
        kind(3)
