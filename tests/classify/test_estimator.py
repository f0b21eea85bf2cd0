import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from vqimage import LVQ, Classifier, CodeBook
from vqimage.classify.validation import cross_validate
from vqimage.learners.methods import LABELLED_METHODS, PALETTE_METHODS

METHODS = PALETTE_METHODS + LABELLED_METHODS
IRIS = load_iris()
SPECIES = IRIS.target_names[IRIS.target]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", METHODS)
def test_passes_scikit_learns_checks(method):
    assert {result["status"] for result in check_estimator(Classifier(method))} <= {"passed", "skipped"}


def test_known_answer():
    model = Classifier(neighbors=2).fit([[1, 1.1], [1, 1], [0, 0], [0, 0.1]], list("AABB"))
    assert model.predict([[0.2, 0.2]]).tolist() == ["B"]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("features", [2, 20, 100])
def test_knn_agrees_with_scikit_learn(features, weights):
    X, y = make_blobs(2500, features, centers=2, cluster_std=4 * features**0.5, random_state=0)
    ours, theirs = (
        kind(weights=weights).fit(X[:2000], y[:2000]).predict_proba(X[2000:])
        for kind in (Classifier, KNeighborsClassifier)
    )
    assert np.allclose(ours, theirs)


def test_one_neighbour_finds_each_row_itself_far_from_the_origin():
    X, y = 1e9 + np.arange(100.0)[:, None], np.arange(100) % 7
    assert np.array_equal(Classifier(neighbors=1).fit(X, y).predict(X), y)


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"], [2, 1]])
def test_a_tied_vote_goes_to_the_nearer(labels):
    assert Classifier(neighbors=2).fit([[0], [10]], labels).predict([[1]])[0] == labels[0]


@pytest.mark.parametrize("method", METHODS)
def test_shares_sum_to_one_and_name_the_prediction(method):
    model = pickle.loads(pickle.dumps(Classifier(method, size=9).fit(IRIS.data, SPECIES)))
    shares = model.predict_proba(IRIS.data)
    assert np.allclose(shares.sum(axis=1), 1)
    assert np.array_equal(model.classes_[shares.argmax(axis=1)], model.predict(IRIS.data))
    assert model.score(IRIS.data, SPECIES) > 0.9
    assert len(model.code_book_) == 9
    assert set(model.code_book_.labels) == set(SPECIES)


def test_works_in_a_grid_search_over_a_pipeline():
    grid = {"classifier__method": ["knn", LVQ("glvq", epochs=5)], "classifier__size": [3, 9]}
    assert GridSearchCV(make_pipeline(StandardScaler(), Classifier()), grid).fit(IRIS.data, SPECIES).best_score_ > 0.9


def test_takes_a_users_own_learner():
    class Firsts:
        def learn(self, points, size, *, weights=None, labels=None):
            rows = np.unique(labels, return_index=True)[1]
            return CodeBook(points[rows], labels[rows])

    assert Classifier(Firsts()).fit([[0], [9], [5]], list("aab")).predict([[9]]).tolist() == ["b"]


def test_cross_validation_scales_each_feature_and_repeats_itself():
    first, second = (cross_validate(Classifier("lvq"), IRIS.data * unit, SPECIES, 5) for unit in (1, [1024, 1, 1, 1]))
    assert first.folds == second.folds
    assert first.baseline == pytest.approx(1 / 3)


@pytest.mark.parametrize("method", ["knn", "kmeans", "scipy", "lvq", "lvq1", "lvq3", "gmlvq"])
def test_where_noisy_classes_share_points_the_majority_wins(method):
    generator = np.random.default_rng(0)
    ratings = generator.integers(1, 4, (1000, 2))
    truth = ratings.sum(axis=1) > 3
    assert Classifier(method).fit(ratings, truth ^ (generator.random(1000) < 0.1)).score(ratings, truth) == 1
