"""`compress`: a small palette file that looks like its source."""

from __future__ import annotations

import math
from dataclasses import replace

from vqimage.core.errors import TargetError
from vqimage.files import profiles
from vqimage.files.sources import Source, read
from vqimage.formats.base import Format
from vqimage.formats.limits import limited_to
from vqimage.formats.metadata import without_exif_or_xmp
from vqimage.formats.picture import Picture
from vqimage.learners.base import Learner
from vqimage.pipeline import sprites
from vqimage.pipeline.compressed import Compressed
from vqimage.pipeline.data_images import kind_of_data
from vqimage.pipeline.encoder import Encoder
from vqimage.pipeline.keeping import IS_DATA, as_copy, kept, why_no_smaller, would_do
from vqimage.pipeline.lossless import in_full_color, is_same
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import Colors, PaletteLike, PaletteOptions
from vqimage.pipeline.targets import lossy_file, require_fit
from vqimage.remap.dither import Dither

# A palette file is not written again for a smaller share of its bytes, which a second run would often find.
LEAST_EXACT_GAIN = 0.01


def compress(
    source: Source,
    colors: int | None = None,
    method: str | Learner = "kmeans",
    quality: float | None = None,
    max_size: int | str | None = None,
    effort: int = 3,
    format: str | None = None,
    *,
    palette: PaletteLike | None = None,
    keep: Colors = (),
    dither: str | bool | Dither = "auto",
    bits: int | str | None = None,
    write_as: PaletteLike | None = None,
    matte: object = None,
    keep_metadata: bool = False,
    lossless: bool = False,
    max_pixels: int | None = None,
) -> Compressed:
    """A small palette file, of a still or an animation. Without a `format`, a GIF stays a GIF and all else is PNG.

    The palette has up to 256 `colors`. With `quality`, the file is the smallest found whose SSIMULACRA2 is at least
    that. With `max_size`, it is the best picture found in so many bytes.

    >>> import numpy as np
    >>> compress(np.zeros((64, 64, 3), np.uint8)).data[:4]
    b'\\x89PNG'
    """
    options = PaletteOptions.of(colors, method, palette, keep, dither, effort=effort, bits=bits, write_as=write_as)
    output_options = OutputOptions.of(format, quality, max_size, matte, keep_metadata, lossless, max_pixels=max_pixels)
    check_together(options, output_options)
    with limited_to(max_pixels):
        picture = read(source, keep_profile=lossless)
        output_options = output_options._replace(format=output_options.format_for(picture.format).name)
        return as_copy(compress_picture(picture, options, output_options), picture, output_options)


def check_together(options: PaletteOptions, output_options: OutputOptions) -> None:
    lossy = options.asks_for_palette or len(options.keep) or output_options.quality is not None or output_options.matte
    if output_options.lossless and lossy:
        raise ValueError("`lossless` cannot be given with `quality`, `colors`, `palette`, `bits`, `keep` or `matte`")


def compress_picture(
    original: Picture, options: PaletteOptions, output_options: OutputOptions, *, in_place: bool = False
) -> Compressed:
    """Without a format in `output_options`, an original of any format may be kept."""
    may_keep = would_do(original, options, output_options)
    data_kind = None if options.asks_for_palette or output_options.lossless else kind_of_data(original)
    if data_kind and may_keep:
        return kept(original, options, f"{IS_DATA}: {data_kind}")

    format = output_options.format_for(original.format)
    encoder = Encoder(prepared(original, options, output_options, format, in_place=in_place), options, format)
    if data_kind:
        return _of_data(encoder, output_options, data_kind)
    if not may_keep:
        return (
            _lossless(encoder, original, output_options) if output_options.lossless else _anew(encoder, output_options)
        )
    try:
        result = _smaller(encoder, original, output_options, in_place)
    except TargetError as error:
        return kept(original, options, str(error))
    return result or kept(original, options, why_no_smaller(original, output_options, in_place))


