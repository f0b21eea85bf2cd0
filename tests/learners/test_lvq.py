import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.preprocessing import scale

from vqimage import LVQ, CodeBook
from vqimage.learners.lvq import RULES
from vqimage.learners.lvq_kernel import Settings, Trainer
from vqimage.learners.metric import METRIC_RULES
from vqimage.learners.metric_kernel import Metric

A_AND_B = CodeBook([[0.0], [10.0]], ["a", "b"])


def stepped(rule, start, row, label, epochs=1, **settings):
    learner = LVQ(rule, rate=0.1, epochs=epochs, **settings)
    return learner.train(start, [[row]], labels=label and [label]).vectors.ravel().tolist()


@pytest.mark.parametrize(
    ("rule", "row", "label", "expected"),
    [
        ("lvq", 2, None, [0.2, 10]),
        ("lvq1", 2, "a", [0.2, 10]),
        ("lvq1", 2, "b", [-0.2, 10]),
        ("olvq1", 2, "b", [-0.2, 10]),
        ("lvq2.1", 4, "b", [-0.4, 9.4]),
        ("lvq2.1", 4, "a", [0.4, 10.6]),
        ("lvq2.1", 2, "b", [0, 10]),  # Outside the window: 2/8 is less than 0.7/1.3.
        ("lvq3", 4, "b", [-0.4, 9.4]),
    ],
)
def test_one_step_by_hand(rule, row, label, expected):
    assert stepped(rule, A_AND_B, row, label) == pytest.approx(expected)


def test_only_lvq3_draws_two_entries_of_the_right_class():
    start = CodeBook([[0.0], [10.0], [99.0]], ["a", "a", "b"])
    assert stepped("lvq3", start, 4, "a", epsilon=0.5) == pytest.approx([0.2, 9.7, 99])
    assert stepped("lvq2.1", start, 4, "a") == [0, 10, 99]


def test_olvq1_lowers_an_entrys_own_rate_after_a_right_answer():
    assert stepped("olvq1", A_AND_B, 2, "a", epochs=2) == pytest.approx([0.2 + 0.1 / 1.1 * 1.8, 10])


def test_one_glvq_step_by_hand():
    # The squares are 16 and 36. Without steepness the entries move by 0.1 * 36/52 and −0.1 * 16/52 of the way.
    assert stepped("glvq", A_AND_B, 4, "a", steepness=0) == pytest.approx([3.6 / 52 * 4, 10 + 1.6 / 52 * 6])


def test_the_rate_falls_linearly_and_each_epoch_is_reported():
    heard = []
    book = LVQ("lvq1", rate=0.3, epochs=10, callback=heard.append).learn([[0], [1], [9]], 2, labels=[0, 0, 1])
    assert (heard[1].rate, heard[7].rate) == pytest.approx((0.27, 0.09))
    assert book.history == tuple(heard)
    assert [(epoch.number, epoch.error) for epoch in heard] == [(number, 0) for number in range(10)]


def loss(entries, projection, row, steepness=2):
    matrices = np.diag(projection) if projection.ndim == 1 else projection
    own, other = ((matrices @ (row - entries)[..., None]) ** 2).sum(axis=(1, 2))
    return 1 / (1 + np.exp(-steepness * (own - other) / (own + other)))


def slopes(function, values):
    nudges = 1e-6 * np.eye(values.size).reshape(-1, *values.shape)
    return np.reshape([(function(values + nudge) - function(values - nudge)) / 2e-6 for nudge in nudges], values.shape)


def unit(values):
    return values / np.linalg.norm(values)


@pytest.mark.parametrize("seed", range(5))
def test_glvq_follows_the_gradient_of_its_loss(seed):
    row, *entries = np.random.default_rng(seed).normal(size=(3, 4))
    start = CodeBook(entries, [0, 1])
    move = LVQ("glvq", epochs=1, steepness=2).train(start, [row], labels=[0]).vectors - start.vectors
    assert np.allclose(unit(move), -unit(slopes(lambda at: loss(at, np.eye(4), row), start.vectors)), atol=1e-6)


SHAPES = {"grlvq": (4,), "gmlvq": (4, 4), "limited rank": (2, 4), "lgmlvq": (2, 3, 4)}


