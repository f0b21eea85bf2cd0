"""Writes a file whole or not at all."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], data: bytes, *, overwrite: bool) -> None:
    """A file that is replaced keeps its mode and owner, and a symbolic link to it stays a link."""
    try:
        if not overwrite:
            require_absent(path)
        if _is_device(Path(path)):
            Path(path).write_bytes(data)
        else:
            _write_beside(Path(os.path.realpath(path)), data, overwrite)
    except OSError as error:  # Name the user's path, and not the draft's.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def require_absent(path: str | os.PathLike[str]) -> None:
    """Lets a job fail before its work, and not after it."""
    if os.path.lexists(path) and not _is_device(Path(path)):
        raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(path))


def _is_device(path: Path) -> bool:
    """Such as /dev/null, which is written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def _write_beside(target: Path, data: bytes, overwrite: bool) -> None:
    old = target.stat() if target.exists() else None
    draft = target.with_name(f".vqimage-{os.urandom(6).hex()}.tmp")
    try:
        # A draft that will replace a private file is private from the start.
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as file:
            file.write(data)
            if old:  # The old content is about to go, so the new must have reached the disk.
                file.flush()
                os.fsync(file.fileno())
        if old:
            with suppress(PermissionError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        if overwrite or not _linked(draft, target):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _linked(draft: Path, target: Path) -> bool:
    """Unlike a rename, a link fails if the target has appeared meanwhile. Not every file system has links."""
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True
