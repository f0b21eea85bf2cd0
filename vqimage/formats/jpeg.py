"""JPEG's container: where a file ends, and the same file without its metadata."""

import re
from collections.abc import Iterator

from vqimage.formats.exif import only_orientation

START, END = b"\xff\xd8", b"\xff\xd9"
# In coded data, 0xFF is followed by 0 or by a restart marker. Any other byte starts a segment.
MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
METADATA = re.compile(rb"\xff[\xe0-\xef\xfe]")
EXIF = re.compile(rb"(?s)\xff\xe1..Exif\0\0(.*)")
# The application segments that decoding needs: the colour model, the resolution and the profile.
NEEDED = re.compile(rb"(?s)\xff\xe0..JFIF\0|\xff\xe2..ICC_PROFILE\0|\xff\xee..Adobe")


def end_of(data: bytes, start: int = 0) -> int:
    """Where the JPEG file that begins at `start` ends."""
    return next((end for place, end in _segments(data, start) if data.startswith(END, place)), len(data))


def without_metadata(data: bytes) -> bytes:
    """With no metadata but its orientation. What follows the end goes too: previews and clips have their own."""
    parts, copied, turned = [], 0, False
    for start, end in _segments(data, 0):
        if METADATA.match(data, start) and not NEEDED.match(data, start):
            parts.append(data[copied:start])
            copied = end
            if not turned and (exif := EXIF.match(data, start, end)) and (orientation := only_orientation(exif[1])):
                parts.append(b"\xff\xe1" + (len(orientation) + 8).to_bytes(2) + b"Exif\0\0" + orientation)
                turned = True
    return b"".join([*parts, data[copied : end_of(data)]])


def _segments(data: bytes, start: int) -> Iterator[tuple[int, int]]:
    end = start
    while marker := MARKER.search(data, end):
        end = marker.end() + (0 if marker[0] in (START, END) else int.from_bytes(data[marker.end() : marker.end() + 2]))
        yield marker.start(), end
        if marker[0] == END:
            return
