"""Finds the compiled form of the `*_kernel.py` files, and refuses to run without it."""

from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy as np


def prefer_compiled(package_path: list[str]) -> None:
    """Check that a package's kernels are built, and put their AVX2 builds first if this CPU runs them."""
    folder = Path(package_path[0])
    names = {file.name for file in folder.iterdir()}
    for name in names:
        stem = name.removesuffix(".py")
        # Uncompiled, a kernel would run hundreds of times more slowly, without a word.
        if name.endswith("_kernel.py") and names.isdisjoint(stem + suffix for suffix in EXTENSION_SUFFIXES):
            raise ImportError(
                f"{folder / name} is not compiled. Run `pip install -e .` in {folder.parents[1]}, "
                "or leave that folder to use an installed vqimage."
            )
    if "avx2" in names and _has_avx2():
        package_path.insert(0, str(folder / "avx2"))


@cache
def _has_avx2() -> bool:
    # NumPy has asked the CPU already, and honours NPY_DISABLE_CPU_FEATURES.
    simd = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return not {"AVX2", "X86_V3"}.isdisjoint([*simd.get("baseline", ()), *simd.get("found", ())])
