"""The table of output formats. A new format takes a folder and a row here."""

from vqimage.formats.base import Format
from vqimage.formats.gif.format import GIF
from vqimage.formats.png.format import PNG
from vqimage.formats.webp import WEBP

FORMATS = {format.name: format for format in (PNG, GIF, WEBP)}
FORMAT_OF_SUFFIX = {suffix: format.name for format in FORMATS.values() for suffix in format.suffixes}


def format_for(source_format: str | None, asked: str | None = None) -> Format:
    """Unless another is asked for, a GIF stays a GIF and all else becomes PNG."""
    return FORMATS[asked] if asked else GIF if source_format == GIF.name else PNG
