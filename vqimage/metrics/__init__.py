"""How far a result is from its original."""

from vqimage.kernels import prefer_compiled

prefer_compiled(__path__)
