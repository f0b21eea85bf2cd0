"""Decides which files a batch reads and where each result goes, before anything is written."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vqimage.core.errors import FileError
from vqimage.files.sources import SIGNATURE_BYTES, format_of
from vqimage.formats.table import FORMAT_OF_SUFFIX, FORMATS, format_for
from vqimage.pipeline.compress import NAMED_FORMATS

MARK = "-vq"
IMAGE_SUFFIXES = {*NAMED_FORMATS, ".heif", ".jfif", ".mpo"}

PathLike = str | os.PathLike[str]


class Job(NamedTuple):
    source: Path
    target: Path
    format: str | None
    """The format that was asked for, by name or through the target's."""
    copy: Path | None = None
    """Where the original goes if it is kept."""
    in_place: bool = False


def plan(inputs: Iterable[PathLike], output: PathLike | None, format: str | None, *, in_place: bool) -> list[Job]:
    """Raises ValueError if the arguments conflict, or if one file would overwrite another of the batch."""
    given = [Path(path) for path in inputs]
    if in_place and output is not None:
        raise ValueError("an output cannot be given for work in place")
    if output is not None and not _is_folder(output, given):
        if len(given) != 1 or given[0].is_dir():
            raise ValueError(f"{output} is a file, and several images need a folder")
        return [Job(given[0], Path(output), format_for_name(Path(output), format), Path(output))]

    folder = None if output is None else Path(output)
    sources = find_images(given, folder)
    if in_place:
        unique = {path.resolve(): path for path in reversed(sources)}
        return [Job(path, path, format, in_place=True) for path in reversed(unique.values())]
    if folder is None:
        jobs = [
            Job(path, _named(path.parent / f"{path.stem}{MARK}{path.suffix}", path, format), format) for path in sources
        ]
        # A shell's `*.png` finds the first run's outputs too.
        targets = {_identity(job.target) for job in jobs}
        jobs = [job for job in jobs if _identity(job.source) not in targets]
    else:
        root = os.path.commonpath([os.path.abspath(path if path.is_dir() else path.parent) for path in given] or ["."])
        copies = [folder / os.path.relpath(path, root) for path in sources]
        jobs = [Job(path, _named(copy, path, format), format, copy) for path, copy in zip(sources, copies, strict=True)]
    _check_apart(jobs)
    return jobs


def find_images(inputs: Iterable[PathLike], output: Path | None = None) -> list[Path]:
    """The files given, and the images in the folders given, each once. Leaves out what an earlier run wrote."""
    found = [image for path in map(Path, inputs) for image in (_images_in(path, output) if path.is_dir() else [path])]
    return list({os.path.abspath(path): path for path in found}.values())


def format_for_name(target: Path, format: str | None) -> str | None:
    named = FORMAT_OF_SUFFIX.get(target.suffix.lower())
    other_kind = named is None and target.suffix.lower() in IMAGE_SUFFIXES
    if other_kind or (named and format and named != format):
        raise ValueError(
            f"{target} is the wrong name for a {format.upper() if format else ' or '.join(FORMATS).upper()} file"
        )
    return named or format


def sniff(path: Path) -> str | None:
    """A file's format, or None if reading it will fail."""
    with suppress(OSError, FileError):
        if path.is_file():
            with path.open("rb") as file:
                return format_of(file.read(SIGNATURE_BYTES))
    return None


def _is_folder(output: PathLike, inputs: list[Path]) -> bool:
    path = Path(output)
    if path.exists():
        return path.is_dir()
    several = len(inputs) != 1 or inputs[0].is_dir()
    named_as_image = path.suffix.lower() in IMAGE_SUFFIXES
    return os.fspath(output).endswith(("/", os.sep)) or not path.suffix or (several and not named_as_image)


def _images_in(top: Path, output: Path | None) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=unreadable.append):
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and not (output and Path(folder, name).resolve() == output.resolve())
        )
        paths = [Path(folder, name) for name in sorted(names) if name[0] != "."]
        images = [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES]
        outputs = {path.stem + MARK for path in images}
        yield from (path for path in images if path.stem not in outputs)
    yield from (Path(error.filename) for error in unreadable)  # They fail when read, and so are reported.


def _named(path: Path, source: Path, format: str | None) -> Path:
    format = format or format_for(sniff(source)).name
    return path if FORMAT_OF_SUFFIX.get(path.suffix.lower()) == format else path.with_suffix(f".{format}")


def _check_apart(jobs: list[Job]) -> None:
    readers = {_identity(job.source): job for job in jobs}
    writers: dict[str, Job] = {}
    clashes: dict[Job, str] = {}
    for job in jobs:
        for path in filter(None, (job.target, job.copy)):
            place = _identity(path)
            if (other := writers.setdefault(place, job)) is not job:
                clashes[job] = f"{other.source} and {job.source} would both be written to {path}"
            elif (other := readers.get(place, job)) is not job:
                clashes[job] = f"the result for {job.source} would overwrite the input {other.source}"
    if clashes:
        raise ValueError(f"{'; '.join(clashes.values())}. Rename them, or give each its own output")


def _identity(path: Path) -> str:
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("darwin", "win32") else real
