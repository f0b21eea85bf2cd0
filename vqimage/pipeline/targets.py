"""Asks rate control for the lossy file that the options describe, and checks that it is what was asked for."""

from dataclasses import replace

import numpy as np

from vqimage.color.pixels import packed, union, unpacked
from vqimage.core.arrays import Bytes
from vqimage.core.errors import TargetError
from vqimage.files.sources import read
from vqimage.pipeline import rate_control, sprites
from vqimage.pipeline.encoder import Encoded, Encoder
from vqimage.pipeline.output_options import OutputOptions


def lossy_file(encoder: Encoder, output_options: OutputOptions) -> tuple[Encoded, float | None]:
    """The file, and its score if a target was given."""
    picture, options, quality = encoder.picture, encoder.options, output_options.quality
    markers = None if picture.count > 1 or options.palette else sprites.nine_patch_markers(picture.pixels)
    if markers is not None and len(markers) + len(options.keep) < options.most_colors:
        file, score = _nine_patch(encoder, output_options, markers)
    else:
        file, score = _meeting(encoder, output_options)
    require_fit(file.data, output_options, "" if quality is None else f" at quality {quality:g}")
    return file, score


def require_fit(data: bytes, output_options: OutputOptions, condition: str) -> None:
    if (most := output_options.max_size) and len(data) > most:
        raise TargetError(f"it does not fit in {most:,} bytes{condition}; the smallest file has {len(data):,}")


def _meeting(encoder: Encoder, output_options: OutputOptions) -> tuple[Encoded, float | None]:
    if not output_options.has_target:
        return rate_control.by_default(encoder), None
    if output_options.quality is None:
        trial = rate_control.best_within(output_options.max_size or 0, encoder)
    elif (trial := rate_control.smallest_with(output_options.quality, encoder)).score < output_options.quality:
        raise TargetError(
            f"no palette image reaches quality {output_options.quality:g}; "
            f"the best scores {trial.score // 0.1 / 10:.1f}{_alpha_advice(encoder)}"
        )
    return trial.file, trial.score


def _alpha_advice(encoder: Encoder) -> str:
    from vqimage.pipeline.hard_alpha import HardAlphaPicture

    picture = encoder.picture
    soft = picture.soft if isinstance(picture, HardAlphaPicture) and not picture.matte else None
    if soft and (soft.pixels[..., 3] % 255).any():
        return f", since a {encoder.format.title} has no soft alpha: `matte` lays it over a colour"
    return ""


def _nine_patch(encoder: Encoder, output_options: OutputOptions, markers: Bytes) -> tuple[Encoded, float | None]:
    """Encodes it as any picture, puts the border back, and stores that exactly."""
    from vqimage.pipeline.scoring import score_of

    picture, keep = encoder.picture, unpacked(union(packed(encoder.options.keep), packed(markers)))
    file, score = _meeting(replace(encoder, options=encoder.options._replace(keep=keep)), output_options)
    decoded, hidden = read(file.data, keep_profile=True).pixels, picture.hidden_color
    mended = picture.changed(lambda pixels: sprites.cleared(sprites.with_border(decoded, pixels), hidden))
    if np.array_equal(mended.pixels, decoded) or not (exact := replace(encoder, picture=mended).lossless()):
        return file, score
    return exact, score and score_of(exact.data, picture)