def metric_case(shape, seed, batch, sparsity=0.0):
    """A row of class 0, an entry for each of two classes, a projection of length 1, and a trainer after one step."""
    generator = np.random.default_rng(seed)
    (row, *entries), projection = generator.normal(size=(3, 4)), generator.normal(size=shape)
    projection = np.array([unit(matrix) for matrix in projection]) if len(shape) == 3 else unit(projection)
    trainer = Trainer(np.array(entries), np.arange(2), Settings("glvq", 0.1, 0, 0, 2))
    trainer.use_metric(metric := Metric(projection, sparsity), np.arange(2) * (len(shape) == 3), batch)
    trainer.train(row[None], np.zeros(1, np.intp), 0.1, 1e-6)
    return row, np.array(entries), projection, trainer, metric


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_entries_and_matrices_follow_the_gradients_of_the_loss(shape, seed):
    row, entries, projection, trainer, metric = metric_case(shape, seed, batch=2)
    gradients = slopes(lambda at: loss(at, projection, row), entries)
    for move, gradient in zip(trainer.vectors() - entries, gradients, strict=True):
        assert np.allclose(unit(move), -unit(gradient), atol=1e-5)
    assert np.allclose(metric.state()[1].reshape(shape), slopes(lambda at: loss(entries, at, row), projection))


@pytest.mark.parametrize("shape", [(4,), (3, 4)])
def test_a_matrix_descends_the_loss_plus_the_penalty(shape):
    row, entries, projection, _, metric = metric_case(shape, 0, batch=1, sparsity=0.3)

    def cost(at):
        return loss(entries, at, row) + 0.3 * np.linalg.norm(np.atleast_2d(unit(at)), axis=0).sum()

    assert np.allclose(unit(metric.state()[0].reshape(shape) - projection), -unit(slopes(cost, projection)), atol=1e-5)


@pytest.mark.parametrize("learner", [LVQ("grlvq"), LVQ("gmlvq"), LVQ("gmlvq", rank=2), LVQ("lgmlvq")], ids=str)
def test_a_small_table_is_enough_to_tell_features_from_noise(learner):
    X, y = load_iris(return_X_y=True)
    points = np.hstack([scale(X), np.random.default_rng(0).normal(size=(150, 30))])
    assert learner.learn(points, 3, labels=y).relevances[:4].sum() > 0.85


@pytest.mark.parametrize(("matrix_for", "count"), [("class", 2), ("entry", 4)])
def test_local_matrices_tell_a_cross_of_two_lines_apart(matrix_for, count):
    labels = np.arange(400) % 2
    points = np.random.default_rng(0).normal(size=(400, 2)) * np.array([[1, 0.05], [0.05, 1]])[labels]
    book = LVQ("lgmlvq", matrix_for=matrix_for).learn(points, 4, labels=labels)
    assert book.projection.shape == (count, 2, 2)
    assert np.mean(book.labels[book.nearest(points)[0]] == labels) > 0.93
    distances = np.linalg.norm(
        np.einsum("erf,nef->ner", book.projection[book.owners], points[:, None] - book.vectors), axis=2
    )
    assert np.array_equal(book.neighbors(points, 3)[0], distances.argsort()[:, :3])


@pytest.mark.parametrize("rule", sorted(RULES.keys() - METRIC_RULES))
def test_entries_start_as_rows_of_their_own_class(rule):
    points, labels = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3
    book = LVQ(rule, epochs=0).learn(points, 9, labels=labels)
    rows, distances = CodeBook(points).nearest(book.vectors)
    assert not distances.any()
    assert np.array_equal(labels[rows], book.labels)


@pytest.mark.parametrize("rule", ["lvq1", "olvq1", "lvq2.1", "lvq3"])
def test_entries_do_not_run_away_where_classes_overlap(rule):
    generator = np.random.default_rng(0)
    labels = generator.integers(12, size=6000)
    points = generator.normal(size=(12, 3))[labels] + generator.normal(size=(6000, 3))
    start, trained = (LVQ(rule, 0.3, epochs).learn(points, 12, labels=labels) for epochs in (0, 10))
    before, after = (np.mean(book.labels[book.nearest(points)[0]] == labels) for book in (start, trained))
    assert after >= before > 0.25


@pytest.mark.parametrize("rule", METRIC_RULES)
def test_a_constant_feature_has_no_relevance(rule):
    assert LVQ(rule).learn([[0, 7], [1, 7], [2, 7], [3, 7]], 2, labels=[0, 0, 1, 1]).relevances.tolist() == [1, 0]


def test_a_huge_table_is_sampled_evenly_even_if_it_is_sorted():
    points = np.linspace(0, 1, 120_000)[:, None]
    book = LVQ().learn(points, 2, labels=points[:, 0] > 0.7)
    assert book.vectors.mean() == pytest.approx(0.7, abs=0.01)
