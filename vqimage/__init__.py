"""Colour quantization and nearest-neighbour classifying, on one code-book core."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each name is imported on first use, because start-up is most of a small job.
_HOMES = {
    "CodeBook": "core.codebook",
    "vq": "core.search",
    "KMeans": "learners.kmeans",
    "Learner": "learners.base",
    "SciPyKMeans": "learners.scipy_kmeans",
    "LVQ": "learners.lvq",
    "KNN": "learners.knn",
    "Dither": "image.dither",
    "IndexedImage": "image.indexed",
    "Palette": "image.palette",
    "Classifier": "classify.estimator",
    "FileError": "core.errors",
    "Animation": "files.sources",
    "load_palette": "files.palette_files",
    "save_palette": "files.palette_files",
    "Outcome": "api.batch",
    "compress_many": "api.batch",
    "Compressed": "api.compression",
    "TargetError": "api.compression",
    "compress": "api.compression",
    "build_palette": "api.palettes",
    "quantize": "api.quantizing",
    "compare": "comparison.measuring",
}
__all__ = [*_HOMES]

if TYPE_CHECKING:
    from vqimage.api.batch import Outcome as Outcome
    from vqimage.api.batch import compress_many as compress_many
    from vqimage.api.compression import Compressed as Compressed
    from vqimage.api.compression import TargetError as TargetError
    from vqimage.api.compression import compress as compress
    from vqimage.api.palettes import build_palette as build_palette
    from vqimage.api.quantizing import quantize as quantize
    from vqimage.classify.estimator import Classifier as Classifier
    from vqimage.comparison.measuring import compare as compare
    from vqimage.core.codebook import CodeBook as CodeBook
    from vqimage.core.errors import FileError as FileError
    from vqimage.core.search import vq as vq
    from vqimage.files.palette_files import load_palette as load_palette
    from vqimage.files.palette_files import save_palette as save_palette
    from vqimage.files.sources import Animation as Animation
    from vqimage.image.dither import Dither as Dither
    from vqimage.image.indexed import IndexedImage as IndexedImage
    from vqimage.image.palette import Palette as Palette
    from vqimage.learners.base import Learner as Learner
    from vqimage.learners.kmeans import KMeans as KMeans
    from vqimage.learners.knn import KNN as KNN
    from vqimage.learners.lvq import LVQ as LVQ
    from vqimage.learners.scipy_kmeans import SciPyKMeans as SciPyKMeans
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'vqimage' has no attribute {name!r}")
        return getattr(import_module(f"vqimage.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
