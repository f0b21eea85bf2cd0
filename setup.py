"""Compiles every `*_kernel.py` with Cython. The rest of the build is in pyproject.toml.

With VQIMAGE_CHECKED=1 in the environment, the kernels check every index, and are built quickly and only once.
"""

import multiprocessing
import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("VQIMAGE_CHECKED") == "1"
BUILD = Path("build", "checked" if CHECKED else "release")
RUNTIME = "vqimage._cython_runtime"

# No fused multiply-adds and no reordered sums, so that every CPU writes the same bytes.
FLAGS = {
    "msvc": ["/O2", "/fp:precise"],
    "unix": [
        "-O1" if CHECKED else "-O3",
        "-g0",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-fno-wrapv",
    ],
}
AVX2_FLAGS = {"msvc": ["/arch:AVX2"], "unix": ["-mavx2"]}
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "show_performance_hints": not CHECKED,
}


class BuildKernels(build_ext):
    """Builds on all cores, with the flags of the compiler in use."""

    def finalize_options(self):
        super().finalize_options()
        self.parallel = os.cpu_count()  # As an option, it would not reach an editable install.

    def build_extension(self, extension):
        family = "msvc" if self.compiler.compiler_type == "msvc" else "unix"
        extension.extra_compile_args = FLAGS[family] + (AVX2_FLAGS[family] if ".avx2." in extension.name else [])
        super().build_extension(extension)


def avx2_twin(kernel):
    """The same C once more, for a folder that `vqimage.kernels` prefers where the CPU allows."""
    package, _, name = kernel.name.rpartition(".")
    source = Path(kernel.sources[0])
    # A source of its own, so that the two builds don't share an object file.
    twin = source.with_suffix(".avx2.c")
    if not twin.exists() or twin.stat().st_mtime < source.stat().st_mtime:
        twin.write_bytes(source.read_bytes())
    Path(*package.split("."), "avx2").mkdir(exist_ok=True)
    return Extension(f"{package}.avx2.{name}", [twin.as_posix()])


sources = sorted(Path("vqimage").rglob("*_kernel.py"))
extensions = cythonize(
    [Extension(".".join(source.with_suffix("").parts), [source.as_posix()]) for source in sources]
    + [Extension(RUNTIME, ["vqimage/_cython_runtime.c"])],
    build_dir=BUILD.as_posix(),
    nthreads=os.cpu_count()
    if multiprocessing.get_start_method() == "fork"
    else 0,  # Spawning would run this file again.
    compiler_directives=DIRECTIVES,
    shared_utility_qualified_name=RUNTIME,
)
if not CHECKED and sysconfig.get_platform().endswith(("x86_64", "amd64")):
    extensions += [avx2_twin(extension) for extension in extensions if extension.name != RUNTIME]

setup(
    ext_modules=extensions,
    cmdclass={"build_ext": BuildKernels},
    options={"build": {"build_base": BUILD.as_posix()}},
)
