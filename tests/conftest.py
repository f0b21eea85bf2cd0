"""Fixtures: the corpus, a scratch folder with the samples, the command, and a browser."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.pictures import SAMPLES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="a folder of public images and tables; see docs/benchmarks.md")
    parser.addoption("--record", action="store_true", help="record the baselines of size and score anew")


@pytest.fixture(scope="session")
def corpus(request):
    given = request.config.getoption("--corpus") or pytest.skip("needs --corpus")
    return request.config.invocation_params.dir / given


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with copies of the samples."""
    shutil.copytree(SAMPLES, tmp_path, ignore=shutil.ignore_patterns("*.md", "*-vq.*"), dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(folder):
    """Runs the command in `folder` and checks its status. A traceback fails the test."""
    from vqimage.cli import command

    def invoke(*words, status=0, input=None):
        result = CliRunner().invoke(command, list(map(str, words)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*flags.split(), "disable-sync", "disable-dev-shm-usage", *["no-sandbox"] * as_root]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session
