import pytest

from tests import drawings
from vqimage import Animation, compress

CLIPS = {"pan": drawings.pan, "typing": drawings.typing}


@pytest.mark.parametrize("effort", [1, 3, 5])
@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("clip", CLIPS)
def test_size_and_score(check, clip, format, effort):
    source = Animation(CLIPS[clip](), durations=50)
    check(source, compress(source, format=format, effort=effort).data)
