"""Timing, looking ahead, and animations that players or palettes have trouble with."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import decoded, mean_gap, photo, played, rgba, saved_clip, visible
from tests.videos import greys, numbers
from vqimage import Animation, compress
from vqimage.animation.timing import no_faster_than
from vqimage.color.pixels import over_matte
from vqimage.files.sources import read
from vqimage.formats.table import FORMATS
from vqimage.metrics.ssimulacra import ssimulacra2

every_format = pytest.mark.parametrize("format", FORMATS)


def shown(data):
    return [visible(frame.pixels) for frame in read(data).frames()]


def square_over_nothing(count=4):
    frames = np.zeros((count, 20, 30, 4), np.uint8)
    for step, frame in enumerate(frames):
        frame[3:9, 5 * step + 1 : 5 * step + 8], frame[15:] = (255, 0, 0, 255), (0, 0, 0, 255)
    return list(frames)


def disc_with_shadow(left=40):
    rows, columns = np.ogrid[:80, :100]
    distance = np.hypot(rows - 40, columns - left)
    disc, shadow = (18.5 - distance).clip(0, 1), 0.4 * ((38 - distance) / 20).clip(0, 1)
    alpha = disc + (1 - disc) * shadow
    return np.dstack([*[level * disc / alpha.clip(0.001) for level in (240, 90, 30)], 255 * alpha]).astype(np.uint8)


@every_format
def test_equal_frames_are_merged(format):
    first, second = photo(40, 60), photo(40, 60)[::-1]
    frames, times = played(compress(Animation([first] * 3 + [second] * 2 + [first], 50), format=format).data)
    assert times == [150, 100, 50]
    assert mean_gap(frames[1], second) < 6


@every_format
def test_merging_stops_at_the_longest_frame(format):
    frames = [greys(2)[0]] * 3 + [greys(2)[1]]
    assert played(compress(Animation(frames, 300_000), format=format).data)[1] == [600_000, 300_000, 300_000]


def test_sixty_frames_a_second_keep_their_duration_in_a_gif():
    result = compress(Animation(greys(30), 1000 / 60), format="gif", max_size="1MB")
    frames, times = played(result.data)
    assert (sum(times), min(times), result.score) == (500, 20, 100)
    assert numbers(frames) == pytest.approx(np.arange(25) * 1.2, abs=1)


@given(st.lists(st.integers(1, 90), min_size=1, max_size=20))
def test_thinning_keeps_the_duration_and_every_frame_that_stays(durations):
    kept, times = zip(*no_faster_than(enumerate(durations), 20), strict=True)
    assert sum(times) == sum(durations)
    assert min(times[:-1], default=20) >= 20
    assert {number for number, time in enumerate(durations) if time > 21} <= set(kept)


@every_format
@pytest.mark.parametrize("colors", [2, 16])
@pytest.mark.parametrize("exact", [False, True])
def test_the_transparent_entry_counts_among_the_colours(format, colors, exact):
    frames = greys(colors) if exact else [photo(40, 60), photo(40, 60)[..., ::-1]]
    result = compress(Animation(frames), colors=colors, format=format)
    assert result.colors == colors
    assert len(np.unique(np.reshape(shown(result.data), (-1, 4)), axis=0)) in (colors, colors - (not exact))


def test_what_stays_is_drawn_with_more_care_than_what_goes():
    still = photo(96, 128)
    frames = [np.hstack([still, still if step == 0 else 255 - np.roll(still, 9 * step, 1)]) for step in range(12)]
    first = shown(compress(Animation(frames), format="gif").data)[0]
    assert ssimulacra2(rgba(still), first[:, :128]) > ssimulacra2(rgba(still), first[:, 128:]) + 5


@every_format
@pytest.mark.parametrize("dithered", [False, True])
def test_a_burst_leaves_no_specks_on_white(format, dithered):
    random, frames = np.random.default_rng(0), np.full((12, 90, 160, 3), 255, np.uint8)
    frames[:, ::2, ::2] -= np.uint8(3 * dithered)
    frames[:, :, :60] = photo(90, 60)
    for step, frame in enumerate(frames[1:8]):
        burst = frame[20:70, 80:140]
        dots = random.random(burst.shape[:2]) < 0.9 - 0.12 * step
        burst[dots] = 255 - random.integers(0, 70 - 9 * step, (dots.sum(), 3))
    last = shown(compress(Animation(list(frames)), format=format, quality=60).data)[-1]
    assert np.abs(last[:, 64:, :3] - frames[-1, :, 64:].astype(int)).max() <= 12 * dithered


def test_in_a_gif_a_shadow_is_dithered_and_an_edge_is_not():
    source = disc_with_shadow()
    alpha, drawn = source[..., 3], decoded(compress(source, format="gif").data)[..., 3]
    shadow = (alpha > 0) & (alpha < 100)
    assert drawn[shadow].mean() == pytest.approx(alpha[shadow].mean(), rel=0.1)
    disc = source.copy()
    disc[..., 3] = 255 * (source[..., 0] / 240)
    assert np.array_equal(decoded(compress(disc, format="gif").data)[..., 3] > 0, disc[..., 3] >= 128)


@pytest.mark.parametrize("matte", [None, (255, 255, 255)])
def test_a_gif_is_scored_against_its_soft_source(matte):
    frames = [disc_with_shadow(left) for left in (40, 50)]
    result = compress(Animation(frames), format="gif", matte=matte, max_size="1MB")
    pairs = zip(frames, shown(result.data), strict=True)
    scores = [ssimulacra2(*(over_matte(side, matte) if matte else side for side in pair)) for pair in pairs]
    assert result.score == pytest.approx(np.mean(scores), abs=0.01)
    assert (result.score > 80) == bool(matte)


def test_a_translucent_animation_shares_a_palette(run):
    frames = [np.dstack([np.roll(photo(), 9 * step, 1), np.full(photo().shape[:2], 200, np.uint8)]) for step in (0, 1)]
    Path("veil.png").write_bytes(saved_clip(frames, "PNG"))
    run("compress", "veil.png", "--shared-palette", "--force")
    assert mean_gap(shown(Path("veil-vq.png").read_bytes())[1], frames[1]) < 6


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize("palette", [None, "#000,#f00"])
def test_a_sprite_plays_alike_in_pillow_and_ffmpeg(format, palette, tmp_path):
    frames = square_over_nothing()
    data = compress(Animation(frames), format=format, palette=palette).data
    assert np.array_equal(played(data)[0], frames)
    if shutil.which("ffmpeg"):
        (path := tmp_path / "sprite").write_bytes(data)
        line = ["ffmpeg", "-i", path, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
        raw = subprocess.run(line, capture_output=True, check=True).stdout
        assert np.array_equal([*map(visible, np.frombuffer(raw, np.uint8).reshape(-1, 20, 30, 4))], frames)


@given(st.integers(0, 99), st.sampled_from([2, 5, 17, 200]), st.sampled_from([0.02, 0.5, 1]))
def test_exact_gifs_whose_dictionary_fills_and_whose_frames_differ_in_colours(seed, colors, share):
    random, frames = np.random.default_rng(seed), [np.zeros((120, 200, 3), np.uint8)]
    for _ in range(3):
        table = random.integers(0, 256, (colors, 3), np.uint8)
        drawn = table[random.integers(0, colors, (120, 200))]
        frames.append(np.where(random.random((120, 200, 1)) < share, drawn, frames[-1]))
    assert np.array_equal(played(compress(Animation(frames), format="gif").data)[0], [*map(rgba, frames)])


class CountedFrames(list):
    reads = 0

    def __iter__(self):
        for frame in super().__iter__():
            self.reads += 1
            yield frame


@every_format
@pytest.mark.parametrize("target", [{"quality": 70}, {"max_size": 60_000}, {"quality": 60, "dither": "bayer"}])
def test_a_long_clip_meets_its_target_in_a_few_passes(format, target):
    frames = CountedFrames(np.roll(photo(64, 96), step, 1) for step in range(48))
    result = compress(Animation(frames, 40), format=format, **target)
    assert frames.reads <= 12 * len(frames)
    assert result.score == pytest.approx(np.mean([*map(ssimulacra2, map(rgba, frames), shown(result.data))]), abs=0.01)
    if "max_size" in target:
        assert 54_000 <= len(result.data) <= 60_000
    else:
        assert 0 <= result.score - target["quality"] <= (10 if "dither" in target else 2)


@pytest.mark.parametrize("write_as", [None, "#111,#222,#333"])
def test_a_given_palette_is_a_gifs_global_table(write_as):
    data = compress(Animation(greys(32)[::-8]), format="gif", palette="#000,#f00,#fff", write_as=write_as).data
    assert data[13:22].hex() == ("111111222222333333" if write_as else "000000ff0000ffffff")
