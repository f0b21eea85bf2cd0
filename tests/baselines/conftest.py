"""Holds sizes and scores to the recorded ones. `pytest tests/baselines --record` records them anew."""

import json
from statistics import fmean

import pytest

from vqimage.files.sources import read
from vqimage.metrics.ssimulacra import ssimulacra2

TOLERANCE = 0.02
LEAST_SCORE_TOLERANCE = 0.1


@pytest.fixture(scope="module")
def recorded(request):
    path = request.path.with_suffix(".json")
    figures = json.loads(path.read_text()) if path.exists() else {}
    yield figures
    if request.config.getoption("--record"):
        lines = (f"{json.dumps(name)}: {json.dumps(figures[name])}" for name in sorted(figures))
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


@pytest.fixture
def check(request, recorded):
    """Compares a result's bytes and mean score with those recorded for this test."""

    def compare(source, data):
        score = fmean(ssimulacra2(before.pixels, after) for before, after in _paired_by_time(read(source), read(data)))
        name = request.node.callspec.id
        if request.config.getoption("--record"):
            recorded[name] = {"bytes": len(data), "score": round(score, 2)}
        assert len(data) == pytest.approx(recorded[name]["bytes"], rel=TOLERANCE)
        # Of what is lost: 2% of the score itself would let a third more error pass.
        assert 100 - score == pytest.approx(100 - recorded[name]["score"], rel=TOLERANCE, abs=LEAST_SCORE_TOLERANCE)

    return compare


def _paired_by_time(source, result):
    shown, shown_until, now = result.frames(), -1.0, 0.0
    for frame in source.frames():
        while shown_until < now + frame.milliseconds / 2:
            pixels, milliseconds = next(shown)
            shown_until = max(shown_until, 0) + milliseconds
        yield frame, pixels
        now += frame.milliseconds
