"""Writes a file whole or not at all."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

# In a user namespace, such as a rootless container, this stands for every owner from outside.
UNMAPPED_OWNER = 65534


class KeptError(Exception):
    """A file was left as it is, because replacing it would have lost something."""


def write_atomically(
    path: str | os.PathLike[str], data: bytes, *, overwrite: bool, original: bytes | None = None
) -> None:
    """A file that is replaced keeps its mode, owner and attributes, and a symbolic link to it stays a link.

    With the `original` that `data` was made from, raises `KeptError` if the file has changed or would lose those.
    """
    try:
        if not overwrite:
            require_absent(path)
        if _is_device(Path(path)):
            Path(path).write_bytes(data)
        else:
            _write_beside(Path(os.path.realpath(path)), data, overwrite, original)
    except OSError as error:  # Name the user's path, and not the draft's.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def require_absent(path: str | os.PathLike[str]) -> None:
    """Lets a job fail before its work, and not after it."""
    if os.path.lexists(path) and not _is_device(Path(path)):
        raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(path))


def require_replaceable(path: Path) -> None:
    """A rename would get past both of these unnoticed."""
    status = path.stat()
    forbidden = not os.access(path, os.W_OK) and status.st_uid != UNMAPPED_OWNER
    if forbidden or not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise KeptError("it is read-only")
    if stat.S_ISREG(status.st_mode) and status.st_nlink > 1:
        raise KeptError("it has hard links, which would be split")


def _is_device(path: Path) -> bool:
    """Such as /dev/null, which is written to and never replaced."""
    return path.is_char_device() or path.is_fifo()


def _write_beside(target: Path, data: bytes, overwrite: bool, original: bytes | None) -> None:
    old = target.stat() if target.exists() else None
    draft = target.with_name(f".vqimage-{os.urandom(6).hex()}.tmp")
    try:
        # A draft that will replace a private file is private from the start.
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as file:
            file.write(data)
            if old:  # The old content is about to go, so the new must have reached the disk.
                file.flush()
                os.fsync(file.fileno())
        lost = old and _hand_over(target, old, draft)
        if original is not None and (lost or not old or target.read_bytes() != original):
            raise KeptError(f"its {lost} could not be carried over" if lost else "it was changed meanwhile")
        if overwrite or not _linked(draft, target):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _hand_over(target: Path, old: os.stat_result, draft: Path) -> str | None:
    """Gives the draft the target's owner, group, extended attributes (among them its ACL) and mode. Names any loss."""
    lost = None
    if hasattr(os, "chown"):
        try:
            os.chown(draft, -1, old.st_gid)
        except OSError as error:  # In a user namespace, an unmapped group is invalid, and not forbidden.
            if isinstance(error, PermissionError) and old.st_mode >> 3 & ~old.st_mode & stat.S_IRWXO:
                lost = "group"
    try:
        _copy_attributes(target, draft)
    except OSError:
        lost = "ACL or extended attributes"
    with suppress(OSError, AttributeError):  # Only root may give a file away.
        os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))
    return lost


def _copy_attributes(source: Path, draft: Path) -> None:
    wanted, present = _attributes(source), _attributes(draft)
    for name in present.keys() - wanted.keys():  # The folder's default ACL may be wider than the file's.
        os.removexattr(draft, name)
    for name, value in wanted.items() - present.items():
        os.setxattr(draft, name, value)


def _attributes(path: Path) -> dict[str, bytes]:
    try:
        names = os.listxattr(path)
    except (AttributeError, OSError):  # The system or the file system has none that Python can reach.
        return {}
    return {name: os.getxattr(path, name) for name in names}


def _linked(draft: Path, target: Path) -> bool:
    """Unlike a rename, a link fails if the target has appeared meanwhile. Not every file system has links."""
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True
