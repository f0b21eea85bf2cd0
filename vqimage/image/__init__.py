"""Colour spaces, palettes, mapping and metrics, on arrays only."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
