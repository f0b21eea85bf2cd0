"""The output formats. `table.py` lists them."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
