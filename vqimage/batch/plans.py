"""Decides which files a batch reads and where each result goes, before anything is written."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vqimage.batch.finding import IMAGE_SUFFIXES, MARK, Found, PathLike, find, identity, is_same_file
from vqimage.core.errors import FileError
from vqimage.files.sources import SIGNATURE_BYTES, format_of
from vqimage.formats.table import FORMAT_OF_SUFFIX, FORMATS, format_for


class Job(NamedTuple):
    found: Found
    target: Path
    format: str | None
    """The format that was asked for, by name or through the target's."""
    copy: Path | None = None
    """Where the original goes if it is kept."""
    in_place: bool = False

    @property
    def source(self) -> Path:
        return self.found.path


def plan(
    inputs: Iterable[PathLike],
    output: PathLike | None,
    format: str | None,
    *,
    in_place: bool,
    exclude: Sequence[str] = (),
) -> list[Job]:
    """Raises ValueError if the arguments conflict, or if one file would overwrite another of the batch."""
    given = [Path(path) for path in inputs]
    if in_place and output is not None:
        raise ValueError("`output` cannot be given for work in place")
    if output is not None and not _is_folder(output, given):
        if len(given) != 1 or given[0].is_dir():
            raise ValueError(f"{output} is a file, and several images need a folder")
        target = Path(output)
        return [
            _elsewhere(each, target, format_for_name(target, format), target) for each in find(given, None, exclude)
        ]

    folder = None if output is None else Path(output)
    found = find(given, folder, exclude)
    if in_place:
        # Of several names for one file, one that is allowed to replace it goes first.
        unique = {identity(each.path): each for each in sorted(found, key=lambda each: each.leads_outside)[::-1]}
        chosen = set(unique.values())
        return [Job(each, each.path, format, in_place=True) for each in found if each in chosen]
    if folder is None:
        beside = [each.path.parent / f"{each.path.stem}{MARK}{each.path.suffix}" for each in found]
        jobs = [Job(each, _named(path, each.path, format), format) for each, path in zip(found, beside, strict=True)]
        # A shell's `*.png` finds the first run's outputs too.
        targets = {identity(job.target) for job in jobs}
        jobs = [job for job in jobs if identity(job.source) not in targets]
    else:
        root = os.path.commonpath([os.path.abspath(path if path.is_dir() else path.parent) for path in given] or ["."])
        copies = {each: folder / os.path.relpath(each.path, root) for each in found}
        jobs = [_elsewhere(each, _named(copy, each.path, format), format, copy) for each, copy in copies.items()]
    _check_apart(jobs)
    return jobs


def _elsewhere(found: Found, target: Path, format: str | None, copy: Path) -> Job:
    """An original is never copied onto itself, for a copy lacks its metadata."""
    return Job(found, target, format, None if is_same_file(found.path, copy) else copy)


def format_for_name(target: Path, format: str | None) -> str | None:
    named = FORMAT_OF_SUFFIX.get(target.suffix.lower())
    other_kind = named is None and target.suffix.lower() in IMAGE_SUFFIXES
    if other_kind or (named and format and named != format):
        kinds = " or ".join(name.upper() for name in ([format] if format else FORMATS))
        raise ValueError(f"{target} is the wrong name for a {kinds} file")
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


def _named(path: Path, source: Path, format: str | None) -> Path:
    format = format or format_for(sniff(source)).name
    return path if FORMAT_OF_SUFFIX.get(path.suffix.lower()) == format else path.with_suffix(f".{format}")


def _check_apart(jobs: list[Job]) -> None:
    readers = {identity(job.source): job for job in jobs}
    writers: dict[str, Job] = {}
    clashes: dict[Job, str] = {}
    for job in jobs:
        for path in filter(None, (job.target, job.copy)):
            place = identity(path)
            if (other := writers.setdefault(place, job)) is not job:
                clashes[job] = f"{other.source} and {job.source} would both be written to {path}"
            elif (other := readers.get(place, job)) is not job:
                clashes[job] = f"the result for {job.source} would overwrite the input {other.source}"
    if clashes:
        raise ValueError(f"{'; '.join(clashes.values())}. Rename them, or give each its own output")
