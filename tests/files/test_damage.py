"""A damaged file gives a valid result or a `FileError`, and nothing else."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import chunk, cut_out, decoded, photo, saved, saved_clip
from vqimage import FileError, build_palette, compress, load_palette, save_palette
from vqimage.files.palette_files import READERS
from vqimage.files.sources import read
from vqimage.formats.png.chunks import SIGNATURE, read_chunks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow remarks on damage that it gets past.

STILL = photo(12, 17)
IMAGES = {
    **{format: saved(STILL, format) for format in ("PNG", "JPEG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")},
    **{f"animated {format}": saved_clip([STILL, 255 - STILL], format) for format in ("PNG", "GIF", "WEBP")},
}


@st.composite
def damaged(draw, data):
    start = draw(st.integers(0, len(data)))
    new = draw(st.binary(max_size=2) | st.sampled_from([b"-", b"9", b"\xff", b"e99", b'"', b"[", b"null"]))
    return data[:start] + new + data[start + draw(st.sampled_from([len(new), 0, 9, len(data)])) :]


def check(data):
    with suppress(FileError):
        picture = read(data)
        if picture.pixels.size < 10**6:  # A changed header may describe a vast blank image.
            assert decoded(compress(data, colors=16, effort=1, format="png").data).shape == picture.pixels.shape


@pytest.mark.parametrize("name", IMAGES)
@given(st.data())
def test_a_damaged_image(name, choices):
    check(choices.draw(damaged(IMAGES[name])))


@pytest.mark.parametrize("name", IMAGES)
def test_half_an_image_is_refused(name):
    with pytest.raises(FileError):
        compress(IMAGES[name][: len(IMAGES[name]) // 2])


@pytest.mark.parametrize("data", [IMAGES["animated PNG"], compress(cut_out()[::9, ::9]).data], ids=["apng", "indexed"])
@given(st.data())
def test_a_png_that_is_damaged_behind_right_checksums(data, choices):
    chunks = [(name, bytes(content)) for name, content in read_chunks(data)]
    name, content = chunks[place := choices.draw(st.sampled_from(range(len(chunks))))]
    chunks[place] = name, choices.draw(damaged(content))
    check(SIGNATURE + b"".join(chunk(*pair) for pair in [*chunks, (b"IEND", b"")]))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


def damage(path, choices):
    path.write_bytes(choices.draw(damaged(path.read_bytes())))


@pytest.mark.parametrize("suffix", READERS)
@given(st.data())
def test_a_damaged_palette(scratch, suffix, choices):
    save_palette(build_palette(STILL, 5), path := scratch / f"palette{suffix}")
    damage(path, choices)
    with suppress(FileError):
        assert load_palette(path).shares.sum() == pytest.approx(1)
