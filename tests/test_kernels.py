import subprocess
import sys

import pytest

from tests.pictures import SAMPLES
from vqimage.kernels import prefer_compiled


def test_a_kernel_that_is_not_built_is_a_clear_error(tmp_path):
    (tmp_path / "some_kernel.py").touch()
    with pytest.raises(ImportError, match=r"some_kernel\.py is not compiled"):
        prefer_compiled([str(tmp_path)])


@pytest.mark.parametrize("words", ["photo.png", "badge.png --format gif", "badge.png --method lvq"])
def test_the_baseline_build_writes_the_same_bytes_as_the_avx2_one(words):
    def output(*statements):
        code = ";".join([*statements, "import vqimage.cli", "vqimage.cli.main()"])
        line = [sys.executable, "-c", code, "compress", "-o", "-", *words.split()]
        return subprocess.run(line, cwd=SAMPLES, capture_output=True, check=True).stdout

    assert output("import vqimage.kernels as kernels", "kernels._has_avx2 = lambda: False") == output()
