"""From pixels to a palette."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
