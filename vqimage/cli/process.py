"""Runs a command as a process of its own."""

import ctypes
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

# glibc's M_TOP_PAD: it keeps so much freed memory for the next array, where it would ask the system for fresh pages.
TOP_PAD_SETTING, TOP_PAD_BYTES = -2, 32 << 20


def run_and_exit(command: Callable[[], object]) -> NoReturn:
    # Start-up is most of a small job. BLAS would start threads that we never use, and importing makes no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    with suppress(AttributeError):  # Only glibc has it.
        ctypes.pythonapi.mallopt(TOP_PAD_SETTING, TOP_PAD_BYTES)
    os.environ["VQIMAGE_OWN_PROCESS"] = str(os.getpid())  # So Pillow's global limit is ours to lift.
    warnings.filterwarnings("ignore", module="PIL")  # What matters of them comes as an error.
    _mend_streams()
    status = 0
    try:
        try:
            command()
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        status = int(end.code or 0)
    except OSError as error:  # The commands catch all others, so this one is from writing the results.
        print(f"Error: standard output: {error.strerror}", file=sys.stderr, flush=True)
        status = 1
    # Every file is closed by now. Leaving at once spares tearing down NumPy, and after Ctrl-C, waiting for workers.
    os._exit(status)


def _mend_streams() -> None:
    """Python has None for a stream that is closed, and stops at a letter that the terminal's encoding lacks."""
    if sys.stdin is None:  # Reading this fails as reading a closed stream does.
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY))
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if sys.stdout is None:
        print("Error: standard output is closed", file=sys.stderr, flush=True)
        os._exit(1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
