import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from vqimage import LVQ, Classifier, CodeBook, KMeans
from vqimage.classify.validation import Examples, cross_validate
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
    first, second = (
        cross_validate(Classifier("lvq"), Examples.of(IRIS.data * unit, SPECIES), 5) for unit in (1, [1024, 1, 1, 1])
    )
    assert first.folds == second.folds
    assert first.baseline == pytest.approx(1 / 3)


@pytest.mark.parametrize("method", ["knn", "kmeans", "scipy", "lvq", "lvq1", "lvq3", "gmlvq"])
def test_where_noisy_classes_share_points_the_majority_wins(method):
    generator = np.random.default_rng(0)
    ratings = generator.integers(1, 4, (1000, 2))
    truth = ratings.sum(axis=1) > 3
    assert Classifier(method).fit(ratings, truth ^ (generator.random(1000) < 0.1)).score(ratings, truth) == 1


def test_auto_takes_few_entries_for_a_plain_border_and_many_for_a_winding_one():
    X, heard = np.random.default_rng(0).uniform(0, 4, (1500, 2)), []
    plain = Classifier(LVQ(callback=heard.append), "auto").fit(X, X[:, 0] > 2)
    chequered = Classifier("lvq", "auto").fit(X, X.astype(int).sum(axis=1) % 2)
    assert len(plain.code_book_) <= 4 < 16 <= len(chequered.code_book_)
    assert tuple(heard) == plain.code_book_.history


def test_auto_leaves_enough_entries_to_vote_and_keeps_every_row_for_knn():
    assert len(Classifier("lvq", "auto", neighbors=9).fit(IRIS.data, SPECIES).code_book_) >= 9
    assert len(Classifier("knn", "auto").fit(IRIS.data, SPECIES).code_book_) == 150


@pytest.mark.parametrize("method", ["knn", "lvq", "gmlvq"])
@pytest.mark.parametrize("class_weight", ["balanced", {1: 30}])
def test_class_weights_find_a_rare_class(method, class_weight):
    X, y = make_blobs([5800, 200], centers=[[0, 0], [1.5, 1.5]], random_state=0)
    plain, weighted = (
        balanced_accuracy_score(y[3000:], model.fit(X[:3000], y[:3000]).predict(X[3000:]))
        for model in (Classifier(method, "auto"), Classifier(method, "auto", class_weight=class_weight))
    )
    assert plain < 0.75 < 0.8 < weighted


@pytest.mark.parametrize("method", ["knn", "lvq"])
def test_a_heavy_row_outvotes_its_twins(method):
    model = Classifier(method).fit([[0], [0], [0], [9]], list("aaba"), sample_weight=[0.1, 0.1, 0.9, 0.1])
    assert model.predict([[0]]).tolist() == ["b"]


@pytest.mark.parametrize("method", ["lvq1", LVQ("lvq1")])
def test_a_learners_settings_can_be_searched(method):
    search = GridSearchCV(Classifier(method, 3), {"method__rate": [0.0, 0.1]}).fit(IRIS.data, SPECIES)
    assert search.best_estimator_.code_book_.history[0].rate == search.best_params_["method__rate"]
    assert search.estimator.method in ("lvq1", LVQ("lvq1"))
    assert Classifier(KMeans(rounds=3)).get_params()["method__rounds"] == 3
    with pytest.raises(ValueError, match="'speed'"):
        Classifier(method).set_params(method__speed=1)


@pytest.mark.parametrize("method", ["grlvq", "gmlvq", LVQ("gmlvq", rank=2)])
def test_transform_turns_the_learned_distance_into_the_plain_one(method):
    model = Classifier(method, 3).fit(IRIS.data, SPECIES)
    rows, entries = model.transform(IRIS.data), model.transform(model.code_book_.vectors)
    assert np.allclose(CodeBook(entries).neighbors(rows, 3)[1], model.kneighbors(IRIS.data, 3)[0])
    assert model.feature_importances_[2:].sum() > 0.7


def test_what_has_no_meaning_is_absent():
    model = Classifier("lvq").fit(IRIS.data, SPECIES)
    assert not any(hasattr(model, name) for name in ("transform", "feature_importances_"))
    assert not hasattr(Classifier("lgmlvq"), "transform")


def test_kneighbors_agrees_with_scikit_learn():
    X, y = make_blobs(200, 5, random_state=0)
    ours, theirs = (kind().fit(X[:150], y[:150]).kneighbors(X[150:]) for kind in (Classifier, KNeighborsClassifier))
    assert np.allclose(ours, theirs)


@pytest.mark.parametrize("settings", [{"size": "big"}, {"class_weight": "even"}, {"neighbors": True}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=min(settings)):
        Classifier(**settings).fit(IRIS.data, SPECIES)


def test_too_many_neighbours_are_refused_by_the_arguments_name():
    with pytest.raises(ValueError, match="n_neighbors"):
        Classifier().fit([[0], [1]], [0, 1]).kneighbors([[0]], 3)
