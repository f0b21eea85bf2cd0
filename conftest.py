"""Rebuilds stale kernels before any test imports them, and says where the corpus is."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="a folder of public images and tables; see docs/benchmarks.md")


def pytest_configure(config):
    subprocess.run([sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"], cwd=config.rootpath, check=True)


@pytest.fixture(scope="session")
def corpus(request):
    return (request.config.getoption("--corpus") or pytest.skip("needs --corpus")).resolve()
