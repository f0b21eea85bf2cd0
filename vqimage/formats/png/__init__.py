"""PNG and APNG."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
