import numpy as np
import pytest

from vqimage.comparison.plots import difference_plots
from vqimage.comparison.study import MOST_PICTURED_IMAGES, Run, Study, pictured, with_typical_file
from vqimage.comparison.summary import summarise
from vqimage.comparison.tables import means_table
from vqimage.comparison.verdict import headline, verdict


def study(name="a", sizes=(), **scores):
    runs = [
        Run(method, 8, {"mse": 0.1, "bytes": dict(sizes).get(method, 1000), "ssimulacra2": score}, seed, file=b"png")
        for method in scores
        for seed, score in enumerate(scores[method])
    ]
    return Study(name, runs, np.zeros((1, 1, 4), np.uint8))


@pytest.mark.parametrize(
    ("kmeans", "lvq", "words"),
    [
        ([80], [80.3], ["use kmeans, the default. lvq leads kmeans by 0.3 points", "Nobody could see"]),
        ([80], [82], ["use lvq. It leads kmeans by 2.0 points", "close look"]),
        ([80], [70], ["use kmeans. It leads lvq by 10.0 points", "side by side"]),
        ([80], [80, 84], ["use kmeans", "no more than the seed"]),
        ([91], [94], ["visually lossless"]),
        ([80], [80], ["use kmeans, the default. It scores the same as lvq"]),
    ],
)
def test_it_says_which_to_use_by_how_much_and_whether_that_shows(kmeans, lvq, words):
    (sentences,) = verdict(summarise([study(kmeans=kmeans, lvq=lvq)]))
    assert [part for part in words if part not in sentences] == []


def test_a_clearly_smaller_file_settles_a_tie():
    rows = summarise([study(sizes={"lvq": 900}, kmeans=[80.2], lvq=[80])])
    assert headline(rows) == "Use lvq."
    assert "for its smaller file" in verdict(rows)[0]


def test_equal_figures_tie_whatever_the_rounding_of_their_mean():
    once, thrice = summarise([study(kmeans=[0.1], lvq=[0.1] * 3)])
    assert (once["ssimulacra2"], once["mse"]) == (thrice["ssimulacra2"], thrice["mse"])
    assert {*once["standing"].values(), *thrice["standing"].values()} == {"tie"}


def test_only_a_clear_lead_is_bold():
    def bold(**scores):
        return [cell.text for row in means_table(summarise([study(**scores)])).rows for cell in row if cell.leads]

    assert bold(kmeans=[80], lvq=[80.01], knn=[70]) == bold(kmeans=[80]) == []
    assert bold(kmeans=[80], lvq=[85]) == ["85.0"]


def test_plots_show_differences_with_better_to_the_right():
    score, size, _ = difference_plots(summarise([study(sizes={"lvq": 900}, kmeans=[80], lvq=[82])]))
    assert (score.lines[0].mean, size.lines[0].mean) == (2, -10)
    assert all(50 < float(plot.place(plot.lines[0].mean)[:-1]) < 100 for plot in (score, size))


def test_the_typical_seed_is_pictured():
    assert [run.seed for run in with_typical_file(study(lvq=[60, 90, 71]).runs) if run.file] == [2]


def test_the_images_on_which_learners_differ_most_are_pictured():
    studies = [study(str(gap), kmeans=[50], lvq=[50 + gap]) for gap in range(20)]
    assert [each.name for each in pictured(studies)] == [str(19 - place) for place in range(MOST_PICTURED_IMAGES)]
