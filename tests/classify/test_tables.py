import numpy as np
import pytest

from tests.pictures import SAMPLES
from vqimage import FileError
from vqimage.classify.tables.table import Table

CLEAN = (SAMPLES / "iris.csv").read_text()
LINES = CLEAN.splitlines()
AS_SAVED = {
    "no header": "\n".join(LINES[1:]),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "\n".join('"' + line.replace(",", '","').replace(".", ",") + '"' for line in LINES),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned by spaces": "\n".join("".join(f"{cell:>18}" for cell in line.split(",")) for line in LINES),
    "spaces after commas": CLEAN.replace(",", ", "),
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "a title row": "Flowers of 1936,,,,\n,,,,\n" + CLEAN,
    "a row of dashes": CLEAN.replace("\n", "\n-,-,-,-,\n", 1),
    "a Markdown fence": f"```csv\n{CLEAN}```\n",
    "a row of units": CLEAN.replace("\n", "\ncm,cm,cm,cm,\n", 1),
    "a header of numbers": "\n".join(["400,410,420,430,class", *LINES[1:]]),
    "comments between spaces": "# From 1936\n# " + CLEAN.replace(",", " ").replace("\n7", "\n# a big one\n7"),
    "a row that is commented out": CLEAN + "#5.0,3.4,1.5,0.2,setosa\n",
    "a footer": CLEAN + "Source: Fisher\n",
    "a blank first column": "\n".join(f",{line}" for line in LINES),
    "unnamed row numbers": "\n".join(f"{number},{line}" for number, line in enumerate(LINES[1:], 1)),
    "a column of ids": "\n".join(f"{7 * number or 'sample_id'},{line}" for number, line in enumerate(LINES)),
    "empty rows": CLEAN.replace("\n", "\n\n"),
    "a comma at each end of line": CLEAN.replace("\n", ",\n"),
    "labels first": "\n".join(",".join(np.roll(line.split(","), 1)) for line in LINES),
    "labels in the middle": "\n".join(",".join(np.array(line.split(","))[[0, 1, 4, 2, 3]]) for line in LINES),
    "pandas' index": "\n".join(f"{number - 1 if number else ''},{line}" for number, line in enumerate(LINES)),
}


@pytest.fixture
def read(tmp_path):
    def table(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_text(text, encoding, newline="")
        return Table.read(tmp_path / "table.csv", **options)

    return table


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read, way):
    rows, labels, _ = read(AS_SAVED[way]).for_training(None, ())
    assert np.array_equal(rows, np.loadtxt(LINES[1:], delimiter=",", usecols=range(4)))
    assert labels.tolist() == [line.split(",")[4] for line in LINES[1:]]


def test_missing_cells_and_labels_are_reported(read):
    table = read("1,?,a\n2,3,b\n,4,a\n5,6,?\n7,8,b\n")
    rows, labels, _ = table.for_training(None, ())
    assert (np.isnan(rows).sum(), labels.tolist()) == (2, [*"abab"])
    assert "2 missing cells" in str(table.notes)
    assert "without a label" in str(table.notes)


@pytest.mark.parametrize("label", ["Kind", "1", "-3"])
def test_the_label_column_is_given_by_name_or_number(read, label):
    assert read("kind,x,y\n1,5,7\n2,6,9\n").for_training(label, ["y"])[0].tolist() == [[5], [6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,kind\n1,2,a\n\n3,4o,b\n5,6,a\n", r"row 4, column 2 \('y'\): '4o'"),
        ("1,2,a\n3,b\n5,6,a\n", "row 2 has 2 cells"),
        ("1,234;a\n2,500;b\n", "--decimal"),
        ("1,red,a\n2,blue,b\n3,red,a\n", "--label"),
        ("", "no column of numbers"),
    ],
)
def test_a_fault_or_a_doubt_is_named(read, text, message):
    with pytest.raises(FileError, match=message):
        read(text).for_training(None, ())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(read, encoding):
    with pytest.raises(FileError, match="UTF-8"):
        read("1,café\n2,thé\n", encoding)


def test_new_rows_are_matched_to_the_training_columns_by_name(read):
    columns = read("x,y,kind\n1,2,a\n3,4,b\n").for_training(None, ())[2]
    assert read("Y,X\n20,10\n").for_predicting(columns)[0].tolist() == [[10, 20]]
    with pytest.raises(FileError, match="'x'"):
        read("y,z\n20,10\n").for_predicting(columns)


@pytest.mark.parametrize(
    ("text", "ignored", "expected"),
    [("1,2,3", [], [1, 2, 3]), ("1,,3,?", [], [1, 0, 3]), ("1,2,", [], [1, 2, 0]), ("9,1,2,3", ["1"], [1, 2, 3])],
)
def test_new_rows_without_names_keep_their_places(read, text, ignored, expected):
    columns = read("5,7,6,a\n8,4,9,b\n").for_training(None, ())[2]
    rows, _ = read(text, like=columns).for_predicting(columns, None, ignored)
    assert np.nan_to_num(rows).tolist() == [expected]


@pytest.mark.parametrize(
    ("written", "expected"),
    [("1 1.0 2.000e+00 NaN", "1 1 2"), ("07 7 NA", "07 7"), ("#f00 #0f0 #f00", "#f00 #0f0 #f00"), ("+ - -", "+ - -")],
)
def test_labels_are_spelled_one_way(read, written, expected):
    table = read("".join(f"{label},5.5,2\n" for label in written.split()))
    assert table.for_training("1", ())[1].tolist() == expected.split()
