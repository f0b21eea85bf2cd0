"""Reads PNG and APNG files. As in browsers, a damaged, repeated or misplaced ancillary chunk is ignored."""

from dataclasses import dataclass, field, replace

import numpy as np

from vqimage.animation.compositing import Disposal, Layer, composite
from vqimage.color.icc import is_grey
from vqimage.color.raster import has_low_bits
from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.formats.exif import unturned
from vqimage.formats.limits import check_file_size
from vqimage.formats.picture import TRAILING_DATA, Picture, Tags
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.chunks import ANIMATION_CONTROL, FRAME_CONTROL, HEADER, Chunk
from vqimage.formats.png.color_chunks import evened_out, is_specific
from vqimage.formats.png.metadata import COLOR_CHUNKS, is_copyable, is_metadata
from vqimage.formats.png.raster import DEPTHS, INDEXED, RGB, RGBA, Layout

FIXED_SIZES = {b"acTL": 8, b"fcTL": 26, b"cICP": 4, b"sRGB": 1, b"gAMA": 4, b"cHRM": 32, b"pHYs": 9}
DISPOSALS = {1: Disposal.CLEAR, 2: Disposal.RESTORE}
# ffmpeg cannot go back in a pipe to fill in the number of frames.
UNKNOWN_COUNT = 0xFFFFFFFF


@dataclass(eq=False, repr=False)
class _Contents:
    width: int
    height: int
    settings: dict[bytes, bytes] = field(default_factory=dict)
    """The first chunk of each name, among those that come before the pixels."""
    metadata: list[Chunk] = field(default_factory=list)
    stream: list[memoryview] = field(default_factory=list)
    frames: list[tuple[bytes, list[memoryview]]] = field(default_factory=list)
    """Each frame's control chunk and stream."""

    def add(self, name: bytes, content: memoryview) -> None:
        if len(content) != FIXED_SIZES.get(name, len(content)):
            if png_chunks.is_essential(name):
                raise FileError(f"the PNG file is damaged: its chunk {name.decode()} has the wrong size")
        elif name == b"IDAT":
            self.stream.append(content)
        elif name == b"fcTL":  # The still image may be the first frame.
            self.frames.append((bytes(content), [] if self.stream else self.stream))
        elif name == b"fdAT" and self.frames:
            self.frames[-1][1].append(content[4:])
        elif name[:1].isupper() and name != b"PLTE":
            raise FileError(f"the PNG file needs the unknown chunk {ascii(name)[1:]}")
        elif is_metadata(name):  # An orientation that comes after the pixels is too late to turn them.
            late = name == b"eXIf" and self.stream
            self.metadata.append(unturned((name, bytes(content))) if late else (name, bytes(content)))
        elif not self.stream or name == b"pHYs":
            self.settings.setdefault(name, bytes(content))


def read_png(data: bytes) -> Picture:
    contents, layout = _parse(data)
    stored_color = color = _color_tags(contents, layout)
    if layout.depth == 16 and layout.color_type & RGB and (evened := evened_out(color)):
        layout, color = layout._replace(curve=evened[0]), evened[1]
    resolution = tuple(chunk for chunk in contents.settings.items() if chunk[0] == b"pHYs")
    tags = Tags(color, resolution, tuple(chunk for chunk in contents.metadata if is_copyable(chunk[0])))

    if b"acTL" in contents.settings:
        picture = _animation(contents, layout)
    else:
        samples = layout.samples(contents.stream, contents.width, contents.height)
        deep = layout.depth == 16 and has_low_bits(samples)
        plain = layout.color_type not in (RGB, RGBA)
        stored = layout.stored(samples)._replace(color=stored_color) if deep or plain else None
        picture = replace(Picture.still(layout.pixels(samples)), stored=stored, deep=deep)
    return replace(picture, tags=tags, indexed=layout.color_type == INDEXED, unwritable=_unwritable(contents, data))


