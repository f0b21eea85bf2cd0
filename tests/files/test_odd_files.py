"""Files that break the rules, or use rare ones, and sources that are not files."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

from tests.chromium import play
from tests.pictures import chunk, decoded, few_colors, opened, photo, raw_png, rgba, saved, saved_clip, with_chunk
from vqimage import Animation, FileError, build_palette, compress, quantize
from vqimage.color.icc import code_point_profile
from vqimage.files.sources import read, read_in_srgb
from vqimage.metrics.ssimulacra import ssimulacra2

SMALL = photo(24, 36)
PNG = saved(SMALL)
DISPLAY_P3 = code_point_profile(12, 13)
LINEAR = (100_000).to_bytes(4)


def with_late_chunk(png, name, content):
    return png[:-12] + chunk(name, content) + png[-12:]


def grey_profile():
    """A grey space in linear light."""
    return code_point_profile(1, 8).replace(b"mntrRGB ", b"mntrGRAY").replace(b"rTRC", b"kTRC")


def bmp_with(profile):
    plain = saved(SMALL, "BMP")
    header = struct.pack("<I", 124) + plain[18:54] + bytes(16) + b"DEBM" + bytes(52)
    header += struct.pack("<III", 124 + len(plain) - 54, len(profile), 0)
    return b"BM" + struct.pack("<III", 0, 0, 138) + header + plain[54:] + profile


def avif_with(primaries, curve):
    return saved(SMALL, "AVIF").replace(b"nclx\0\1\0\x0d", b"nclx" + struct.pack(">HH", primaries, curve))


def turn(orientation=6):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()[6:]


IGNORED = {
    "late gamma": with_late_chunk(PNG, b"gAMA", LINEAR),
    "late profile": with_late_chunk(PNG, b"iCCP", dict(read(saved(SMALL, icc_profile=DISPLAY_P3)).tags.color)[b"iCCP"]),
    "late key": with_late_chunk(PNG, b"tRNS", SMALL[0, 0].astype(">u2").tobytes()),
    "late animation": with_late_chunk(PNG, b"acTL", struct.pack(">II", 2, 0)),
    "late orientation": with_late_chunk(PNG, b"eXIf", turn()),
    "second gamma": with_chunk(with_chunk(PNG, b"gAMA", LINEAR), b"gAMA", (45_455).to_bytes(4)),
    "gamma of the wrong size": with_chunk(PNG, b"gAMA", b"abc"),
    "primaries alone": with_chunk(
        PNG, b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
    ),
    "damaged text": with_chunk(PNG, b"tEXt", b"Title\0a").replace(b"Title", b"title"),
    "grey profile": saved(SMALL, icc_profile=grey_profile()),
    "short EXIF": with_chunk(PNG, b"eXIf", b"MM\0*\0\0\0\x08\0\2\1\x0f\0\2\0\0\0\4abc\0\1\x12\0\3\0\1"),
    "limited range": with_chunk(PNG, b"cICP", bytes([1, 1, 0, 0])),
}
OBEYED = {
    "television": with_chunk(PNG, b"cICP", bytes([1, 1, 0, 1])),
    "unspecified, with a profile": with_chunk(saved(SMALL, icc_profile=DISPLAY_P3), b"cICP", bytes([2, 2, 0, 1])),
    "gamma": with_chunk(PNG, b"gAMA", LINEAR),
    "BMP with a profile": bmp_with(DISPLAY_P3),
}


@pytest.mark.parametrize("name", IGNORED)
def test_what_browsers_ignore_is_ignored(name):
    assert np.array_equal(read_in_srgb(IGNORED[name]).pixels, rgba(SMALL))


@pytest.mark.parametrize("name", [*IGNORED, *OBEYED])
@pytest.mark.parametrize("format", ["png", "gif"])
def test_an_odd_file_looks_the_same_in_chromium(browser, name, format):
    data = (IGNORED | OBEYED)[name]
    before, after = (play(browser, file).frames[0] for file in (data, compress(data, 256, format=format).data))
    assert np.abs(before.mean(axis=(0, 1)) - after.mean(axis=(0, 1))).max() < 1.5


def test_a_grey_profile_is_applied_to_grey_and_ignored_for_colour():
    grey = np.full((8, 8), 128, np.uint8)
    assert read(saved(grey, "JPEG", icc_profile=grey_profile())).pixels[0, 0, 0] == pytest.approx(188, abs=1)
    assert np.ptp(read(saved(SMALL, "JPEG", icc_profile=grey_profile())).pixels[..., :3], axis=2).any()


def test_an_index_past_the_palette_is_opaque_black():
    data = raw_png(2, 1, 8, 3, [b"\0\5"], chunk(b"PLTE", b"abc") + chunk(b"tRNS", bytes(9)))
    assert read(data).pixels.tolist() == [[[97, 98, 99, 0], [0, 0, 0, 255]]]


def test_apples_variant_is_named():
    with pytest.raises(FileError, match="Apple"):
        read(PNG[:8] + chunk(b"CgBI", b"P\0 \2") + PNG[8:])


def test_a_video_is_pointed_to_animate():
    with pytest.raises(FileError, match="vqimage animate"):
        compress(b"\0\0\0\x20ftypisom" + bytes(99))


@pytest.mark.parametrize("loaded", [False, True])
def test_a_pillow_image_has_its_files_colour_space(tmp_path, loaded):
    def image(data):
        (path := tmp_path / "image").write_bytes(data)
        picture = Image.open(path)
        if loaded:
            picture.load()
        return picture

    for data in (avif_with(12, 13), bmp_with(DISPLAY_P3)):
        assert read(image(data)).tags.color == read(data).tags.color != ()
    with pytest.raises(FileError, match="HDR"):
        read(image(avif_with(9, 16)))


def test_a_heic_image_has_its_files_colour_space():
    heif = pytest.importorskip("pillow_heif")
    for primaries, curve in [(12, 13), (9, 16)]:
        points = {"color_primaries": primaries, "transfer_characteristics": curve}
        heif.from_pillow(Image.fromarray(photo(64, 64))).save(file := io.BytesIO(), save_nclx_profile=True, **points)
        image = heif.HeifImageFile(io.BytesIO(file.getvalue()))
        if curve == 16:
            with pytest.raises(FileError, match="HDR"):
                read(image)
        else:
            assert read(image).tags.color == read(file.getvalue()).tags.color != ()


def test_an_avif_plays_as_often_as_its_edit_list_says():
    data = saved_clip([SMALL, 255 - SMALL], "AVIF")
    assert (read(data).plays, read(data.replace(b"elst\1\0\0\1", b"elst\1\0\0\0")).plays) == (0, 1)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_stream_of_stills_is_read_whole(format):
    stills = [saved(pixels, format) for pixels in (SMALL, 255 - SMALL, SMALL // 2)]
    assert np.array_equal([frame.pixels for frame in read(b"".join(stills)).frames()], [*map(decoded, stills)])
    assert read(stills[0] + saved(SMALL[:9], format)).count == 1


def test_an_apng_from_a_pipe_does_not_know_its_length():
    data = saved_clip([SMALL, 255 - SMALL], "PNG")
    unknown = data.replace(chunk(b"acTL", struct.pack(">II", 2, 0)), chunk(b"acTL", b"\xff" * 4 + bytes(4)))
    assert unknown != data and read(unknown).count == 2


class Tensor:
    def __array__(self, dtype=None, copy=None):
        return SMALL / 255

    def __iter__(self):
        raise AssertionError("a tensor is one image")


def test_anything_like_an_array_is_a_source():
    past_one = np.where(SMALL.max() == SMALL, 1.000001, SMALL / 255)
    assert read(past_one).pixels[..., :3].max() == 255
    for source in (Tensor(), memoryview(rgba(SMALL)), memoryview(PNG), bytearray(PNG)):
        assert np.array_equal(read(source).pixels, rgba(SMALL))
        assert len(build_palette(source, 4)) == 4
    with pytest.raises(ValueError, match="last axis"):
        read(SMALL.transpose(2, 0, 1))


def test_an_indexed_image_is_a_source_and_saves_itself(tmp_path):
    image = quantize(SMALL, palette=Image.fromarray(SMALL).quantize(9), dither=False)
    compress(image).save(buffer := io.BytesIO())
    image.save(other := io.BytesIO())
    for name in ("a.png", "a.gif", "a.bmp"):
        image.save(tmp_path / name)
    for file in (buffer, other, *tmp_path.iterdir()):
        with Image.open(file) as again:
            assert np.array_equal(again, image.indices)
    with pytest.raises(ValueError, match="transparency"):
        quantize(few_colors(9)).save(tmp_path / "soft.gif")


def test_a_buffer_at_its_end_is_told_so():
    Image.fromarray(SMALL).save(buffer := io.BytesIO(), "PNG")
    with pytest.raises(FileError, match=r"at its end.*seek\(0\)"):
        compress(buffer)


@pytest.mark.parametrize("source", [PNG, saved(SMALL, "JPEG"), saved(SMALL, "GIF"), SMALL, opened(saved(SMALL, "BMP"))])
def test_max_pixels_is_a_limit_for_that_call_alone(source):
    for function in (compress, quantize):
        with pytest.raises(FileError, match="max_pixels"):
            function(source, max_pixels=24 * 36 - 1)
        function(source, max_pixels=24 * 36)
    assert read(photo()).count == 1


def test_max_pixels_counts_every_frame():
    for source in (saved_clip([SMALL, 255 - SMALL], "GIF"), Animation([SMALL, SMALL])):
        with pytest.raises(FileError, match="2 frames"):
            compress(source, max_pixels=24 * 36)


def test_a_quality_is_scored_through_the_profile():
    wide = code_point_profile(9, 13)
    stored = ImageCms.profileToProfile(Image.fromarray(photo()), ImageCms.createProfile("sRGB"), io.BytesIO(wide))
    result = compress(data := saved(stored, icc_profile=wide), quality=70)
    assert ssimulacra2(read_in_srgb(data).pixels, read_in_srgb(result.data).pixels) == pytest.approx(result.score)
