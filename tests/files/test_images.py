import io
import struct
import subprocess
import sys

import numpy as np
import png
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from tests.pictures import chunk, decoded, few_colors, mean_gap, opened, photo, raw_png, rgba, saved, with_chunk
from vqimage import FileError, compress, quantize
from vqimage.files.sources import read

SMALL = photo(48, 72)
PLACE = "Where I live"


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: PLACE}
    return tags.tobytes()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "AVIF", "TIFF", "BMP", "GIF"])
def test_each_format_reads_as_pillow_reads_it(format):
    data = saved(SMALL, format)
    assert np.array_equal(read(data).pixels, decoded(data))


def test_every_kind_of_source_gives_the_same_picture(tmp_path):
    (path := tmp_path / "a.png").write_bytes(data := saved(SMALL))
    sources = [path, str(path), data, io.BytesIO(data), opened(data), SMALL / 255, SMALL * np.uint16(257)]
    assert all(np.array_equal(read(source).pixels, rgba(SMALL)) for source in sources)


@given(st.sampled_from([(0, 1), (4, 2), (2, 3), (6, 4)]), st.integers(1, 70), st.integers(0, 99))
def test_mostly_flat_rows_are_unfiltered_as_pillow_does(layout, width, seed):
    (color_type, channels), generator = layout, np.random.default_rng(seed)
    lines = generator.integers(0, 256, (12, 1 + width * channels), np.uint8)
    lines[1:] *= generator.random(lines[1:].shape) < 0.02
    lines[:, 0] = generator.choice([1, 2, 3, 4, 4, 4, 4], len(lines))
    data = raw_png(width, len(lines), 8, color_type, map(bytes, lines), filter=b"")
    assert np.array_equal(read(data).pixels, decoded(data))


@given(st.sampled_from([1, 2, 4, 8, 16]), st.integers(1, 4), st.booleans(), st.integers(1, 19), st.integers(1, 9))
def test_any_png_layout_reads_as_it_was_written(depth, channels, interlace, width, height):
    depth = depth if channels == 1 else max(depth, 8)
    values = np.random.default_rng(width).integers(0, 1 << depth, (height, width, channels))
    kind = {"greyscale": channels < 3, "alpha": channels % 2 == 0}
    writer = png.Writer(width, height, bitdepth=depth, interlace=interlace, **kind)
    writer.write(file := io.BytesIO(), values.reshape(height, -1).tolist())
    expected = (values * 255 / ((1 << depth) - 1)).round().astype(np.uint8)
    assert np.array_equal(read(file.getvalue()).pixels, rgba(expected[..., 0] if channels == 1 else expected))


@pytest.mark.parametrize(
    ("depth", "row", "key"), [(2, b"\x90", 2), (4, b"\x73", 7), (16, struct.pack(">HH", 0x1234, 0x1235), 0x1234)]
)
def test_a_transparent_key_is_matched_at_full_depth(depth, row, key):
    data = raw_png(2, 1, depth, 0, [row], chunk(b"tRNS", key.to_bytes(2)))
    assert read(data).pixels[0, :, 3].tolist() == read(opened(data)).pixels[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_deep_grey_is_scaled_and_not_clipped(format):
    data = saved(np.array([[0, 32896, 65535]], np.uint16), format)
    assert read(data).pixels[0, :, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF")])
def test_cmyk_and_lab_keep_their_look(mode, format):
    data = saved(Image.fromarray(SMALL).convert(mode), format, **{"quality": 98} if format == "JPEG" else {})
    assert mean_gap(decoded(compress(data).data), SMALL) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "AVIF", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(format, orientation):
    data = saved(SMALL, format, exif=exif(orientation))
    upright = np.asarray(ImageOps.exif_transpose(opened(data)).convert("RGB"))
    result = opened(compress(data, colors=256, keep_metadata=True).data)
    assert mean_gap(np.asarray(result.convert("RGB")), upright) < 4
    assert result.getexif().get(ExifTags.Base.Orientation, 1) == 1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_metadata_is_left_out_unless_asked_for(format):
    data = saved(SMALL, format, exif=exif())
    assert PLACE.encode() not in compress(data).data
    assert PLACE.encode() in compress(data, keep_metadata=True).data


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "BMP"])
def test_resolution_is_kept(format):
    result = compress(saved(SMALL, format, dpi=(300, 150)))
    assert opened(result.data).info["dpi"] == pytest.approx((300, 150), abs=0.1)


def test_several_pages_are_refused_but_a_phones_second_picture_is_not():
    more = {"save_all": True, "append_images": [Image.fromarray(255 - SMALL)]}
    with pytest.raises(FileError, match="2 images"):
        compress(saved(SMALL, "TIFF", **more))
    assert mean_gap(quantize(saved(SMALL, "MPO", quality=98, **more)).to_array(), SMALL) < 5


def test_a_bad_checksum_is_refused():
    data = bytearray(saved(SMALL))
    data[-13] ^= 1
    with pytest.raises(FileError, match="checksum"):
        read(data)


def test_heic_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(FileError, match=r"\[heic\]"):
        read(b"\0\0\0\x18ftypheic" + bytes(99))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("format", ["PNG", "GIF", "JPEG", "WEBP", "TIFF"])
@pytest.mark.parametrize("limit", [100, 3000])
def test_a_callers_lower_limit_for_pillow_holds_for_every_file(monkeypatch, format, limit):
    data = saved(SMALL, format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", limit)
    with pytest.raises(FileError, match="MAX_IMAGE_PIXELS"):
        read(data)
    assert limit == Image.MAX_IMAGE_PIXELS


def resized_header(format):
    """A tiny file whose header claims 60,000 pixels a side."""
    data, side = saved(few_colors(4, 7, 9, 3), format), 60_000
    if format == "PNG":
        return raw_png(side, side, 8, 2, [b"abc"])
    layout = {"JPEG": ">HH", "GIF": "<HH", "BMP": "<II"}[format]
    size = (7, 9) if format == "JPEG" else (9, 7)
    return data.replace(struct.pack(layout, *size), struct.pack(layout, side, side))


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_files_past_a_limit_are_refused_under_a_cap_on_memory_and_processor_time(tmp_path):
    files = {format: resized_header(format) for format in ("PNG", "JPEG", "GIF", "BMP")}
    files["APNG"] = with_chunk(saved(SMALL), b"acTL", struct.pack(">II", 10**9, 0))
    for format, data in files.items():
        (tmp_path / f"{format}.{format.lower()}").write_bytes(data)
    capped = 'ulimit -v 2000000 && ulimit -t 20 && "$0" -m vqimage compress --jobs 1 "$1"'
    result = subprocess.run(["sh", "-c", capped, sys.executable, tmp_path], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("past the limit")) == (1, len(files)), result.stderr
