import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_opening

from tests.pictures import badge, decoded, few_colors, images, mean_gap, photo, rgba, saved, visible
from vqimage import TargetError, compress, quantize
from vqimage.metrics.ssimulacra import ssimulacra2

PHOTO = rgba(photo(200, 300))


def score(source, result):
    return ssimulacra2(source, decoded(result.data))


def test_choosing_for_size_beats_choosing_for_looks():
    source = rgba(photo(400, 600))
    result = compress(source)
    assert len(result.data) < 0.7 * len(saved(quantize(source).to_pil(), optimize=True))
    assert score(source, result) > 75


def test_more_effort_gives_a_smaller_file():
    sizes = [len(compress(PHOTO, effort=effort).data) for effort in (1, 3, 5)]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("format", ["png", "gif"])
def test_quality_is_met_closely_and_less_of_it_is_smaller(format):
    results = {quality: compress(PHOTO, quality=quality, format=format) for quality in (30, 60, 80)}
    for quality, result in results.items():
        assert quality <= score(PHOTO, result) < quality + 2
        assert result.score == pytest.approx(score(PHOTO, result))
    assert len(results[30].data) < len(results[60].data) < len(results[80].data)


@settings(max_examples=15)
@given(images(24), st.sampled_from([20, 70, 95, 100]))
def test_quality_holds_for_tiny_images(source, quality):
    assert score(source, compress(source, quality=quality)) >= quality


def test_a_quality_out_of_reach_keeps_the_original_and_says_what_is_reachable():
    original = saved(PHOTO)
    result = compress(original, quality=99.5)
    assert result.kept and result.data == original
    assert "the best scores" in result.note
    with pytest.raises(TargetError, match="the best scores"):
        compress(original, quality=90, colors=4)


@pytest.mark.parametrize("source", [PHOTO, badge()], ids=["photo", "alpha"])
@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("budget", [2000, 3000, 6000])
def test_a_size_budget_is_used_and_kept(source, format, budget):
    assert 0.9 * budget <= len(compress(source, max_size=budget, format=format).data) <= budget


def test_a_generous_budget_gives_the_best_picture():
    assert compress(PHOTO, max_size="5MB").score > score(PHOTO, compress(PHOTO))


def test_a_budget_that_cannot_be_met_is_a_failure():
    with pytest.raises(TargetError, match="does not fit in 50 bytes"):
        compress(PHOTO, max_size=50)
    with pytest.raises(TargetError, match="at quality 80"):
        compress(PHOTO, max_size="2kB", quality=80)


def test_an_image_that_fits_loses_only_on_request():
    source = quantize(PHOTO, 200).to_array()
    lossless = compress(source)
    assert np.array_equal(decoded(lossless.data), source)
    assert len(compress(source, quality=60).data) < 0.7 * len(lossless.data)


def test_a_small_gradient_never_grows():
    original = saved(np.dstack([*np.indices((64, 64), np.uint8) * 4, np.zeros((64, 64), np.uint8)]))
    assert compress(original).data == original


@pytest.mark.parametrize("format", ["png", "gif"])
def test_compressing_again_loses_nothing_more(format):
    first = data = compress(badge(), format=format).data
    for _ in range(5):
        data = compress(data).data
    assert np.array_equal(visible(decoded(data)), visible(decoded(first)))
    assert len(data) <= len(first)


@given(st.sampled_from([1, 2, 3, 5, 16, 100, 256]), st.integers(1, 200), st.integers(1, 200))
def test_a_gif_that_fits_is_lossless(count, height, width):
    source = few_colors(count, height, width, channels=3)
    assert np.array_equal(decoded(compress(source, format="gif").data), rgba(source))


def test_in_a_gif_soft_alpha_is_cut_or_laid_over_the_matte():
    source = np.array([[(0, 0, 0, 0), (0, 0, 0, 51), (0, 0, 0, 204)]], np.uint8)
    assert decoded(compress(source, format="gif").data)[0, :, 3].tolist() == [0, 0, 255]
    matted = visible(decoded(compress(source, format="gif", matte="#fff").data))
    assert matted.tolist() == [[[0, 0, 0, 0], [204, 204, 204, 255], [51, 51, 51, 255]]]


def test_save_refuses_the_wrong_suffix(tmp_path):
    result = compress(PHOTO)
    result.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == result.data
    with pytest.raises(ValueError, match="wrong name"):
        result.save(tmp_path / "a.gif")


@pytest.mark.parametrize("settings", [{"quality": 101}, {"quality": np.nan}, {"max_size": "big"}, {"format": "jpeg"}])
def test_bad_goals_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        compress(PHOTO, **settings)


@given(
    st.lists(st.sampled_from([1, 2, 11, 12, 13, 52, 63, 64, 65, 76, 259, 261, 520]), min_size=1, max_size=5),
    st.booleans(),
)
def test_flat_runs_of_any_length_between_busy_spans_stay_exact(lengths, transparent):
    flat = np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)
    flat = np.concatenate([flat, np.zeros(60, bool), flat[::-1]])
    pixels = rgba(photo(30, len(flat))).copy()
    pixels[:, flat] = (0, 0, 0, 0) if transparent else (0, 102, 255, 255)
    result = decoded(compress(pixels).data)
    wide = binary_opening(flat, np.ones(8))
    assert np.array_equal(result[:, wide], pixels[:, wide])
    assert mean_gap(result, pixels) < 5
