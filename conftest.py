"""Rebuilds stale kernels before any test imports them, and holds what all tests share."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--corpus", type=Path, help="a folder of public images and tables; see docs/benchmarks.md"
    )


def pytest_configure():
    subprocess.run([sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"], cwd=ROOT, check=True)


@pytest.fixture(scope="session")
def corpus(request):
    return request.config.getoption("--corpus") or pytest.skip("needs --corpus")


@pytest.fixture(scope="session")
def samples():
    return ROOT / "samples"
