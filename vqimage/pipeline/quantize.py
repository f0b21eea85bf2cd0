"""`quantize`: the best picture on a palette, whatever its file would weigh."""

from __future__ import annotations

from dataclasses import replace

from vqimage.core.arrays import Bytes
from vqimage.files import profiles
from vqimage.files.sources import Source, read_still
from vqimage.formats.png.color_chunks import profile_of
from vqimage.learners.base import Learner
from vqimage.palette.histogram import Histogram, index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.palette_options import Colors, PaletteLike, PaletteOptions
from vqimage.remap.dither import Dither


def quantize(
    source: Source,
    colors: int = 256,
    method: str | Learner = "kmeans",
    palette: PaletteLike | None = None,
    keep: Colors = (),
    dither: str | Dither = "auto",
    space: str = "perceptual",
    *,
    effort: int = 3,
) -> IndexedImage:
    """Map a still to a palette of at most `colors` entries, or to a given `palette`.

    An image with no more colours than that is unchanged. `dither="none"` gives each pixel its nearest entry.

    >>> import numpy as np
    >>> image = quantize(np.array([[0, 10, 240, 255]], np.uint8), palette="#000,#fff", dither="none")
    >>> image.indices
    array([[0, 0, 1, 1]], dtype=uint8)
    """
    options = PaletteOptions.of(colors, method, palette, keep, dither, space, effort)
    picture = read_still(source)
    if options.names_colors:
        picture = profiles.in_srgb(picture)
    return replace(_mapped(picture.pixels, options), profile=profile_of(picture.tags.color))


def _mapped(pixels: Bytes, options: PaletteOptions) -> IndexedImage:
    if not options.names_colors and (exact := index_exactly(pixels, options.most_colors)):
        return exact.on(exact.palette.in_file_order())
    return options.dither.apply(pixels, learn_remapper(options, Histogram.of(pixels, options.effort.samples)))
