"""Colour quantization and nearest-neighbour classifying, on one code-book core."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Each name is imported on first use, because start-up is most of a small job.
_HOMES = {
    "CodeBook": "core.codebook",
    "vq": "core.search",
    "KMeans": "learners.kmeans",
    "kmeans": "learners.scipy_style",
    "Learner": "learners.base",
    "SciPyKMeans": "learners.scipy_kmeans",
    "LVQ": "learners.lvq",
    "KNN": "learners.knn",
    "Dither": "remap.dither",
    "IndexedImage": "palette.indexed",
    "Palette": "palette.palette",
    "Classifier": "classify.estimator",
    "FileError": "core.errors",
    "Animation": "files.animations",
    "load_palette": "files.palette_files",
    "save_palette": "files.palette_files",
    "Outcome": "batch.running",
    "compress_many": "batch.running",
    "Compressed": "pipeline.compressed",
    "TargetError": "core.errors",
    "compress": "pipeline.compress",
    "build_palette": "pipeline.build_palette",
    "quantize": "pipeline.quantize",
    "compare": "comparison.measuring",
}
__all__ = [*_HOMES]

if TYPE_CHECKING:
    from vqimage.batch.running import Outcome as Outcome
    from vqimage.batch.running import compress_many as compress_many
    from vqimage.classify.estimator import Classifier as Classifier
    from vqimage.comparison.measuring import compare as compare
    from vqimage.core.codebook import CodeBook as CodeBook
    from vqimage.core.errors import FileError as FileError
    from vqimage.core.errors import TargetError as TargetError
    from vqimage.core.search import vq as vq
    from vqimage.files.animations import Animation as Animation
    from vqimage.files.palette_files import load_palette as load_palette
    from vqimage.files.palette_files import save_palette as save_palette
    from vqimage.learners.base import Learner as Learner
    from vqimage.learners.kmeans import KMeans as KMeans
    from vqimage.learners.knn import KNN as KNN
    from vqimage.learners.lvq import LVQ as LVQ
    from vqimage.learners.scipy_kmeans import SciPyKMeans as SciPyKMeans
    from vqimage.learners.scipy_style import kmeans as kmeans
    from vqimage.palette.indexed import IndexedImage as IndexedImage
    from vqimage.palette.palette import Palette as Palette
    from vqimage.pipeline.build_palette import build_palette as build_palette
    from vqimage.pipeline.compress import compress as compress
    from vqimage.pipeline.compressed import Compressed as Compressed
    from vqimage.pipeline.quantize import quantize as quantize
    from vqimage.remap.dither import Dither as Dither
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'vqimage' has no attribute {name!r}")
        return getattr(import_module(f"vqimage.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