def prepared(
    picture: Picture, options: PaletteOptions, output_options: OutputOptions, format: Format, *, in_place: bool = False
) -> Picture:
    """With only such colours, alpha and metadata as the file is to have."""
    if not output_options.keep_metadata:
        stays = in_place and not output_options.strip
        picture = replace(
            picture, tags=without_exif_or_xmp(picture.tags) if stays else picture.tags._replace(private=())
        )
    original = picture
    format.check_size(*picture.pixels.shape[1::-1])
    if options.names_colors or not format.holds_profile:
        picture = profiles.in_srgb(picture)
    if not format.holds_soft_alpha:
        from vqimage.pipeline.hard_alpha import with_hard_alpha

        picture = with_hard_alpha(picture, output_options.matte)
    hidden = sprites.hidden_color(original.pixels) if picture.count == 1 and not options.restricts_colors else None
    return replace(picture, stored=original.stored, hidden_color=hidden)


def _smaller(encoder: Encoder, original: Picture, output_options: OutputOptions, in_place: bool) -> Compressed | None:
    """A result that is worth having in place of an original that would do."""
    size = len(original.data or b"")
    if output_options.lossless:
        result = _lossless(encoder, original, output_options)
    elif output_options.quality is not None and not in_place:
        result = _lossy(encoder, output_options)
    elif exact := _exact(encoder, output_options):
        result, size = exact, math.ceil(size * (1 - LEAST_EXACT_GAIN * original.indexed))
    elif original.indexed:  # It may be the result of this very command, and must lose nothing more.
        return None
    else:
        result = _lossy(encoder, output_options)
    return result if len(result.data) < size else None


def _anew(encoder: Encoder, output_options: OutputOptions) -> Compressed:
    """With no original to fall back on, a still keeps all its colours if no palette reaches the quality."""
    picture, options, format = encoder.picture, encoder.options, encoder.format
    if not output_options.has_target and (exact := _exact(encoder, output_options)):
        return exact
    try:
        return _lossy(encoder, output_options)
    except TargetError as error:
        if options.asks_for_palette or output_options.max_size:
            raise
        shown = replace(picture.changed(lambda pixels: sprites.cleared(pixels, picture.hidden_color)), deep=False)
        if not (data := in_full_color(shown, options, format)):
            raise
        return Compressed(data, format.name, note=str(error))


def _of_data(encoder: Encoder, output_options: OutputOptions, kind: str) -> Compressed:
    if data := in_full_color(encoder.picture, encoder.options, encoder.format):
        require_fit(data, output_options, f" as {kind}")
        return Compressed(data, encoder.format.name, note=f"{IS_DATA}: {kind}", exact=True)
    note = f"it was data, and {encoder.format.title} cannot hold it: {kind}"
    return result if (result := _anew(encoder, output_options)).note else replace(result, score=None, note=note)


def _lossless(encoder: Encoder, original: Picture, output_options: OutputOptions) -> Compressed:
    """The smaller of a palette file and a full-colour one, as far as each is exact."""
    picture, format, results = encoder.picture, encoder.format, []
    deep = picture.deep or (picture.stored and picture.stored.depth > 8)
    if not deep and (file := encoder.lossless()) and is_same(read(file.data, keep_profile=True), original):
        results.append(Compressed(file.data, format.name, file.colors, exact=True))
    if not (results and picture.stored) and (data := in_full_color(picture, encoder.options, format)):
        results.append(Compressed(data, format.name, exact=True))
    if not results:
        raise TargetError(f"it cannot be written as {format.title} without loss")
    smallest = min(results, key=lambda result: len(result.data))
    require_fit(smallest.data, output_options, " without loss")
    return smallest


def _exact(encoder: Encoder, output_options: OutputOptions) -> Compressed | None:
    file, score = encoder.lossless(), 100.0 if output_options.has_target else None
    return file and Compressed(file.data, encoder.format.name, file.colors, score, exact=True)


def _lossy(encoder: Encoder, output_options: OutputOptions) -> Compressed:
    file, score = lossy_file(encoder, output_options)
    return Compressed(file.data, encoder.format.name, file.colors, score)
