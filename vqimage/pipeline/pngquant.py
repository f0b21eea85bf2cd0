"""What pngquant's quality range means here."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from vqimage.core.errors import FileError, TargetError
from vqimage.files.sources import format_of, read
from vqimage.formats.metadata import without_exif_or_xmp
from vqimage.formats.png.format import FORMAT as PNG
from vqimage.formats.png.metadata import without_metadata
from vqimage.formats.png.true_color import write_stored
from vqimage.pipeline.compress import compress_picture
from vqimage.pipeline.data_images import kind_of_data
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions

# For a quality on pngquant's scale: the median SSIMULACRA2 of its files when that is the most that it is asked for,
# and a score that nine in ten of them reach. benchmarks/pngquant_scale.py measures both.
QUALITIES = (0, 10, 20, 40, 60, 70, 80, 90, 95, 100)
USUAL_SCORES = (0, 59, 60, 63, 74, 78, 85, 90, 92, 100)
LEAST_SCORES = (0, 34, 46, 55, 66, 70, 75, 81, 82, 100)


def within_range(data: bytes, options: PaletteOptions, quality: tuple[int, int], *, strip: bool) -> bytes | None:
    """The smallest file at the higher quality. Failing that, one above the lower quality, or else None."""
    if format_of(data) != PNG.name:
        raise FileError("the file is not a PNG image")
    picture = read(data)
    # Without its file, the original is never kept: pngquant always encodes.
    picture = replace(picture, data=None, tags=without_exif_or_xmp(picture.tags))
    if options.colors is None and not kind_of_data(picture):
        options = options._replace(colors=options.most_colors)
    least, most = quality
    floor, aim = float(np.interp(least, QUALITIES, LEAST_SCORES)), float(np.interp(most, QUALITIES, USUAL_SCORES))

    for target in [*[aim] * (most < 100), None, *[floor] * (0 < least < 100)]:
        with suppress(TargetError):
            result = compress_picture(picture, options, OutputOptions.of(PNG.name, target, keep_metadata=not strip))
            if result.exact or target is not None or not least:
                return result.data
            from vqimage.pipeline.scoring import score_of

            if least < 100 and score_of(result.data, picture) >= floor:
                return result.data
    return None


def unchanged(data: bytes, *, strip: bool) -> bytes:
    return without_metadata(data) if strip else data


def with_transparent_last(data: bytes, options: PaletteOptions) -> bytes:
    picture = read(data)
    if not (stored := picture.stored) or stored.palette is None:
        return data
    order = np.argsort(stored.palette[:, 3] == 0, kind="stable")
    stored = stored._replace(samples=order.argsort().astype(np.uint8)[stored.samples], palette=stored.palette[order])
    return write_stored(stored, picture, options.effort.coding)
