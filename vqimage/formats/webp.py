"""Lossless WebP. Pillow codes each subframe's pixels, and they go into the container here.

Pillow's own animations take whole frames, all in memory, and would search for the differences again.
"""

import io
import struct
from collections.abc import Iterable

from vqimage.animation.frames import Subframe
from vqimage.color.pixels import is_opaque
from vqimage.core.arrays import Bytes
from vqimage.formats.base import CodingEffort
from vqimage.formats.picture import Picture, Stored
from vqimage.formats.png.color_chunks import profile_of
from vqimage.formats.png.format import FORMAT as PNG

HAS_PROFILE, HAS_ALPHA, HAS_EXIF, HAS_XMP, IS_ANIMATED = 0x20, 0x10, 0x08, 0x04, 0x02
REPLACE, DISPOSE = 2, 1
RIFF_HEADER_BYTES = 12
MOST_PLAYS = 0xFFFF
# Browsers show a briefer frame for 100 ms.
BRIEFEST_MILLISECONDS = 11
# Slower settings take ten times as long over an animation, for a hundredth of its bytes.
SLOWEST_FOR_FRAMES = (4, 75)
XMP_KEYWORD = b"XML:com.adobe.xmp\0\0\0\0\0"


def write_webp(subframes: Iterable[Subframe], picture: Picture, effort: CodingEffort) -> bytes:
    frames: list[bytes] = []
    flags, due, shown = 0, 0.0, 0
    for subframe in subframes:
        pixels = subframe.image.to_array()
        flags |= HAS_ALPHA * (not is_opaque(pixels))
        if not frames:
            size = _size(pixels)
        # Rounding the running time, and not each frame's, keeps the speed true.
        due += subframe.milliseconds
        duration = max(round(due - shown), BRIEFEST_MILLISECONDS)
        shown += duration
        frames.append(
            _frame(subframe, pixels, duration, effort) if picture.count > 1 else _coded(pixels, effort, still=True)
        )

    return _file(frames, size, flags, picture)


def write_stored(stored: Stored, picture: Picture, effort: CodingEffort) -> bytes | None:
    """WebP has colours of 8 bits, and no indices."""
    if stored.palette is not None or stored.depth > 8:
        return None
    pixels = picture.pixels
    return _file([_coded(pixels, effort, still=True)], _size(pixels), HAS_ALPHA * (not is_opaque(pixels)), picture)


def _file(frames: list[bytes], size: bytes, flags: int, picture: Picture) -> bytes:
    before, after = [], []
    if profile := profile_of(picture.tags.color):
        flags |= HAS_PROFILE
        before.append(_chunk(b"ICCP", profile))
    if picture.count > 1:
        flags |= IS_ANIMATED
        before.append(_chunk(b"ANIM", struct.pack("<IH", 0, min(picture.plays, MOST_PLAYS))))
    for name, content in sorted(picture.tags.private):
        if name == b"eXIf":
            flags |= HAS_EXIF
            after.append(_chunk(b"EXIF", content))
        elif name == b"iTXt" and content.startswith(XMP_KEYWORD):
            flags |= HAS_XMP
            after.append(_chunk(b"XMP ", content.removeprefix(XMP_KEYWORD)))
    if before or after:
        before.insert(0, _chunk(b"VP8X", flags.to_bytes(4, "little") + size))
    return _chunk(b"RIFF", b"".join([b"WEBP", *before, *frames, *after]))


def _frame(subframe: Subframe, pixels: Bytes, duration: int, effort: CodingEffort) -> bytes:
    place = _numbers(subframe.left // 2, subframe.top // 2) + _size(pixels) + _numbers(duration)
    flags = REPLACE * (not subframe.blend) | DISPOSE * subframe.dispose
    return _chunk(b"ANMF", place + bytes([flags]) + _coded(pixels, effort, still=False))


def _coded(pixels: Bytes, effort: CodingEffort, *, still: bool) -> bytes:
    """The VP8L chunk. libwebp finds the palette again, and orders it for its own predictors."""
    from PIL.Image import fromarray

    file = io.BytesIO()
    method, quality = effort.webp if still else min(effort.webp, SLOWEST_FOR_FRAMES)
    fromarray(pixels).save(file, "WEBP", lossless=True, exact=True, method=method, quality=quality)
    return file.getvalue()[RIFF_HEADER_BYTES:]


def _size(pixels: Bytes) -> bytes:
    return _numbers(pixels.shape[1] - 1, pixels.shape[0] - 1)


def _numbers(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + len(content).to_bytes(4, "little") + content + bytes(len(content) % 2)


# WebP finds LZ77 matches too, so indices that suit PNG suit it.
FORMAT = PNG._replace(
    name="webp",
    title="WebP",
    longest_side=16383,
    subframe_step=2,
    briefest_frame=BRIEFEST_MILLISECONDS,
    write=write_webp,
    write_stored=write_stored,
    read=None,
)
