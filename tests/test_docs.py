"""Runs the examples in the README and in docs/, page by page, among copies of the samples."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from vqimage.cli import command

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(language):
    found = {
        name: re.findall(f"```{language}\n(.*?)```", path.read_text("utf-8"), re.DOTALL) for name, path in PAGES.items()
    }
    scripts = {name: [block for block in blocks if not block.startswith("python")] for name, blocks in found.items()}
    return [pytest.param("\n".join(blocks), id=name) for name, blocks in scripts.items() if blocks]


@pytest.mark.parametrize("script", examples("python"))
def test_python_examples_run(folder, script):
    (folder / "example.py").write_text(script, "utf-8")
    assert subprocess.run([sys.executable, "example.py"]).returncode == 0


@pytest.mark.parametrize("script", examples("sh"))
def test_shell_examples_run(folder, script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert subprocess.run(["sh", "-exc", script], env=os.environ | {"PATH": path}).returncode == 0


def test_every_option_is_documented():
    text = "".join(path.read_text("utf-8") for path in PAGES.values())
    options = [option.opts for each in command.commands.values() for option in each.params if option.opts[0][0] == "-"]
    assert [names for names in options if not any(f"`{name}" in text for name in names)] == []


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
