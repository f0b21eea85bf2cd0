"""What `compress` returns."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from vqimage.files.atomic import write_atomically
from vqimage.formats.table import FORMAT_OF_SUFFIX

NAMED_FORMATS = {
    **{f".{name}": name for name in ("jpg", "jpeg", "webp", "avif", "heic", "tif", "tiff", "bmp")},
    **FORMAT_OF_SUFFIX,
}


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
