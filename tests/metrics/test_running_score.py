import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import photo, rgba
from vqimage.metrics import running_score
from vqimage.metrics.ssimulacra import ssimulacra2

marks = st.tuples(st.integers(0, 202), st.integers(0, 300), st.integers(1, 40), st.integers(0, 255), st.booleans())


@given(st.lists(marks, min_size=1, max_size=4))
def test_it_is_the_score_of_each_whole_frame(marks):
    original = rgba(photo(203, 301))
    result, score = original | 7, running_score.RunningScore()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running_score, "BOX_PIXELS", 0)
        score(original, result)
        for top, left, side, level, translucent in marks:
            original, result = original.copy(), result.copy()
            box = np.s_[top : top + side, left : left + side, : 3 + translucent]
            original[box], result[box] = level, level ^ 5
            assert score(original, result) == pytest.approx(ssimulacra2(original, result), abs=0.01)
