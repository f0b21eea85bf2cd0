"""In place, nothing is lost that cannot be had again."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import png
import pytest
from PIL import Image

from tests.pictures import badge, noise, opened, photo, saved, saved_clip, with_chunk
from vqimage import compress_many

PNG = saved(photo())
CLIP = [photo(48, 64), photo(48, 64)[::-1].copy(), photo(48, 64) // 2]
GRADIENT = saved(np.dstack([*np.indices((200, 200), np.uint8), np.zeros((200, 200), np.uint8)]))
X = Path("a/x.png")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions")


@pytest.fixture
def in_place(folder):
    """Compresses a folder that holds `data`, or what is there already."""
    X.parent.mkdir()
    X.write_bytes(PNG)

    def compress(data=None, **settings):
        if data:
            X.write_bytes(data)
        outcomes = compress_many("a", in_place=True, **settings)
        assert [outcome.error for outcome in outcomes] == [None] * len(outcomes)
        return next(outcome for outcome in outcomes if outcome.input == X)

    return compress


def test_text_and_applications_chunks_stay_and_exif_and_xmp_go(in_place):
    staying = [(b"tEXt", b"mxfile\0a diagram"), (b"grAb", b"offsets!")]
    going = [(b"eXIf", b"MM\0*where"), (b"iTXt", b"XML:com.adobe.xmp\0who"), (b"tEXt", b"Raw profile type exif\0when")]
    data = PNG
    for chunk in staying + going:
        data = with_chunk(data, *chunk)
    for settings, left in [({}, staying), ({"strip": True}, []), ({"keep_metadata": True}, staying + going)]:
        assert not in_place(data, **settings).kept
        assert [chunk for chunk in staying + going if b"".join(chunk) in X.read_bytes()] == left


def test_a_gifs_comment_and_extensions_stay(in_place):
    extension = b"!\xff\x0bEXAMPLE 1.0\x02hi\0"
    frames = [np.pad(frame // 64 * 64, ((30, 30), (30, 30), (0, 0)), constant_values=255) for frame in CLIP]
    data = saved_clip(frames, "GIF", comment="by me", optimize=False, disposal=2)[:-1] + extension + b";"
    assert not in_place(data).kept
    assert b"by me" in X.read_bytes() and extension in X.read_bytes()
    in_place(strip=True)
    assert b"by me" not in X.read_bytes() and extension not in X.read_bytes()


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (saved_clip(CLIP, "PNG", default_image=True), "fallback image"),
        (with_chunk(PNG, b"mkBF", b"layers"), "mkBF"),
        (PNG + b"PK an archive", "after its end"),
    ],
    ids=["fallback", "bound chunk", "trailer"],
)
def test_what_no_result_can_carry_keeps_the_file_unless_stripped(in_place, data, named):
    assert named in in_place(data).note and X.read_bytes() == data
    assert not in_place(strip=True).kept


def test_real_16_bit_samples_are_kept_and_widened_8_bit_ones_are_not(in_place):
    def deep(low_bits):
        with X.open("wb") as file:
            rows = (photo().astype(int) * 257 ^ low_bits).reshape(160, -1).tolist()
            png.Writer(240, 160, greyscale=False, bitdepth=16).write(file, rows)

    deep(1)
    assert "16-bit" in in_place().note
    assert not in_place(colors=256).kept
    deep(1)
    X.write_bytes(with_chunk(before := X.read_bytes(), b"tEXt", b"Title\0a cup"))
    assert not in_place(strip=True).kept and X.read_bytes() == before
    deep(0)
    assert not in_place().kept


def test_a_result_that_would_score_under_70_is_not_used(in_place):
    blocks = noise(30, 40).repeat(14, 0).repeat(14, 1)
    assert "under 70" in in_place(saved(blocks, compress_level=0)).note
    assert "under 70" in in_place(max_size="1MB").note
    assert not in_place(colors=256).kept


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"colors": 20},
        {"quality": 75},
        {"max_size": 5000},
        {"effort": 1, "dither": "bayer"},
        {"keep": "#123456"},
        {"palette": "#000,#fff,#a52,#ddd,#531"},
        {"palette": "#111,#eee,#a52", "write_as": "#000,#fff,#f00"},
        {"palette": noise(1, 99)[0], "colors": 20},
        {"bits": 444},
        {"shared_palette": True},
        {"lossless": True},
        {"strip": True},
    ],
    ids=lambda settings: " ".join(settings),
)
def test_no_file_grows_and_a_second_run_changes_no_byte(in_place, settings):
    originals = {"x.png": PNG, "badge.png": saved(badge()[::3, ::3]), "gradient.png": GRADIENT}
    originals |= {"clip.gif": saved_clip(CLIP, "GIF"), "clip.png": saved_clip(CLIP, "PNG")}
    for name, data in originals.items():
        Path("a", name).write_bytes(data)
    runs = [in_place(**settings) and {name: Path("a", name).read_bytes() for name in originals} for _ in range(2)]
    assert runs[0]["x.png"] != PNG
    assert [name for name in originals if len(runs[0][name]) > len(originals[name])] == []
    assert [name for name in originals if runs[0][name] != runs[1][name]] == []


@pytest.mark.parametrize("settings", [{}, {"quality": 75}, {"palette": "#000,#fff,#a52,#ddd,#531"}, {"lossless": True}])
def test_a_webp_that_is_asked_to_stay_one_settles_at_once_too(folder, settings):
    (path := Path("x.webp")).write_bytes(original := saved(photo(), "WEBP", lossless=True, method=0, quality=0))
    runs = [compress_many(path, in_place=True, format="webp", **settings) and path.read_bytes() for _ in range(2)]
    assert original != runs[0] == runs[1]


def test_keep_is_said_to_be_unmet(in_place):
    assert "`keep` was not applied" in in_place(GRADIENT, keep="#123456").note


def test_a_file_that_is_saved_anew_meanwhile_is_kept(in_place):
    class Interrupted(ThreadPoolExecutor):
        def submit(self, *work):
            X.write_bytes(GRADIENT)
            return super().submit(*work)

    with Interrupted(1) as executor:
        assert "changed meanwhile" in in_place(executor=executor).note
    assert [path.read_bytes() for path in X.parent.iterdir()] == [GRADIENT]


@pytest.mark.parametrize("obstacle", ["read-only", "hard links", "leads out"])
def test_a_file_that_a_rename_would_wrong_is_kept(in_place, obstacle):
    if obstacle == "read-only":
        X.chmod(0o444)
    elif obstacle == "hard links":
        Path("twin.png").hardlink_to(X)
    else:
        X.rename("outside.png")
        X.symlink_to("../outside.png")
    assert obstacle in in_place().note and X.read_bytes() == PNG
    assert "does not fit" in compress_many("a", in_place=True, max_size=9000)[0].error


@linux
def test_extended_attributes_and_the_acl_survive_and_none_is_gained(in_place):
    def attributes(path):
        return path.stat().st_mode, {name: os.getxattr(path, name) for name in os.listxattr(path)}

    (plain := Path("a/plain.png")).write_bytes(PNG)
    try:
        os.setxattr(X, "user.origin", b"the archive")
        subprocess.run(["setfacl", "-m", "u:1234:r,g::-", X], check=True)
        subprocess.run(["setfacl", "-d", "-m", "u:4321:rw", "a"], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs setfacl, and a file system with ACLs")
    before = attributes(X), attributes(plain)
    assert not in_place().kept
    assert (attributes(X), attributes(plain)) == before


@linux
def test_an_owner_that_a_user_namespace_does_not_map_is_no_obstacle(in_place):
    if os.geteuid() or not shutil.which("unshare") or subprocess.run(["unshare", "-Ur", "true"]).returncode:
        pytest.skip("needs root and user namespaces")
    os.chown(X, 1234, 1234)
    subprocess.run(["unshare", "-Ur", sys.executable, "-m", "vqimage", "compress", "a", "--in-place"], check=True)
    assert opened(X.read_bytes()).mode == "P"


def test_an_output_that_names_its_input_is_as_careful(in_place):
    X.write_bytes(with_chunk(PNG, b"tEXt", b"prompt\0a cup"))
    exif = Image.Exif()
    exif[0x010F] = "A maker"
    Path("a/y.jpg").write_bytes(jpeg := saved(photo(), "JPEG", exif=exif.tobytes()))
    compress_many("a", "a", force=True)
    assert b"a cup" in X.read_bytes() and Path("a/y.jpg").read_bytes() == jpeg
