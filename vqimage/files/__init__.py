"""Images, palettes, tables and models, to and from bytes."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
