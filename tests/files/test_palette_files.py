import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import chunk, noise, raw_png, saved
from vqimage import FileError, Palette, load_palette, save_palette
from vqimage.files.palette_files import READERS

RED_AND_BLUE = {
    "gimp.gpl": "GIMP Palette\nName: Café\nColumns: 4\n# A remark\n255   0   0\tRed 2\n  0 102 255 Untitled\n",
    "lospec.hex": "ff0000\n0066ff",
    "typed.hex": "#F00  ; red\n\n #0066FF \n",
    "jasc.pal": "JASC-PAL\n0100\n2\n255 0 0\n0 102 255\n",
    "paint-net.txt": ";paint.net Palette File\n;Colors: 2\nFFff0000\nFF0066FF\n",
    "typed.txt": "#ff0000ff 0066ff",
    "lospec.json": '{"name": "Two", "author": "", "colors": ["ff0000", "0066ff"]}',
    "list.json": '["#ff0000", "#0066ff"]',
    "version-1.json": '{"format": "vqimage-palette", "version": 1, "colors": '
    '[{"hex": "#ff0000", "share": 0.75}, {"hex": "#0066ff", "share": 0.25}]}',
}


@pytest.mark.parametrize("suffix", READERS)
@given(st.integers(1, 256), st.booleans())
def test_a_palette_comes_back_whole_and_in_order(tmp_path_factory, suffix, count, translucent):
    colors = noise(1, count, 4 if translucent and suffix != ".act" else 3, seed=count)[0]
    save_palette(Palette(colors), path := tmp_path_factory.getbasetemp() / f"palette{suffix}")
    assert load_palette(path).hex == Palette(colors).hex


@pytest.mark.parametrize("name", RED_AND_BLUE)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r")])
def test_files_of_other_programs(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(RED_AND_BLUE[name], encoding, newline=newline)
    assert load_palette(tmp_path / name).hex == ["#ff0000", "#0066ff"]


def test_an_adobe_table_keeps_its_transparent_entry_and_refuses_soft_alpha(tmp_path):
    save_palette(Palette([(1, 2, 3, 255), (255, 0, 255, 0)]), path := tmp_path / "a.act")
    assert load_palette(path).hex == ["#010203", "#ff00ff00"]
    with pytest.raises(FileError, match="alpha"):
        save_palette(Palette([(1, 2, 3, 128)]), path)


def test_an_indexed_png_of_one_pixel_gives_all_its_entries(tmp_path):
    colors = noise(1, 16)[0]
    (path := tmp_path / "a.png").write_bytes(raw_png(1, 1, 8, 3, [b"\5"], chunk(b"PLTE", colors.tobytes())))
    assert np.array_equal(load_palette(path).colors[:, :3], colors)


def test_a_master_is_read_from_a_picture_and_saved_where_it_fits(tmp_path):
    colors = np.indices((16, 16, 16), np.uint8).reshape(3, -1).T * 17
    (tmp_path / "a.png").write_bytes(saved(colors[None]))
    save_palette(load_palette(tmp_path / "a.png"), tmp_path / "a.gpl")
    assert np.array_equal(load_palette(tmp_path / "a.gpl").colors[:, :3], colors)
    for name in ("b.png", "b.act"):
        with pytest.raises(FileError, match="holds 256"):
            save_palette(Palette(colors), tmp_path / name)


def test_labels_come_back_with_the_transparent_entry(tmp_path):
    save_palette(Palette([(1, 2, 3)], labels=["a"]).with_transparent(first=False), tmp_path / "a.json")
    assert load_palette(tmp_path / "a.json").labels.tolist() == ["a", None]


def test_css_has_a_variable_for_each_entry(tmp_path):
    save_palette(Palette([(255, 0, 0), (0, 102, 255)]), path := tmp_path / "a.css")
    assert path.read_text() == ":root {\n  --color-1: #ff0000;\n  --color-2: #0066ff;\n}\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gpl", "GIMP Palette\n\n1 2 300\n", "line 3"),
        ("a.hex", "ff0000\nff00g0\n", "line 2"),
        pytest.param("a.hex", "ff0000\n" * 5000, "line 4097", id="too long"),
        ("a.pal", "JASC-PAL\n0100\n3\n1 2 3\n", "line 3"),
        ("a.json", '[\n"#fff",,]', "line 2"),
        ("a.json", '{"format": "vqimage-palette", "version": 99, "colors": []}', "newer"),
        ("a.doc", "ff0000", r"\.gpl"),
        ("a.txt", "; paint.net\nFF00ZZ00", "line 2"),
        pytest.param("a.json", '[{"hex": "#fff", "share": 1%s}]' % ("0" * 400), "share", id="huge share"),
        ("a.json", '[{"hex": "#fff", "label": "a"}, "#000"]', "label"),
        ("a.json", '[{"hex": "#fff", "label": {}}]', "label"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        load_palette(tmp_path / name)
