"""Takes metadata out of a picture's tags, or out of its file without encoding that again."""

import struct

from vqimage.formats import exif, jpeg
from vqimage.formats.gif import blocks as gif_blocks
from vqimage.formats.picture import Picture, Tags
from vqimage.formats.png import metadata as png_metadata

RIFF_CHUNK = struct.Struct("<4sI")
WEBP_HEADER_BYTES = 12
WEBP_PICTURE_CHUNKS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
WEBP_HAS_EXIF, WEBP_HAS_XMP = 0x08, 0x04


def without_exif_or_xmp(tags: Tags) -> Tags:
    others = (chunk for chunk in tags.private if not (png_metadata.is_exif_or_xmp(chunk) or gif_blocks.is_xmp(chunk)))
    return tags._replace(private=tuple(others))


def without_metadata(original: Picture) -> bytes | None:
    """Its file, with no metadata but the orientation.

    In TIFF, AVIF and HEIC, metadata is woven into the file. Such a file is given whole, unless it holds a position.
    """
    data = original.data or b""
    if strip := STRIPPERS.get(original.format or ""):
        return strip(data)
    return None if any(map(exif.holds_position, original.tags.private)) else data


def _webp_without_metadata(data: bytes) -> bytes:
    chunks, orientation, start = [], b"", WEBP_HEADER_BYTES
    while start + RIFF_CHUNK.size <= min(len(data), RIFF_CHUNK.size + RIFF_CHUNK.unpack_from(data)[1]):
        name, size = RIFF_CHUNK.unpack_from(data, start)
        chunk = data[start : (start := start + RIFF_CHUNK.size + size + size % 2)]
        if name in WEBP_PICTURE_CHUNKS:
            chunks.append(chunk)
        elif name == b"EXIF":
            orientation = orientation or exif.only_orientation(chunk[RIFF_CHUNK.size :])
    body = bytearray(b"".join(chunks))
    if body.startswith(b"VP8X"):  # Its first byte says which chunks follow.
        flags = body[RIFF_CHUNK.size]
        body[RIFF_CHUNK.size] = flags & ~(WEBP_HAS_XMP if orientation else WEBP_HAS_XMP | WEBP_HAS_EXIF)
        if orientation:
            body += RIFF_CHUNK.pack(b"EXIF", len(orientation)) + orientation
    return RIFF_CHUNK.pack(b"RIFF", len(body) + 4) + b"WEBP" + body


STRIPPERS = {
    "png": png_metadata.without_metadata,
    "gif": gif_blocks.without_metadata,
    "jpeg": jpeg.without_metadata,
    "webp": _webp_without_metadata,
}
