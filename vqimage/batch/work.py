"""The work on one file. Workers get bytes and give bytes back, so they need no shared disk."""

import time
from typing import NamedTuple

from vqimage.core.threads import at_work
from vqimage.files.sources import read
from vqimage.formats.limits import limited_to
from vqimage.pipeline.compress import compress_picture
from vqimage.pipeline.compressed import Compressed
from vqimage.pipeline.keeping import as_copy
from vqimage.pipeline.output_options import OutputOptions
from vqimage.pipeline.palette_options import PaletteOptions


class Task(NamedTuple):
    options: PaletteOptions
    output_options: OutputOptions
    shared_palette: bool = False
    in_place: bool = False
    copied: bool = False
    """Whether an original that is kept goes somewhere else."""


@at_work()
def compress_bytes(data: bytes, task: Task) -> tuple[Compressed, float]:
    """The result, and the seconds that it took."""
    start, options, output_options = time.perf_counter(), task.options, task.output_options
    with limited_to(output_options.max_pixels):
        picture = read(data, keep_profile=output_options.lossless)
        if task.in_place:
            from vqimage.batch.in_place import replacement

            result = replacement(picture, options, output_options, shared_palette=task.shared_palette)
        else:
            result = compress_picture(picture, options, output_options)
    return as_copy(result, picture, output_options) if task.copied else result, time.perf_counter() - start
