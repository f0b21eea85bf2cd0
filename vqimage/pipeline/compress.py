"""`compress`: a small palette file that looks like its source."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from vqimage.color.pixels import without_soft_alpha
from vqimage.files import profiles
from vqimage.files.atomic import write_atomically
from vqimage.files.sources import Source, read
from vqimage.formats.base import Format
from vqimage.formats.picture import Picture
from vqimage.formats.table import FORMAT_OF_SUFFIX, FORMATS
from vqimage.learners.base import Learner
from vqimage.pipeline import rate_control
from vqimage.pipeline.encoder import Encoded, Encoder
from vqimage.pipeline.exact import whole_palette
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import Colors, PaletteLike, PaletteOptions
from vqimage.remap.dither import Dither

NAMED_FORMATS = {
    **{f".{name}": name for name in ("jpg", "jpeg", "webp", "avif", "heic", "tif", "tiff", "bmp")},
    **FORMAT_OF_SUFFIX,
}


class TargetError(ValueError):
    """No file was found that meets `max_size`, or `quality` together with the other settings."""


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

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = True) -> None:
        """Write the file whole or not at all."""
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
    dither: str | Dither = "auto",
    matte: object = None,
    keep_metadata: bool = False,
) -> Compressed:
    """An indexed PNG or a GIF, of a still or an animation. Without a `format`, a GIF stays a GIF and all else is PNG.

    The palette has up to 256 `colors`. With `quality`, the file is the smallest found whose SSIMULACRA2 is at least
    that. With `max_size`, it is the best picture found in so many bytes.

    >>> import numpy as np
    >>> compress(np.zeros((64, 64, 3), np.uint8)).data[:4]
    b'\\x89PNG'
    """
    options = PaletteOptions.of(colors, method, palette, keep, dither, effort=effort)
    output_options = OutputOptions.of(format, quality, max_size, matte, keep_metadata)
    picture = read(source)
    return compress_picture(
        picture, options, output_options._replace(format=output_options.format_for(picture.format).name)
    )


def compress_picture(
    original: Picture, options: PaletteOptions, output_options: OutputOptions, *, in_place: bool = False
) -> Compressed:
    """Without a format in `output_options`, an original of any format may be kept."""
    format = output_options.format_for(original.format)
    encoder = Encoder(prepared(original, options, output_options, format), options, format)
    # A palette file that is small enough may be the result of this very command, and must lose nothing more.
    spared = output_options.max_size if output_options.quality is None else in_place
    exact = encoder.lossless() if spared and original.data and _satisfies(original, options, output_options) else None
    try:
        file, score = (exact, 100.0) if exact else _meeting(output_options, encoder)
    except TargetError as error:
        if original.data and _satisfies(original, options, output_options):
            return _kept(original, str(error))
        palette_asked = options.colors or options.palette or output_options.max_size
        if format.write_true_color and original.count == 1 and not palette_asked:
            return Compressed(format.write_true_color(encoder.picture), format.name, note=str(error))
        raise
    if original.data and len(file.data) >= len(original.data) and _satisfies(original, options, output_options):
        return _kept(original, "it has a palette already" if exact else f"a palette {format.title} would be no smaller")
    return Compressed(file.data, format.name, file.colors, score)


def prepared(picture: Picture, options: PaletteOptions, output_options: OutputOptions, format: Format) -> Picture:
    if not output_options.keep_metadata:
        picture = replace(picture, tags=picture.tags._replace(private=()))
    format.check_size(*picture.pixels.shape[1::-1])
    if options.names_colors or not format.holds_profile:
        picture = profiles.in_srgb(picture)
    if not format.holds_soft_alpha:
        picture = picture.changed(lambda pixels: without_soft_alpha(pixels, output_options.matte))
    return picture


def _meeting(output_options: OutputOptions, encoder: Encoder) -> tuple[Encoded, float | None]:
    if output_options.quality is None and output_options.max_size is None:
        return encoder.lossless() or rate_control.by_default(encoder), None
    if output_options.quality is None:
        trial = rate_control.best_within(output_options.max_size or 0, encoder)
    elif (trial := rate_control.smallest_with(output_options.quality, encoder)).score < output_options.quality:
        raise TargetError(
            f"no palette image reaches quality {output_options.quality:g}; "
            f"the best scores {trial.score // 0.1 / 10:.1f}"
        )
    if output_options.max_size and trial.size > output_options.max_size:
        condition = "" if output_options.quality is None else f" at quality {output_options.quality:g}"
        raise TargetError(
            f"it does not fit in {output_options.max_size:,} bytes{condition}; the smallest file has {trial.size:,}"
        )
    return trial.file, trial.score


def _satisfies(original: Picture, options: PaletteOptions, output_options: OutputOptions) -> bool:
    return (
        output_options.format in (None, original.format)
        and options.palette is None
        and len(original.data or b"") <= (output_options.max_size or float("inf"))
        and (options.colors is None or (original.format in FORMATS and whole_palette(original, options) is not None))
    )


def _kept(original: Picture, reason: str) -> Compressed:
    return Compressed(original.data or b"", original.format or "", kept=True, note=reason)
