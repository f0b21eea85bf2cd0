"""What goes wrong with files, and how it is told to users."""


class FileError(ValueError):
    """A file's content cannot be used: it is damaged, of an unknown kind, or past a limit."""


def explain(error: BaseException, subject: object = None) -> str:
    """One line for a user. It leaves out the name of the `subject`, which the caller gives."""
    if isinstance(error, FileExistsError):
        return f"{error.filename} already exists; --force replaces it"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror if error.filename in (None, str(subject)) else f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return str(error) if isinstance(error, ValueError) else repr(error)
