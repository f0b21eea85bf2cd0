"""The code book and its nearest-neighbour search. Knows nothing of colour."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
