"""A damaged table or model gives a valid result or a `FileError`, and nothing else."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files.test_damage import damage, damaged
from vqimage import Classifier, FileError
from vqimage.classify.model_file import load_model, model_bytes
from vqimage.classify.tables.features import Columns
from vqimage.classify.tables.table import Table
from vqimage.classify.validation import Examples, train


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


@pytest.mark.parametrize("method", ["gmlvq", "lgmlvq"])
@given(st.data())
def test_a_damaged_model(scratch, method, choices):
    rows = np.arange(12.0).reshape(6, 2)
    model = train(Classifier(method, 2), Examples.of(rows, np.array([*"aaabbb"])))
    (path := scratch / "model.json").write_bytes(
        model_bytes(model, Columns(3, [0, 1], 2, [*"xyz"], [None, ["p", "q"]]))
    )
    path.write_text(re.sub(r"(\.\d)\d+", r"\1", path.read_text()))  # So that less of the damage hits mere digits.
    damage(path, choices)
    with suppress(FileError):
        assert len(load_model(path)[0].predict(rows)[0]) == 6


@given(damaged(b"x,y,kind\n1.5,2,a\n3,4.5,b\n5,?,a\n"))
def test_a_damaged_table(scratch, data):
    (path := scratch / "table.csv").write_bytes(data)
    with suppress(FileError):
        rows, labels, _ = Table.read(path).for_training(None, ())
        assert len(rows) == len(labels)
