"""What goes wrong with files, and how it is told to users.

A message names an argument in backticks, such as `max_size`. The commands print it as their flag, --max-size.
"""

import errno


class FileError(ValueError):
    """A file's content cannot be used: it is damaged, of an unknown kind, or past a limit."""


class TargetError(ValueError):
    """No file was found that meets `max_size`, or `quality` or `lossless` together with the other settings."""


def explain(error: BaseException, subject: object = None) -> str:
    """One line for a user. It leaves out the name of the `subject`, which the caller gives."""
    if isinstance(error, FileExistsError):
        return f"{error.filename} already exists; `force` replaces it"
    if isinstance(error, OSError) and error.errno == errno.EBADF:
        return "the stream is closed"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror if error.filename in (None, str(subject)) else f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return str(error) if isinstance(error, ValueError) else repr(error)
