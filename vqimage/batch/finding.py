"""Finds the images among the files and folders that were given."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import NamedTuple

from vqimage.core.errors import FileError
from vqimage.pipeline.compressed import NAMED_FORMATS

MARK = "-vq"
IMAGE_SUFFIXES = {*NAMED_FORMATS, ".heif", ".jfif", ".mpo"}

PathLike = str | os.PathLike[str]


class Found(NamedTuple):
    path: Path
    folder: Path | None = None
    """The folder that was given, if the file was not given by name."""

    def require_regular(self) -> None:
        """Reading a pipe may wait for ever, so only one that was given by name is read."""
        if self.folder and self.path.exists() and not (self.path.is_file() or self.path.is_dir()):
            raise FileError("it is a pipe, a socket or a device, and not a file")

    @property
    def leads_outside(self) -> bool:
        return bool(self.folder and not _real(self.path).is_relative_to(_real(self.folder)))


def find(inputs: Iterable[PathLike], output: Path | None = None, exclude: Sequence[str] = ()) -> list[Found]:
    """The files given, and the images in the folders given, each once. Leaves out what an earlier run wrote."""
    found: list[Found] = []
    for path in map(Path, inputs):
        if path.is_dir():
            found += [Found(image, path) for image in _images_in(path, output, exclude)]
        elif not any(is_excluded(part, exclude) for part in (path, *path.parents[:-1])):
            found.append(Found(path))
    return list({os.path.abspath(each.path): each for each in found}.values())


def find_images(inputs: Iterable[PathLike]) -> list[Path]:
    """For a command that needs all of its inputs."""
    found = find(inputs)
    for each in found:
        try:
            each.require_regular()
        except FileError as error:
            raise FileError(f"{each.path}: {error}") from None
    return [each.path for each in found]


def is_excluded(relative: PurePath, globs: Sequence[str]) -> bool:
    """`*` matches slashes too, and `**/` may also match nothing."""
    forms = (PurePath(glob.lstrip("/")).as_posix() for glob in globs)
    return any(fnmatchcase(relative.as_posix(), form) for glob in forms for form in (glob, glob.replace("**/", "")))


def is_same_file(first: Path, second: Path) -> bool:
    """By name, through any symbolic links."""
    return identity(first) == identity(second)


def identity(path: Path) -> str:
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("darwin", "win32") else real


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this lets a loop of links pass, to be reported when it is read."""
    return Path(os.path.realpath(path))


def _images_in(top: Path, output: Path | None, exclude: Sequence[str]) -> Iterator[Path]:
    def wanted(folder: str, names: list[str]) -> list[Path]:
        paths = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        return [path for path in paths if not (exclude and is_excluded(path.relative_to(top), exclude))]

    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=unreadable.append):
        folders[:] = [path.name for path in wanted(folder, folders) if not (output and is_same_file(path, output))]
        images = [path for path in wanted(folder, names) if path.suffix.lower() in IMAGE_SUFFIXES]
        outputs = {path.stem + MARK for path in images}
        yield from (path for path in images if path.stem not in outputs)
    yield from (Path(error.filename) for error in unreadable)  # They fail when read, and so are reported.
