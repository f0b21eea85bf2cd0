"""`quantize`: the best picture on a palette, whatever its file would weigh."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from vqimage.files import profiles
from vqimage.files.sources import Source, read_still
from vqimage.formats.limits import limited_to
from vqimage.formats.picture import Picture
from vqimage.formats.png.color_chunks import profile_of
from vqimage.learners.base import Learner
from vqimage.palette.histogram import Histogram, index_exactly
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import Palette
from vqimage.pipeline.learn import learn_remapper
from vqimage.pipeline.palette_options import Colors, PaletteLike, PaletteOptions
from vqimage.pipeline.sprites import hidden_color, with_hidden_color
from vqimage.remap.dither import Dither


def quantize(
    source: Source,
    colors: int = 256,
    method: str | Learner = "kmeans",
    palette: PaletteLike | None = None,
    keep: Colors = (),
    dither: str | bool | Dither = "auto",
    space: str = "perceptual",
    *,
    effort: int = 3,
    bits: int | str | None = None,
    write_as: PaletteLike | None = None,
    max_pixels: int | None = None,
) -> IndexedImage:
    """Map a still to a palette of at most `colors` entries, or to a given `palette`.

    An image with no more colours than that is unchanged. `dither="none"` gives each pixel its nearest entry.

    >>> import numpy as np
    >>> image = quantize(np.array([[0, 10, 240, 255]], np.uint8), palette="#000,#fff", dither="none")
    >>> image.indices
    array([[0, 0, 1, 1]], dtype=uint8)
    """
    options = PaletteOptions.of(colors, method, palette, keep, dither, space, effort, bits, write_as)
    with limited_to(max_pixels):
        picture = read_still(source)
    if options.names_colors:
        picture = profiles.in_srgb(picture)
    return replace(options.as_written(_mapped(picture, options)), profile=profile_of(picture.tags.color))


def _mapped(picture: Picture, options: PaletteOptions) -> IndexedImage:
    pixels, stored = picture.pixels, picture.stored
    if not options.names_colors and (exact := index_exactly(pixels, options.most_colors)):
        if stored and stored.palette is not None and len(stored.palette) <= options.most_colors:
            indices = np.array(stored.samples[..., 0])
            own = IndexedImage(
                indices, Palette(stored.palette, np.bincount(indices.ravel(), None, len(stored.palette)))
            )
            if np.array_equal(own.to_array(), pixels):  # They differ if a profile was applied.
                return own
        image = exact.on(exact.palette.in_file_order())
    else:
        image = options.dither.apply(pixels, learn_remapper(options, Histogram.of(pixels, options.effort.samples)))
    return with_hidden_color(image, None if options.restricts_colors else hidden_color(pixels))
