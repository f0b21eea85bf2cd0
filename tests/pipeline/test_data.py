"""Images that programs read: their numbers must survive."""

import io

import numpy as np
import png
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.pictures import (
    badge,
    chunk,
    cut_out,
    decoded,
    images,
    noise,
    opened,
    photo,
    raw_png,
    rgba,
    saved,
    saved_clip,
)
from vqimage import TargetError, compress, quantize
from vqimage.color.icc import code_point_profile
from vqimage.files.sources import read
from vqimage.pipeline.data_images import kind_of_data

LABELS = np.indices((60, 80)).sum(axis=0) // 20


def normal_map():
    slopes = np.gradient(photo()[..., 1] / 20.0)
    vectors = np.dstack([*slopes, np.ones_like(slopes[0])])
    return ((vectors / np.linalg.norm(vectors, axis=2, keepdims=True) + 1) * 127.5).round().astype(np.uint8)


def lookup_table(layout):
    blue, green, red = (np.indices((16, 16, 16)) / 15) ** 0.8
    cube = (np.stack([red, 0.8 * green + 0.2 * blue, blue**2], axis=-1) * 255).astype(np.uint8)
    strip = cube.swapaxes(0, 1).reshape(16, 256, 3)
    grid = cube.reshape(4, 4, 16, 16, 3).swapaxes(1, 2).reshape(64, 64, 3)
    shapes = {"hald": cube.reshape(64, 64, 3), "column": cube.reshape(256, 16, 3), "strips": np.tile(strip, (3, 1, 1))}
    return {"strip": strip, "grid": grid, **shapes}[layout]


DATA = {
    "16-bit grey": LABELS.astype(np.uint16),
    "normal map": normal_map(),
    **{f"lookup table {layout}": lookup_table(layout) for layout in ("strip", "strips", "grid", "hald", "column")},
}


@pytest.mark.parametrize("name", DATA)
def test_data_is_kept_unless_a_palette_is_asked_for(name):
    data = saved(DATA[name], compress_level=0)
    for settings in ({}, {"quality": 50}):
        result = compress(data, **settings)
        assert result.kept and result.data == data and name[:10] in result.note
    assert np.array_equal(opened(compress(DATA[name]).data), DATA[name])
    assert compress(data, colors=8).colors <= 8
    assert compress(data, format="gif").data.startswith(b"GIF")
    with pytest.raises(TargetError, match=name[:10]):
        compress(data, max_size=60)


def test_pictures_are_not_taken_for_data():
    ramp = np.dstack([*np.indices((256, 256), np.uint8), np.full((256, 256), 30, np.uint8)])
    pictures = [photo(64, 64), photo(16, 256), photo(512, 512), photo()[..., ::-1], badge(), ramp, noise(64, 64)]
    assert [kind_of_data(read(picture)) for picture in pictures] == [None] * len(pictures)


def mask(mode):
    image = Image.fromarray((LABELS * 7).astype(np.uint8))
    if mode == "P":
        image.putpalette(noise(1, 60).tobytes())
    return image.convert(mode)


@pytest.mark.parametrize("mode", ["P", "L", "LA", "1"])
@pytest.mark.parametrize("settings", [{}, {"colors": 64}, {"lossless": True}, {"max_size": "1MB"}])
def test_an_exact_image_keeps_its_indices_palette_and_levels(mode, settings):
    image = mask(mode)
    for source in (saved(image, compress_level=0), saved(image, "TIFF"), image):
        result = compress(source, **settings)
        again = opened(result.data)
        assert not result.kept and again.mode == mode and np.array_equal(again, image)
        assert mode != "P" or again.getpalette()[:180] == image.getpalette()


def test_indices_survive_in_a_gif_and_in_quantize():
    assert np.array_equal(opened(compress(saved(mask("P")), format="gif").data), mask("P"))
    assert np.array_equal(quantize(saved(mask("P"))).indices, mask("P"))


@given(st.sampled_from([1, 2, 4, 8, 16]), st.integers(1, 4), st.integers(1, 19), st.integers(1, 9))
def test_lossless_keeps_every_sample_of_any_png(depth, channels, width, height):
    depth = depth if channels == 1 else max(depth, 8)
    values = np.random.default_rng(width).integers(0, 1 << depth, (height, width * channels))
    writer = png.Writer(width, height, bitdepth=depth, greyscale=channels < 3, alpha=channels % 2 == 0, compression=0)
    writer.write(file := io.BytesIO(), values.tolist())
    result = compress(file.getvalue(), lossless=True).data
    assert np.array_equal(read(result).pixels, read(file.getvalue()).pixels)
    if depth == 16 or channels < 3:
        assert np.array_equal(list(png.Reader(bytes=result).read()[2]), values)


