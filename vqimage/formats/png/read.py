"""Reads PNG and APNG files."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from vqimage.animation.frames import Frame
from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.formats.limits import check_size
from vqimage.formats.picture import Picture, Tags
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.chunks import ANIMATION_CONTROL, FRAME_CONTROL, HEADER, Chunk
from vqimage.formats.png.color_chunks import evened_out
from vqimage.formats.png.raster import DEPTHS, INDEXED, RGB, Layout

COLOR_CHUNKS = (b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM")
PRIVATE_CHUNKS = (b"eXIf", b"tEXt", b"zTXt", b"iTXt", b"tIME")
FIXED_SIZES = {b"acTL": 8, b"fcTL": 26, b"cICP": 4, b"sRGB": 1, b"gAMA": 4, b"cHRM": 32, b"pHYs": 9}
CLEAR, RESTORE = 1, 2


@dataclass
class _Contents:
    width: int
    height: int
    layout: Layout
    chunks: list[Chunk]
    """All but the pixel data."""
    stream: list[memoryview]
    frames: list[tuple[bytes, list[memoryview]]] = field(default_factory=list)
    """Each frame's control chunk and stream."""

    def named(self, *names: bytes) -> tuple[Chunk, ...]:
        return tuple(chunk for chunk in self.chunks if chunk[0] in names)


def read_png(data: bytes) -> Picture:
    contents = _parse(data)
    layout = contents.layout
    color = tuple(dict(contents.named(*COLOR_CHUNKS)).items())
    if layout.depth == 16 and layout.color_type & RGB and (evened := evened_out(color)):
        curve, color = evened
        contents.layout = layout = layout._replace(curve=curve)
    tags = Tags(color, contents.named(b"pHYs")[:1], contents.named(*PRIVATE_CHUNKS))

    if not (control := contents.named(b"acTL")):
        return Picture.still(layout.decode(contents.stream, contents.width, contents.height), tags)
    count, plays = ANIMATION_CONTROL.unpack(control[0][1])
    check_size(contents.width, contents.height, count)
    if count != len(contents.frames):
        raise FileError(f"the APNG file is damaged: it announces {count} frames and has {len(contents.frames)}")
    return Picture(lambda: _play(contents), count, plays, tags)


def stored_palette(data: bytes) -> Bytes | None:
    """All the entries of an indexed PNG, used or not."""
    layout = _parse(data).layout
    return layout.colors() if layout.color_type == INDEXED else None


def _parse(data: bytes) -> _Contents:
    chunks = png_chunks.read_chunks(data)
    name, header = next(chunks, (b"", b""))
    if name != b"IHDR" or len(header) != HEADER.size:
        raise FileError("the PNG file is damaged: it does not begin with a header")
    width, height, depth, color_type, compression, filtering, interlace = HEADER.unpack(header)
    if depth not in DEPTHS.get(color_type, ()) or compression or filtering or interlace > 1:
        raise FileError(f"the PNG file is damaged: its header is invalid (colour type {color_type}, {depth} bits)")
    check_size(width, height)

    small: list[Chunk] = []
    stream: list[memoryview] = []
    frames: list[tuple[bytes, list[memoryview]]] = []
    for name, content in chunks:
        if len(content) != FIXED_SIZES.get(name, len(content)):
            raise FileError(f"the PNG file is damaged: its chunk {name.decode()} has the wrong size")
        if name == b"IDAT":
            stream.append(content)
        elif name == b"fcTL":
            frames.append((bytes(content), [] if stream else stream))  # The still image may be the first frame.
        elif name == b"fdAT" and frames:
            frames[-1][1].append(content[4:])
        elif name[:1].isupper() and name != b"PLTE":
            raise FileError(f"the PNG file needs the unknown chunk {ascii(name)[1:]}")
        else:
            small.append((name, bytes(content)))
    if not stream:
        raise FileError("the PNG file is damaged: it has no pixel data")
    named = dict(small)
    layout = Layout(depth, color_type, bool(interlace), named.get(b"PLTE", b""), named.get(b"tRNS", b""))
    return _Contents(width, height, layout, small, stream, frames)


def _play(contents: _Contents) -> Iterator[Frame]:
    from PIL.Image import alpha_composite, fromarray

    canvas = np.zeros((contents.height, contents.width, 4), np.uint8)
    for control, stream in contents.frames:
        _, width, height, left, top, ticks, ticks_a_second, disposal, blends = FRAME_CONTROL.unpack(control)
        if not (0 < width <= contents.width - left and 0 < height <= contents.height - top):
            raise FileError("the APNG file is damaged: a frame lies outside the image")
        area = canvas[top : top + height, left : left + width]
        before, subframe = area.copy(), contents.layout.decode(stream, width, height)
        area[:] = np.asarray(alpha_composite(fromarray(before), fromarray(subframe))) if blends else subframe
        yield Frame(canvas.copy(), 1000 * ticks / (ticks_a_second or 100))
        if disposal in (CLEAR, RESTORE):
            area[:] = 0 if disposal == CLEAR else before
