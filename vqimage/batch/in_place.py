"""What may replace a file: only a smaller one, which lacks nothing that cannot be had again, and which is final."""

import math
from dataclasses import replace

import numpy as np

from vqimage.color.pixels import LEAST_VISIBLE, packed
from vqimage.files.sources import format_of, read
from vqimage.formats.metadata import without_metadata
from vqimage.formats.picture import Picture
from vqimage.formats.table import FORMATS
from vqimage.palette.allowed import allows
from vqimage.pipeline.compress import compress_picture
from vqimage.pipeline.compressed import Compressed
from vqimage.pipeline.exact import whole_palette
from vqimage.pipeline.keeping import IS_DATA, kept
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions
from vqimage.remap.dither import Dither

# Unless a palette, a quality or a smaller size was asked for, a file is never replaced by one that scores less.
LEAST_SCORE = 70


def replacement(
    original: Picture, options: PaletteOptions, output_options: OutputOptions, *, shared_palette: bool = False
) -> Compressed:
    """A second run on the result, with the same options, keeps it."""
    data = original.data or b""
    name, format = format_of(data), output_options.format_for(format_of(data))
    if name != format.name:
        reason = f"{name.upper()} cannot become a palette {format.title} in place"
        if name in FORMATS and not output_options.format:
            reason = f"{FORMATS[name].title} is compressed in place only if `format` is {name}"
        if output_options.format or options.asks_for_palette:
            raise ValueError(reason)
        return _keep_or_fail(original, options, output_options, reason)
    if original.unwritable and not output_options.strip:
        reason = f"it holds {original.unwritable}, which would be lost; `strip` drops it"
        return _keep_or_fail(original, options, output_options, reason)

    if output_options.strip and original.format:
        original = replace(original, data=min(data, without_metadata(original) or data, key=len))

    if shared_palette and original.indexed:
        result = _keep_or_fail(original, options, output_options, "it has a palette already, and would lose twice")
    elif original.deep and not (options.asks_for_palette or output_options.lossless):
        result = _keep_or_fail(original, options, output_options, f"{IS_DATA}: 16-bit samples")
    else:
        result = _smaller(original, options, output_options)
    if result.kept and result.data != data:
        return Compressed(result.data, name, note="only its metadata was taken out")
    # Stored exactly, a result may come out smaller still. That is done now, and is not left to the next run.
    while not (result.kept or shared_palette or (result.exact and original.stored)):
        original = read(result.data, keep_profile=output_options.lossless)
        if not (again := _smaller(original, options, output_options)).exact:
            break
        result = replace(again, score=result.score)
    return result


def _keep_or_fail(original: Picture, options: PaletteOptions, output_options: OutputOptions, reason: str) -> Compressed:
    if (most := output_options.max_size) and len(original.data or b"") > most:
        raise ValueError(f"it does not fit in {most:,} bytes, and {reason}")
    return kept(original, options, reason)


def _smaller(original: Picture, options: PaletteOptions, output_options: OutputOptions) -> Compressed:
    if has_colors := options.restricts_colors and _has_given_colors(original, options):
        if options.palette and not _needs_renumbering(original, options):
            return _keep_or_fail(original, options, output_options, "it has this palette already")
        options = options._replace(allowed=None, inks=None, dither=Dither("none"))
    result = compress_picture(original, options, output_options, in_place=True)
    result = replace(result, exact=True) if has_colors and not result.kept else result
    if result.kept:
        return result
    if len(result.data) >= len(original.data or b""):
        return kept(original, options, f"the result would be no smaller; it has {len(result.data):,} bytes")
    is_too_large = len(original.data or b"") > (output_options.max_size or math.inf)
    if not (result.exact or options.asks_for_palette or output_options.quality is not None or is_too_large):
        from vqimage.pipeline.scoring import score_of

        if (score := score_of(result.data, original)) < LEAST_SCORE:
            return kept(original, options, f"the result would score under {LEAST_SCORE}; it scores {score // 1:.0f}")
    return result


def _has_given_colors(picture: Picture, options: PaletteOptions) -> bool:
    """Whether the picture could be the result of these very options."""
    if (own := whole_palette(picture, options)) is None:
        return False
    colors = own.colors[packed(own.colors) >= LEAST_VISIBLE]
    if options.inks:
        colors = options.as_shown(colors[None])[0]
    given = options.palette
    return bool(np.isin(packed(colors), packed(given.colors)).all()) if given else allows(options.allowed, colors)


def _needs_renumbering(picture: Picture, options: PaletteOptions) -> bool:
    """Whether a picture that has the given palette's colours does not have them as that palette."""
    if options.inks or not options.palette:
        return False
    if not picture.stored or picture.stored.palette is None:
        return not picture.indexed
    return not np.array_equal(picture.stored.palette[: len(options.palette)], options.palette.colors)
