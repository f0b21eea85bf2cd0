"""The table of output formats. A new format takes a module that defines `FORMAT`, and a row here."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from vqimage.formats.base import Format

# For each name: its module and its suffixes.
ROWS = {
    "png": ("png.format", (".png", ".apng")),
    "gif": ("gif.format", (".gif",)),
    "webp": ("webp", (".webp",)),
}


class _Formats(Mapping[str, Format]):
    """Imports a format when it is first asked for, since start-up is most of a small job."""

    def __getitem__(self, name: str) -> Format:
        format: Format = import_module(f"vqimage.formats.{ROWS[name][0]}").FORMAT
        return format

    def __contains__(self, name: object) -> bool:
        return name in ROWS

    def __iter__(self) -> Iterator[str]:
        return iter(ROWS)

    def __len__(self) -> int:
        return len(ROWS)


FORMATS = _Formats()
FORMAT_OF_SUFFIX = {suffix: name for name, (_, suffixes) in ROWS.items() for suffix in suffixes}


def format_for(source_format: str | None, asked: str | None = None) -> Format:
    """Unless another is asked for, a GIF stays a GIF and all else becomes PNG."""
    return FORMATS[asked or ("gif" if source_format == "gif" else "png")]