def stored_palette(data: bytes) -> Bytes | None:
    """All the entries of an indexed PNG, used or not."""
    _, layout = _parse(data)
    return layout.colors() if layout.color_type == INDEXED else None


def _parse(data: bytes) -> tuple[_Contents, Layout]:
    chunks = png_chunks.read_chunks(data)
    name, header = next(chunks, (b"", b""))
    if name == b"CgBI":
        raise FileError("the file is Apple's variant of PNG (CgBI), which Xcode makes for iOS: use the original")
    if name != b"IHDR" or len(header) != HEADER.size:
        raise FileError("the PNG file is damaged: it does not begin with a header")
    width, height, depth, color_type, compression, filtering, interlace = HEADER.unpack(header)
    if depth not in DEPTHS.get(color_type, ()) or compression or filtering or interlace > 1:
        raise FileError(f"the PNG file is damaged: its header is invalid (colour type {color_type}, {depth} bits)")
    check_file_size(width, height)

    contents = _Contents(width, height)
    for name, content in chunks:
        if name != b"tRNS" or color_type != INDEXED or b"PLTE" in contents.settings:
            contents.add(name, content)
    palette, transparency = (contents.settings.get(name, b"") for name in (b"PLTE", b"tRNS"))
    if not contents.stream or (color_type == INDEXED and len(palette) < 3):
        raise FileError(f"the PNG file is damaged: it has no {'palette' if contents.stream else 'pixel data'}")
    return contents, Layout(depth, color_type, bool(interlace), palette, transparency)


def _color_tags(contents: _Contents, layout: Layout) -> tuple[Chunk, ...]:
    tags = {name: content for name, content in contents.settings.items() if name in COLOR_CHUNKS}
    if b"cICP" in tags and not is_specific(tags[b"cICP"]):
        del tags[b"cICP"]
    if b"iCCP" in tags and layout.color_type & RGB and is_grey(png_chunks.profile_in(tags[b"iCCP"])):
        del tags[b"iCCP"]
    return tuple(tags.items())


def _unwritable(contents: _Contents, data: bytes) -> str:
    if contents.frames and b"acTL" not in contents.settings:
        return "frames that are never shown"
    if contents.frames and contents.frames[0][1] is not contents.stream:
        return "a fallback image"
    if bound := [name for name, _ in contents.metadata if not is_copyable(name)]:
        return f"the chunk {ascii(bound[0])[1:]}"
    return TRAILING_DATA if data[png_chunks.end_of(data) :].strip(b"\0\r\n") else ""


def _animation(contents: _Contents, layout: Layout) -> Picture:
    count, plays = ANIMATION_CONTROL.unpack(contents.settings[b"acTL"])
    count = len(contents.frames) if count == UNKNOWN_COUNT else count
    check_file_size(contents.width, contents.height, count)
    if count != len(contents.frames):
        raise FileError(f"the APNG file is damaged: it announces {count} frames and has {len(contents.frames)}")
    layers = [_layer(contents, layout, *frame) for frame in contents.frames]
    return Picture(lambda: composite(contents.width, contents.height, layers), count, plays, deep=layout.depth == 16)


def _layer(contents: _Contents, layout: Layout, control: bytes, stream: list[memoryview]) -> Layer:
    _, width, height, left, top, ticks, ticks_a_second, disposal, blends = FRAME_CONTROL.unpack(control)
    if not (0 < width <= contents.width - left and 0 < height <= contents.height - top):
        raise FileError("the APNG file is damaged: a frame lies outside the image")

    def draw(area: Bytes) -> None:
        from PIL.Image import alpha_composite, fromarray

        pixels = layout.pixels(layout.samples(stream, width, height))
        area[:] = np.asarray(alpha_composite(fromarray(area), fromarray(pixels))) if blends else pixels

    milliseconds = 1000 * ticks / (ticks_a_second or 100)
    return Layer(left, top, width, height, milliseconds, DISPOSALS.get(disposal, Disposal.LEAVE), draw)
