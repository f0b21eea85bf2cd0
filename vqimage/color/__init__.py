"""Packed pixels, colour spaces and ICC profiles."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
