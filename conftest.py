"""Rebuilds stale kernels before any test imports them."""

import subprocess
import sys


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        build = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
        subprocess.run(build, cwd=config.rootpath, check=True)
