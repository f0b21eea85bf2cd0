"""Learners turn points into a code book."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
