"""Frames: compositing them, their timing, their differences, and scenes."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
