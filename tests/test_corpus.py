"""Public files, where `--corpus` names them."""

from statistics import fmean

import numpy as np
import png
import pytest

from tests.pictures import decoded, mean_gap, rgba, visible
from vqimage import Classifier, FileError, compress
from vqimage.animation.timing import paired_by_time
from vqimage.classify.tables.table import Table
from vqimage.classify.validation import Examples, cross_validate
from vqimage.files.sources import read, read_in_srgb
from vqimage.metrics.differences import differences

REFUSED = {"cmyk.tiff": "5 channels", "float32.tiff": "floating-point", "multipage.tiff": "3 images"}


def by_pypng(path):
    reader = png.Reader(bytes=path.read_bytes())
    reader.preamble()
    reader.sbit = None  # Viewers ignore it.
    width, height, rows, info = reader.asRGBA()
    return np.array(list(rows), float).reshape(height, width, 4) * 255 / (2 ** info["bitdepth"] - 1)


def test_valid_pngs_decode_as_pypng_does_and_losslessly_where_they_fit(corpus):
    paths = [*(corpus / "pngsuite").glob("[!xP]*.png"), corpus / "pngsuite/PngSuite.png", *(corpus / "trns").iterdir()]
    assert len(paths) == 162 + 7
    for path in paths:
        pixels = read(path).pixels
        assert np.abs(visible(pixels) - visible(by_pypng(path).round())).max() <= 1, path
        result = compress(path, colors=256).data
        if len(np.unique(visible(pixels).view(np.uint32))) <= 256:
            assert np.array_equal(visible(read(result).pixels), visible(pixels)), path


def test_invalid_pngs_are_refused(corpus):
    paths = list((corpus / "pngsuite").glob("x*.png"))
    assert len(paths) == 14
    for path in paths:
        with pytest.raises(FileError):
            read(path)


def test_real_files_come_out_right_or_name_the_cause(corpus):
    pytest.importorskip("pillow_heif")
    for path in (corpus / "real-world").iterdir():
        if path.name in REFUSED:
            with pytest.raises(FileError, match=REFUSED[path.name]):
                compress(path)
        else:
            before, after = (list(read_in_srgb(source).frames()) for source in (path, compress(path, effort=1).data))
            assert all(differences(*pair).delta_e < 8 for pair in paired_by_time(before, after)), path
            if len(before) > 1:
                assert sum(time for _, time in before) == pytest.approx(sum(time for _, time in after), abs=10), path


@pytest.mark.parametrize(
    "name", ["adobergb.jpg", "adobergb.png", "displayp3.jpg", "cicp-p3.png", "orient-6.png", "cmyk.jpg"]
)
def test_one_photo_looks_the_same_however_it_is_stored(corpus, name):
    reference = decoded((corpus / "real-world/made-srgb-reference.png").read_bytes())
    assert mean_gap(read_in_srgb(corpus / f"real-world/made-{name}").pixels, rgba(reference)) < 2.5


@pytest.mark.parametrize(("method", "least"), [("lvq1", 0.86), ("lvq", 0.90)])
def test_twenty_entries_classify_ionosphere(corpus, method, least):
    rows, labels, _ = Table.read(corpus / "tables/ionosphere.csv").for_training(None, ())
    assert (
        fmean(cross_validate(Classifier(method, 20), Examples.of(rows, labels), 5, seed).accuracy for seed in range(5))
        >= least
    )
