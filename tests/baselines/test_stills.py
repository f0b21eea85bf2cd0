import pytest

from tests import drawings
from tests.pictures import SAMPLES
from vqimage import compress, quantize

PICTURES = {
    "photo": lambda: SAMPLES / "photo.png",
    "badge": lambda: SAMPLES / "badge.png",
    "screenshot": drawings.screenshot,
    "chart": drawings.chart,
    "window": drawings.window,
    "exact": lambda: quantize(drawings.screenshot(), 40, dither="none").to_array(),
}
SETTINGS = {
    **{
        f"{format}-effort-{effort}": {"format": format, "effort": effort}
        for format in ("png", "gif", "webp")
        for effort in range(1, 6)
    },
    "png-16-colours": {"colors": 16},
    "png-quality-70": {"quality": 70},
}


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("picture", PICTURES)
def test_size_and_score(check, picture, settings):
    source = PICTURES[picture]()
    check(source, compress(source, **SETTINGS[settings]).data)
