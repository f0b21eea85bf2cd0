import base64
import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.pictures import badge, cut_out, mean_gap, opened, photo, played, rgba, saved_clip, visible
from vqimage import Animation, compress, quantize
from vqimage.files.sources import read

every_format = pytest.mark.parametrize("format", ["gif", "png", "webp"])

PLAY = """
const [text, type, done] = arguments;
(async () => {
  const decoder = new ImageDecoder({ type, data: Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)) });
  await decoder.tracks.ready;
  await decoder.completed;
  const { frameCount, repetitionCount } = decoder.tracks.selectedTrack, frames = [];
  for (let frameIndex = 0; frameIndex < frameCount; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    const pen = new OffscreenCanvas(image.displayWidth, image.displayHeight).getContext("2d");
    pen.drawImage(image, 0, 0);
    frames.push([[...pen.getImageData(0, 0, image.displayWidth, image.displayHeight).data], image.duration / 1000]);
  }
  done([frames, repetitionCount + 1]);
})().catch((error) => done(String(error)));
"""


def sprite_over(still, count=6):
    frames = []
    for step in range(count):
        frame = Image.fromarray(still).convert("RGBA")
        frame.alpha_composite(Image.fromarray(badge()).resize((32, 32)), (9 * step, 4 * step))
        frames.append(np.array(frame))
    return frames


def pan(still, count=5):
    return [rgba(still[step : step + 100, 3 * step : 3 * step + 150]) for step in range(count)]


def hard_edged(frames):
    return [np.dstack([frame[..., :3], 255 * (frame[..., 3] >= 128).astype(np.uint8)]) for frame in frames]


CLIPS = {
    "sprite": sprite_over(photo(80, 120)),
    "pan": pan(photo()),
    "cut": pan(photo(), 3) + pan(photo()[..., ::-1], 3),
    "over nothing": hard_edged(sprite_over(np.zeros((80, 120, 4), np.uint8))),
    "moving hole": hard_edged([np.roll(cut_out(), 20 * step, axis=1)[::2, ::2] for step in range(4)]),
}
every_clip = pytest.mark.parametrize("frames", CLIPS.values(), ids=CLIPS)


def assert_shows(shown, frames):
    for result, frame in zip(shown, frames, strict=True):
        assert np.array_equal(result[..., 3], frame[..., 3])
        assert mean_gap(result, frame) < 6


def ours(data):
    return [visible(frame.pixels) for frame in read(data).frames()]


@every_clip
def test_a_gif_plays_in_pillow(frames):
    durations = [20 + 30 * step for step in range(len(frames))]
    shown, times = played(compress(Animation(frames, durations), format="gif").data)
    assert_shows(shown, frames)
    assert times == durations


@pytest.mark.parametrize("name", ["sprite", "pan", "cut"])
def test_an_apng_plays_in_pillow(name):
    shown, times = played(compress(Animation(CLIPS[name], 125)).data)
    assert_shows(shown, CLIPS[name])
    assert set(times) == {125}


@pytest.mark.skipif(not shutil.which("gifsicle"), reason="needs gifsicle")
@every_clip
def test_a_gif_passes_through_gifsicle_unchanged(frames):
    data = compress(Animation(frames), format="gif").data
    redone = subprocess.run(["gifsicle", "--no-warnings"], input=data, capture_output=True, check=True)
    assert not redone.stderr
    assert np.array_equal(played(redone.stdout)[0], played(data)[0])


@every_format
@every_clip
def test_plays_in_chromium(browser, tmp_path, frames, format):
    (tmp_path / "blank.html").write_text("<!doctype html>")
    browser.get((tmp_path / "blank.html").as_uri())
    data = compress(Animation(frames, 70, plays=3), format=format).data
    shown, plays = browser.execute_async_script(PLAY, base64.b64encode(data).decode(), f"image/{format}")
    pixels = [np.array(values, np.uint8).reshape(frames[0].shape) for values, _ in shown]
    assert_shows(pixels, frames)
    assert np.array_equal(pixels, ours(data))
    assert ({time for _, time in shown}, plays) == ({70}, 3)


@every_format
@given(st.lists(st.lists(st.integers(0, 3), min_size=12, max_size=12), min_size=2, max_size=5))
def test_few_colours_play_exactly_whatever_appears_and_vanishes(format, cells):
    colors = np.array(
        [(0, 0, 0, 0), (255, 0, 0, 255), (0, 0, 0, 255), (9, 99, 9, 255 if format == "gif" else 90)], np.uint8
    )
    frames = [colors[np.reshape(frame, (3, 4))] for frame in cells]
    shown = read(compress(Animation(frames), format=format).data).frames()
    assert np.array_equal(
        [visible(pixels) for pixels, time in shown for _ in range(round(time / 100) or len(frames))], frames
    )


