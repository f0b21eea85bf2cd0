"""When an original may stand in for a result, what its note says, and what a copy of it holds."""

from __future__ import annotations

from dataclasses import replace

from vqimage.formats.metadata import without_metadata
from vqimage.formats.picture import Picture
from vqimage.formats.table import FORMATS
from vqimage.pipeline.compressed import Compressed
from vqimage.pipeline.exact import whole_palette
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions

IS_DATA = "it is data, not a picture"
NOT_COPIED = "not copied, since it holds a GPS position"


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


def would_do(original: Picture, options: PaletteOptions, output_options: OutputOptions) -> bool:
    """Whether the original is a file of the kind that was asked for."""
    return (
        original.data is not None
        and original.format is not None
        and output_options.format in (None, original.format)
        and not options.restricts_colors
        and len(original.data) <= (output_options.max_size or float("inf"))
        and (options.colors is None or (original.format in FORMATS and whole_palette(original, options) is not None))
    )


def why_no_smaller(original: Picture, output_options: OutputOptions, in_place: bool) -> str:
    title = output_options.format_for(original.format).title
    if output_options.lossless:
        return f"a lossless {title} would be no smaller"
    if not original.indexed or (output_options.quality is not None and not in_place):
        return f"a palette {title} would be no smaller"
    return f"it has a palette already; `quality` would shrink {'a copy of it' if in_place else 'it'}"
