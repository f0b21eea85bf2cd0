"""`compress`: a small palette file that looks like its source."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from vqimage.core.errors import TargetError
from vqimage.files import profiles
from vqimage.files.atomic import write_atomically
from vqimage.files.sources import Source, read
from vqimage.formats.base import Format
from vqimage.formats.limits import limited_to
from vqimage.formats.metadata import without_exif_or_xmp, without_metadata
from vqimage.formats.picture import Picture
from vqimage.formats.table import FORMAT_OF_SUFFIX, FORMATS
from vqimage.learners.base import Learner
from vqimage.pipeline import sprites
from vqimage.pipeline.data_images import kind_of_data
from vqimage.pipeline.encoder import Encoder
from vqimage.pipeline.exact import whole_palette
from vqimage.pipeline.lossless import in_full_color, is_same
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import Colors, PaletteLike, PaletteOptions
from vqimage.pipeline.targets import lossy_file, require_fit
from vqimage.remap.dither import Dither

NAMED_FORMATS = {
    **{f".{name}": name for name in ("jpg", "jpeg", "webp", "avif", "heic", "tif", "tiff", "bmp")},
    **FORMAT_OF_SUFFIX,
}
NOT_COPIED = "not copied, since it holds a GPS position"

# A palette file is not written again for a smaller share of its bytes, which a second run would often find.
LEAST_EXACT_GAIN = 0.01


@dataclass(frozen=True)
class Compressed:
    """`data` is the file's bytes. If the original could not be improved, it is `kept`, and `note` says why."""

    data: bytes = field(repr=False)
    format: str
    colors: int | None = None
    """The size of its largest palette. None if it is no palette file of ours."""
    score: float | None = None
    """Its SSIMULACRA2, if `quality` or `max_size` was given."""
    kept: bool = False
    note: str = ""
    exact: bool = field(default=False, repr=False)
    """Whether it was encoded with every pixel as it was."""

    def save(self, path: str | os.PathLike[str] | BinaryIO, *, overwrite: bool = True) -> None:
        """Write the file whole or not at all. `path` may also be an open binary file or a buffer."""
        if not isinstance(path, str | os.PathLike):
            path.write(self.data)
            return
        if NAMED_FORMATS.get(Path(path).suffix.lower(), self.format) != self.format:
            raise ValueError(f"{os.fspath(path)} is the wrong name for a {self.format.upper()} file")
        write_atomically(path, self.data, overwrite=overwrite)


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
    lossy = asks_for_palette(options) or len(options.keep) or output_options.quality is not None or output_options.matte
    if output_options.lossless and lossy:
        raise ValueError("`lossless` cannot be given with `quality`, `colors`, `palette`, `bits`, `keep` or `matte`")


def asks_for_palette(options: PaletteOptions) -> bool:
    return options.colors is not None or options.restricts_colors


def compress_picture(
    original: Picture, options: PaletteOptions, output_options: OutputOptions, *, in_place: bool = False
) -> Compressed:
    """Without a format in `output_options`, an original of any format may be kept."""
    format = output_options.format_for(original.format)
    may_keep = _satisfies(original, options, output_options)
    data_kind = None if asks_for_palette(options) or output_options.lossless else kind_of_data(original)
    if data_kind and may_keep:
        return kept(original, options, f"it is data, not a picture: {data_kind}")

    encoder = Encoder(prepared(original, options, output_options, format, in_place=in_place), options, format)
    # A palette file that is small enough may be the result of this very command, and must lose nothing more.
    spared = may_keep and (output_options.quality is None or in_place)
    try:
        if output_options.lossless:
            result = _lossless(encoder, original)
            require_fit(result.data, output_options, " without loss")
        elif data_kind and (data := in_full_color(encoder.picture, options, format)):
            result = Compressed(data, format.name, note=f"it is data, not a picture: {data_kind}", exact=True)
            require_fit(data, output_options, f" as {data_kind}")
        elif (spared or not output_options.has_target) and (file := encoder.lossless()):
            result = Compressed(
                file.data, format.name, file.colors, 100.0 if output_options.has_target else None, exact=True
            )
        elif spared and original.indexed:
            return kept(original, options, _no_smaller(original, output_options, in_place))
        else:
            result = _lossy(encoder, output_options, may_keep)
    except TargetError as error:
        if may_keep:
            return kept(original, options, str(error))
        raise
    if data_kind and not result.note:
        result = replace(result, score=None, note=f"it was data, and {format.title} cannot hold it: {data_kind}")
    gain = LEAST_EXACT_GAIN if original.indexed and result.exact and not output_options.lossless else 0
    if may_keep and len(result.data) >= len(original.data or b"") * (1 - gain):
        return kept(original, options, _no_smaller(original, output_options, in_place))
    return result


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