@given(images(), st.sampled_from(["png", "webp"]))
def test_lossless_changes_no_pixel_seen_or_unseen(source, format):
    assert np.array_equal(decoded(compress(source, lossless=True, format=format).data), source)


def test_lossless_keeps_16_bit_grey_that_8_bits_could_hold():
    values = (LABELS * 257).astype(np.uint16)
    assert np.array_equal(opened(compress(values, lossless=True).data), values)


def test_lossless_is_smaller_than_pillows_best_and_leaves_a_profile_unapplied():
    assert len(compress(photo(), lossless=True).data) < len(saved(photo(), optimize=True))
    narrow = code_point_profile(6, 4)
    result = opened(compress(saved(photo(), icc_profile=narrow, compress_level=0), lossless=True).data)
    assert np.array_equal(result, photo()) and result.info["icc_profile"] == narrow


def test_lossless_fails_or_keeps_where_it_cannot_be_met():
    assert compress(saved_clip([photo(), 255 - photo()], "PNG"), lossless=True).kept
    for source in (photo(), np.full((4, 4, 4), 99, np.uint8)):
        with pytest.raises(TargetError, match="without loss"):
            compress(source, lossless=True, format="gif")
    with pytest.raises(ValueError, match="lossless"):
        compress(photo(), lossless=True, quality=80)


def test_a_quality_that_soft_alpha_puts_out_of_a_gifs_reach_names_the_remedy():
    with pytest.raises(TargetError, match="`matte`"):
        compress(np.dstack([photo(40, 60), np.full((40, 60), 99, np.uint8)]), quality=80, format="gif")


def test_a_transparent_key_survives():
    data = raw_png(200, 9, 8, 0, [bytes(range(200))] * 9, chunk(b"tRNS", b"\0\7") + chunk(b"tEXt", b"a\0" + b"b" * 99))
    assert opened(compress(data).data).info["transparency"] == 7


@pytest.mark.parametrize("settings", [{}, {"colors": 16}, {"quality": 60}, {"max_size": 6000}])
def test_a_nine_patchs_border_is_exact(settings):
    patch = np.pad(rgba(photo(90, 120) // 3), ((1, 1), (1, 1), (0, 0)))
    patch[0, 30:33] = patch[40, 0] = patch[-1, 9:99] = (0, 0, 0, 255)
    patch[-1, 1:4] = (255, 0, 0, 255)
    result = decoded(compress(patch, **settings).data).copy()
    assert not np.array_equal(result, patch)
    result[1:-1, 1:-1] = patch[1:-1, 1:-1]
    assert np.array_equal(result, patch)


@pytest.mark.parametrize("format", ["png", "gif", "webp"])
def test_a_colour_that_all_transparent_pixels_share_stays(format):
    sprite = cut_out()
    sprite[sprite[..., 3] == 0] = (255, 0, 255, 0)
    result = opened(compress(sprite, format=format).data)
    assert result.convert("RGB").getpixel((0, 0)) == (255, 0, 255)


def test_otherwise_the_transparent_entry_has_the_edges_colour():
    sprite = cut_out()
    sprite[(sprite[..., 3] > 0) & (sprite[..., 3] < 99), :3] = (20, 200, 90)
    assert (
        decoded(compress(sprite).data)[0, 0].tolist() == quantize(sprite).to_array()[0, 0].tolist() == [20, 200, 90, 0]
    )


def test_a_full_colour_result_does_not_hold_what_was_erased():
    result = compress(saved(cut_out(), "TIFF"), quality=99.9)
    pixels = decoded(result.data)
    assert result.colors is None and len(np.unique(pixels[pixels[..., 3] == 0], axis=0)) == 1


def test_data_that_the_format_asked_for_cannot_hold_is_named_and_gets_no_score():
    result = compress(np.arange(48, dtype=np.uint16).reshape(6, 8), format="webp", quality=90)
    assert result.score is None and "WebP cannot hold it" in result.note
