import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import SAMPLES
from vqimage import FileError
from vqimage.classify.tables import cells
from vqimage.classify.tables.table import Table
from vqimage.classify.validation import Examples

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
    "ids in camel case": "\n".join(f"{number * 37 % 1009 or 'SampleID'},{line}" for number, line in enumerate(LINES)),
    "numbers with gaps": "\n".join(f"{1000 + number * 3},{line}" for number, line in enumerate(LINES[1:])),
    "shuffled numbers": "\n".join(f"{line},{number * 37 % 151}" for number, line in enumerate(LINES[1:])),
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
        ("", "no table"),
        ("% Iris\n@RELATION iris\n@attribute x real\n@data\n1,2,a\n3,4,b\n", "ARFF"),
        ("x,target\n" + "".join(f"{row % 5},{row / 7:.2f}\n" for row in range(40)), "measurements"),
        ("x,target\n" + "".join(f"{row % 5},{row**2 % 89}\n" for row in range(80)), "measurements"),
        ("x,price,class\n" + "".join(f"{row % 5},${row}.50,{row % 2}\n" for row in range(20)), "with a unit"),
        ("".join(f"{row % 3},{row / 7:.2f},{row % 2}\n" for row in range(30)), "column 1 or column 3.*--label"),
        ("".join(f"{'mf'[row % 2]},{row / 7:.2f},{row % 3}\n" for row in range(30)), "column 1 or column 3"),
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
    rows = read(text, like=columns).for_predicting(columns, None, ignored).rows
    assert np.nan_to_num(rows).tolist() == [expected]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1 1.0 2.000e+00 NaN", "1 1 2"),
        ("0.0 -0.0 -1.0", "0 0 -1"),
        ("07 7 NA", "07 7"),
        ("#f00 #0f0 #f00", "#f00 #0f0 #f00"),
        ("+ - -", "+ - -"),
    ],
)
def test_labels_are_spelled_one_way(read, written, expected):
    table = read("".join(f"{label},5.5,2\n" for label in written.split()))
    assert table.for_training("1", ())[1].tolist() == expected.split()


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#VALUE!", "#REF!"])
@pytest.mark.parametrize("header", ["", "x,y,kind\n"])
def test_a_spreadsheets_error_is_a_missing_value(read, error, header):
    table = read(f"{header}{error},2,a\n3,4,b\n{error},6,a\n7,{error},b\n")
    assert np.isnan(table.for_training()[0]).tolist() == [[1, 0], [0, 0], [1, 0], [0, 1]]
    assert table.names == (["x", "y", "kind"] if header else None)


def test_text_becomes_indicators_and_new_rows_are_read_alike(read):
    rows, _, columns = read("x,hue,big,class\n1,red,True,a\n2,blue,False,b\n3,none,True,a\n").for_training()
    assert rows.tolist() == [[1, 0, 0, 1, 1], [2, 1, 0, 0, 0], [3, 0, 1, 0, 1]]
    new = read("big,hue,x\nTRUE,blue,5\nFALSE,pink,6\n", like=columns)
    assert np.nan_to_num(new.for_predicting(columns).rows, nan=9).tolist() == [[5, 1, 0, 0, 1], [6, 9, 9, 9, 0]]
    assert "'pink'" in str(new.notes)


@pytest.mark.parametrize("header", ["", "hue,size,shape,sold\n"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_of_words_alone(read, header, delimiter):
    body = "dark red,big,round,yes\nblue,small,flat,no\ngreen,big,flat,no\n" * 3
    rows, labels, columns = read((header + body).replace(",", delimiter)).for_training()
    assert (rows.shape, labels[0], bool(columns.names)) == ((9, 5), "yes", bool(header))
    assert read("dark red,big,round", like=columns).for_predicting(columns).rows.tolist() == rows[:1].tolist()


def test_a_word_that_recurs_among_a_few_numbers_makes_them_categories(read):
    table = read("doors,x,class\n" + "2,1.5,a\n4,2.5,b\n5more,3.5,a\n" * 5)
    assert table.for_training()[2].categories == [["2", "4", "5more"], None]


def test_free_text_is_left_out_and_named(read):
    table = read("x,remark,class\n" + "".join(f"{row % 7},no. {row // 2},{row % 2}\n" for row in range(300)))
    assert table.for_training()[2].features == [0]
    assert "'remark'" in str(table.notes)


def test_a_column_that_looks_like_ids_can_be_kept(read):
    text = "age,x,class\n" + "".join(f"{20 + row},{row % 3},{row % 2}\n" for row in range(20))
    assert read(text).for_training()[2].features == [1]
    assert read(text).for_training(kept=["age"])[2].features == [0, 1]


@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_a_first_column_that_looks_like_a_feature_is_no_rival_for_the_labels(read, kind):
    generator = np.random.default_rng(0)
    features = generator.integers(1, 11, (600, 4)) if kind == "ratings" else generator.geometric(0.35, (600, 4))
    text = "".join(f"{','.join(map(str, row))},{number % 2}\n" for number, row in enumerate(features))
    assert read(text).for_training()[2].label == 4


def test_one_long_label_does_not_multiply_the_memory(read):
    tracemalloc.start()
    labels = read("1.5,a\n2.5,b\n" * 2000 + "3.5," + "c" * 10_000).for_training()[1]
    Examples.of(np.zeros((len(labels), 1)), labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


@given(st.lists(st.text("-+.,e0123456789_ ", max_size=6), min_size=1, max_size=3), st.sampled_from(".,"))
def test_a_column_read_at_once_equals_its_cells_read_one_by_one(column, mark):
    plain = cells.plain_numbers(column, mark)
    assert plain is None or plain.tolist() == [cells.number(cell, mark) for cell in column]


@pytest.mark.parametrize("label", [None, "kind"])
def test_an_index_beside_one_feature_is_left_out(read, label):
    assert read(",x,kind\n0,5.5,a\n1,6.5,b\n2,7.5,a\n").for_training(label)[2].features == [1]


def test_columns_of_one_name_are_told_apart(read):
    columns = read("x,x,y,class\n1,2,3,a\n4,5,6,b\n").for_training()[2]
    assert list(map(columns.name, columns.features)) == ["x (column 1)", "x (column 2)", "y"]


def test_dummies_at_the_end_are_not_taken_for_the_labels(tmp_path):
    rows = (f"{20.5 + row % 17},{row % 3 // 2},{row % 2 == 0},{row % 2 == 1}" for row in range(40))
    (tmp_path / "table.csv").write_text("\n".join(["age,survived,sex_female,sex_male", *rows]))
    table = Table.read(tmp_path / "table.csv")
    table.for_training(None, ())
    assert "the labels are in column 2 ('survived')" in table.notes


@pytest.mark.parametrize("names", ["x,y,kind", ",y,kind", "1.5,2.5,kind"])
def test_saying_that_there_is_a_header_costs_no_row(read, names):
    table = read(f"Our flowers\n{names}\n1,2,a\n3,4,b\n", header=True)
    assert (table.names, len(table.rows)) == (names.split(","), 2)