def kept(original: Picture, options: PaletteOptions, reason: str) -> Compressed:
    return Compressed(original.data or b"", original.format or "", kept=True, note=kept_note(reason, options))


def kept_note(reason: str, options: PaletteOptions) -> str:
    return f"{reason}; `keep` was not applied" if len(options.keep) else reason


def as_copy(result: Compressed, original: Picture, output_options: OutputOptions) -> Compressed:
    """A kept original holds no more metadata than an encoded file. Its `data` is empty if it must not be copied."""
    if not result.kept or output_options.keep_metadata:
        return result
    if (data := without_metadata(original)) is None:
        note = f"{NOT_COPIED} that cannot be taken out of its {result.format.upper()} file"
        return replace(result, data=b"", note=f"{note}; `keep_metadata` copies it whole, and `format` converts it")
    return replace(result, data=data)


def _lossless(encoder: Encoder, original: Picture) -> Compressed:
    """The smaller of a palette file and a full-colour one, as far as each is exact."""
    picture, format, results = encoder.picture, encoder.format, []
    deep = picture.deep or (picture.stored and picture.stored.depth > 8)
    if not deep and (file := encoder.lossless()) and is_same(read(file.data, keep_profile=True), original):
        results.append(Compressed(file.data, format.name, file.colors, exact=True))
    if not (results and picture.stored) and (data := in_full_color(picture, encoder.options, format)):
        results.append(Compressed(data, format.name, exact=True))
    if not results:
        raise TargetError(f"it cannot be written as {format.title} without loss")
    return min(results, key=lambda result: len(result.data))


def _lossy(encoder: Encoder, output_options: OutputOptions, may_keep: bool) -> Compressed:
    picture, options, format = encoder.picture, encoder.options, encoder.format
    try:
        file, score = lossy_file(encoder, output_options)
    except TargetError as error:
        if may_keep or asks_for_palette(options) or output_options.max_size:
            raise
        shown = replace(picture.changed(lambda pixels: sprites.cleared(pixels, picture.hidden_color)), deep=False)
        if picture.count > 1 or not (data := in_full_color(shown, options, format)):
            raise
        return Compressed(data, format.name, note=str(error))
    return Compressed(file.data, format.name, file.colors, score)


def _satisfies(original: Picture, options: PaletteOptions, output_options: OutputOptions) -> bool:
    """Whether the original is a file of the kind that was asked for."""
    return (
        original.data is not None
        and original.format is not None
        and output_options.format in (None, original.format)
        and not options.restricts_colors
        and len(original.data) <= (output_options.max_size or float("inf"))
        and (options.colors is None or (original.format in FORMATS and whole_palette(original, options) is not None))
    )


def _no_smaller(original: Picture, output_options: OutputOptions, in_place: bool) -> str:
    title = output_options.format_for(original.format).title
    if output_options.lossless:
        return f"a lossless {title} would be no smaller"
    if not original.indexed or (output_options.quality is not None and not in_place):
        return f"a palette {title} would be no smaller"
    return f"it has a palette already; `quality` would shrink {'a copy of it' if in_place else 'it'}"