def test_soft_alpha_in_an_apng_does_not_pile_up():
    frames = sprite_over(cut_out()[::2, ::2])
    for result, frame in zip(ours(compress(Animation(frames)).data), frames, strict=True):
        assert np.abs(result[..., 3].astype(int) - frame[..., 3]).mean() < 3


@every_format
@pytest.mark.parametrize("dither", ["auto", "floyd-steinberg", "bayer"])
def test_what_does_not_move_does_not_flicker_and_is_stored_once(format, dither):
    frames = sprite_over(photo())
    data = compress(Animation(frames), format=format, dither=dither).data
    still = (np.array(frames) == frames[0]).all(axis=(0, 3))
    shown = ours(data)
    assert all(np.array_equal(frame[still], shown[0][still]) for frame in shown)
    assert len(data) < 1.6 * len(compress(frames[0], format=format, dither=dither).data)


def test_a_gif_changes_its_palette_only_at_a_cut():
    def tables(frames):
        data = compress(Animation(frames), format="gif").data
        return {frozenset(map(bytes, np.unique(frame.reshape(-1, 4), axis=0))) for frame in played(data)[0]}

    assert len(frozenset.union(*tables(CLIPS["pan"]))) <= 256 < len(frozenset.union(*tables(CLIPS["cut"])))


@pytest.mark.parametrize(("kind", "format"), [("GIF", "gif"), ("PNG", "png"), ("WEBP", "png")])
@pytest.mark.parametrize("loop", [0, 3])
def test_a_file_keeps_its_frames_timing_and_loops(kind, format, loop):
    original = saved_clip(CLIPS["pan"], kind, duration=[40, 50, 60, 70, 80], loop=loop, lossless=True)
    result = compress(original, colors=100)
    shown, times = played(result.data)
    assert (result.format, times, opened(result.data).info["loop"]) == (format, [40, 50, 60, 70, 80], loop)
    assert_shows(shown, played(original)[0])


def test_a_gif_that_plays_once_still_does():
    original = saved_clip(CLIPS["pan"], "GIF", duration=50)
    assert "loop" not in opened(compress(original, colors=20).data).info
    assert opened(compress(original, format="png").data).info["loop"] == 1


def test_thirty_frames_a_second_keep_their_speed_in_a_gif():
    assert sum(played(compress(Animation(CLIPS["sprite"], 1000 / 30), format="gif").data)[1]) == 200


@every_format
def test_goals_and_given_colours_apply(format):
    clip = Animation(CLIPS["pan"])
    assert 60 <= compress(clip, format=format, quality=60).score < 62
    assert 9000 <= len(compress(clip, format=format, max_size="10kB").data) <= 10_000
    assert set(np.unique(ours(compress(clip, format=format, palette="#000,#fff").data))) == {0, 255}
    marked = [frame.copy() for frame in CLIPS["pan"]]
    marked[-1][5:9, 5:9, :3] = 0, 0x66, 0xFF
    assert (ours(compress(Animation(marked), format=format, keep="#0066ff").data)[-1][6:8, 6:8, 1] == 0x66).all()


@every_format
def test_memory_does_not_grow_with_the_frames(format):
    def peak(count):
        frames = [photo()] * count
        tracemalloc.start()
        compress(Animation(frames), format=format)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) < 1.2 * peak(10)


def test_frames_must_agree_and_quantize_takes_only_stills():
    with pytest.raises(ValueError, match="frame 1"):
        compress(Animation([photo(), photo(9, 9)]))
    with pytest.raises(ValueError, match="durations"):
        compress(Animation([photo()] * 3, [10, 20]))
    with pytest.raises(ValueError, match="animation of 5 frames"):
        quantize(Animation(CLIPS["pan"]))


def test_a_fade_plays_in_pillow_as_it_does_for_us():
    frames = [(cut_out() * [1, 1, 1, share]).astype(np.uint8) for share in (1, 0.6, 0.3, 1)]
    data = compress(Animation(frames)).data
    for shown, ours, frame in zip(played(data)[0], read(data).frames(), frames, strict=True):
        assert np.array_equal(shown, visible(ours.pixels))
        assert mean_gap(shown, frame) < 6
