"""A kept original that is copied leaks nothing that an encoded file wouldn't."""

from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.pictures import decoded, opened, photo, saved, with_chunk
from vqimage import compress, compress_many
from vqimage.files.sources import read

SECRET = "Where I live"
LABELS = np.indices((60, 80), np.uint16)[0]


def metadata(orientation=6):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: SECRET, ExifTags.GPS.GPSLatitude: (48.0, 51.0, 29.0)}
    return {"exif": exif.tobytes(), "xmp": f"<x>{SECRET}</x>".encode(), "comment": SECRET}


KEPT = {
    "jpg": saved(photo(), "JPEG", **metadata()),
    "mpo": saved(photo(), "MPO", save_all=True, append_images=[Image.new("RGB", (9, 9))], **metadata()),
    "jpeg": saved(photo(), "JPEG", progressive=True, restart_marker_rows=1, **metadata(1)) + SECRET.encode(),
    "webp": saved(photo(), "WEBP", **metadata()),
    "png": with_chunk(saved(LABELS, **metadata()), b"tEXt", b"Author\0" + SECRET.encode()),
}


@pytest.mark.parametrize("suffix", KEPT)
def test_a_copy_has_the_same_upright_pixels_and_no_metadata(folder, suffix):
    Path(name := f"x.{suffix}").write_bytes(data := KEPT[suffix])
    (outcome,) = compress_many(name, "out/")
    copy = Path("out", name).read_bytes()
    assert outcome.kept and outcome.bytes_after == len(copy) and SECRET.encode() not in copy
    assert set(opened(copy).getexif()) <= {ExifTags.Base.Orientation}
    assert np.array_equal(decoded(copy), decoded(data)) and np.array_equal(read(copy).pixels, read(data).pixels)
    compress_many(name, "whole/", keep_metadata=True)
    assert Path("whole", name).read_bytes() == Path(name).read_bytes() == data


def test_a_kept_result_and_a_pipe_are_copies_too(run):
    assert SECRET.encode() not in compress(KEPT["png"]).data
    assert SECRET.encode() not in run("compress", "-", input=KEPT["jpg"]).stdout_bytes


def test_a_position_that_cannot_be_taken_out_is_not_copied(run):
    Path("x.avif").write_bytes(saved(photo(), "AVIF", **metadata()))
    Path("y.avif").write_bytes(plain := saved(photo(), "AVIF"))
    assert "not copied, since it holds a GPS position" in run("compress", "x.avif", "y.avif", "-o", "out", "-q").stdout
    assert [path.read_bytes() for path in Path("out").iterdir()] == [plain]
    assert not run("compress", "x.avif", "-o", "-", status=1).stdout_bytes
