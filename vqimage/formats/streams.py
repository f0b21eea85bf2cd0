"""Splits a stream of stills, one after another, as ffmpeg's image2pipe writes them."""

from vqimage.formats import jpeg
from vqimage.formats.png import chunks as png_chunks

# For each format, how a file starts and where it ends.
STREAMED = {"png": (png_chunks.SIGNATURE, png_chunks.end_of), "jpeg": (jpeg.START, jpeg.end_of)}
# Files of one stream begin alike: a PNG with its size, and a JPEG with its first segment's header.
COMMON_BYTES = 24
SEVERAL_VIEWS = b"MPF\0"


def stills_in(data: bytes, format: str) -> list[bytes]:
    """The files in `data`. A preview that is appended to a photo, or any other trailing data, belongs to that file."""
    if format not in STREAMED or data.find(data[:COMMON_BYTES], 1) < 0 or not data.startswith(STREAMED[format][0]):
        return [data]
    stills, start, (_, end_of) = [], 0, STREAMED[format]
    while data.startswith(data[:COMMON_BYTES], start):
        stills.append(data[start : (start := end_of(data, start))])
    several_views = format == "jpeg" and SEVERAL_VIEWS in stills[0][: 1 << 18]
    return stills if len(stills) > 1 and start == len(data) and not several_views else [data]
