"""Sorts the PNG chunks that do not affect the picture."""

import re

from vqimage.formats.exif import XMP_KEYWORD, only_orientation
from vqimage.formats.png.chunks import SIGNATURE, Chunk, read_chunks, write_chunk

COLOR_CHUNKS = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM")
PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT")
# Hints about one encoding of the pixels. They say nothing private, and are void in another encoding.
HINT_CHUNKS = (b"bKGD", b"hIST", b"sBIT", b"iDOT", b"mDCV", b"cLLI")
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
# Their names forbid copying them to an editor that doesn't know them, but they hold for any encoding.
KNOWN_COPYABLE = (b"tIME", b"sCAL", b"sTER", b"sPLT")
# ImageMagick and GIMP store EXIF and XMP as text under these keywords.
EXIF_AS_TEXT = re.compile(rb"(?i)Raw profile type (exif|xmp|app1)\0|(exif|xmp):|" + re.escape(XMP_KEYWORD))


def is_metadata(name: bytes) -> bool:
    """EXIF, XMP, text, or an application's chunk."""
    return name not in (*PIXEL_CHUNKS, *COLOR_CHUNKS, *HINT_CHUNKS, b"pHYs")


def is_copyable(name: bytes) -> bool:
    """A capital last letter says that a chunk depends on how the pixels are stored."""
    return name.isalpha() and (name[3:].islower() or name in KNOWN_COPYABLE)


def is_exif_or_xmp(chunk: Chunk) -> bool:
    name, content = chunk
    return name in (b"eXIf", b"exIf", b"zxIf") or (name in TEXT_CHUNKS and bool(EXIF_AS_TEXT.match(content)))


def without_metadata(data: bytes) -> bytes:
    """The same file, with no metadata but its orientation."""
    parts, has_pixels = [SIGNATURE], False
    for name, content in read_chunks(data):
        has_pixels |= name == b"IDAT"
        if not is_metadata(name) and name != b"iDOT":  # Apple's offsets into the file would be wrong.
            parts.append(write_chunk(name, bytes(content)))
        elif name == b"eXIf" and not has_pixels and (orientation := only_orientation(bytes(content))):
            parts.append(write_chunk(name, orientation))
    return b"".join([*parts, write_chunk(b"IEND", b"")])
