"""What Pillow does not report of AVIF, HEIC and BMP files."""

import math
import re
import struct

from vqimage.color import icc

BMP_PROFILE = struct.Struct("<14xI52x4s52xII")
BMP_HEADER_START, BMP_V5_BYTES = 14, 124
# The creation time, modification time, number and a reserved word of a track come before its duration.
TRACK_DURATIONS = {b"\0": struct.Struct(">20xI"), b"\1": struct.Struct(">28xQ")}
EDIT_DURATIONS = {b"\0": struct.Struct(">8xI"), b"\1": struct.Struct(">8xQ")}
ENDLESS = (0, 0xFFFFFFFF, 0xFFFFFFFFFFFFFFFF)


def hidden_profile(data: bytes, format: str) -> bytes | None:
    """The profile in a BMP file, or the one that an AVIF or HEIC file's "nclx" box amounts to."""
    if format == "bmp" and len(data) >= BMP_PROFILE.size:
        header_bytes, kind, offset, size = BMP_PROFILE.unpack_from(data)
        embedded = header_bytes == BMP_V5_BYTES and kind == b"MBED"[::-1]
        return data[BMP_HEADER_START + offset :][:size] if embedded else None
    box = format in ("avif", "heic") and re.search(rb"(?s)\0\0\0\x13colrnclx\0(.)\0(.)", data)
    return icc.code_point_profile(box[1][0], box[2][0]) if box else None


def avif_plays(data: bytes) -> int:
    """A track repeats if its edit list says so, until its own duration is up. 0 is for ever."""
    track, edits = (re.search(rb"(?s)\0\0\0.%s(([\0\1]).{35})" % name, data) for name in (b"tkhd", b"elst"))
    if not (track and edits):
        return 0
    if not edits[1][3] & 1:
        return 1
    (total,), (once,) = TRACK_DURATIONS[track[2]].unpack_from(track[1]), EDIT_DURATIONS[edits[2]].unpack_from(edits[1])
    return 0 if total in ENDLESS or not once or total > once << 16 else math.ceil(total / once)
