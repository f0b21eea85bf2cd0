"""Reads GIF files. Where the specification is silent or is commonly broken, this does what Chromium does."""

import math
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vqimage.animation.compositing import Disposal, Layer, as_browsers_time, composite
from vqimage.color.pixels import packed
from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.formats.gif import read_kernel
from vqimage.formats.gif.blocks import CONTROL, IMAGE, Block, loop_count, metadata_of, read_blocks, screen_of
from vqimage.formats.limits import check_file_size
from vqimage.formats.picture import TRAILING_DATA, Picture, Stored, Tags
from vqimage.palette.indexed import IndexedImage
from vqimage.palette.palette import MOST_COLORS, Palette

PLACE = struct.Struct("<xHHHHB")
TIMING = struct.Struct("<BHB")
INTERLACED, HAS_TRANSPARENT = 0x40, 0x01
# Early encoders wrote 4 for "restore".
DISPOSALS = {2: Disposal.CLEAR, 3: Disposal.RESTORE, 4: Disposal.RESTORE}
# The first row and the step of each pass of an interlaced image.
PASSES = [(0, 8), (4, 8), (2, 4), (1, 2)]
NO_INDEX = -1


class _Image(NamedTuple):
    block: Block
    table: bytes
    control: bytes

    @property
    def place(self) -> tuple[int, ...]:
        """Left, top, width and height."""
        return PLACE.unpack_from(self.block.head)[:4]

    @property
    def transparent(self) -> int:
        flags, _, index = TIMING.unpack(self.control)
        return int(index) if flags & HAS_TRANSPARENT else NO_INDEX

    def indices(self) -> Bytes:
        _, _, width, height, flags = PLACE.unpack_from(self.block.head)
        if (index_bits := self.block.head[-1]) > 8:
            raise FileError(f"the GIF file is damaged: a frame has indices of {index_bits} bits")
        rows: Bytes = read_kernel.decode(self.block.content, index_bits, width * height).reshape(height, width)
        if flags & INTERLACED:
            return rows[np.concatenate([np.arange(first, height, step) for first, step in PASSES]).argsort()]
        return rows

    def colors(self) -> Bytes:
        """All 256. An index past the table is opaque black."""
        colors = np.full((MOST_COLORS, 4), 255, np.uint8)
        colors[:, :3] = np.frombuffer(self.table.ljust(3 * MOST_COLORS, b"\0"), np.uint8).reshape(-1, 3)
        return colors

    def layer(self) -> Layer:
        def draw(area: Bytes) -> None:
            read_kernel.paint(self.indices(), packed(self.colors()), self.transparent, area.view("<u4")[..., 0])

        flags, hundredths, _ = TIMING.unpack(self.control)
        left, top, width, height = self.place
        disposal = DISPOSALS.get(flags >> 2 & 7, Disposal.LEAVE)
        return Layer(left, top, width, height, as_browsers_time(10 * hundredths), disposal, draw)

    def whole(self) -> IndexedImage:
        indices, colors = self.indices(), self.colors()
        colors[np.arange(MOST_COLORS) == self.transparent, 3] = 0
        return IndexedImage(indices, Palette(colors[: max(len(self.table) // 3, int(indices.max()) + 1)]))


def read_gif(data: bytes) -> Picture:
    width, height, table = screen_of(data)
    blocks = list(read_blocks(data))
    if not (images := list(_images(blocks, table))):
        raise FileError("the GIF file is cut off: it has no frames")
    # The first frame enlarges a canvas that is too small for it, and later ones are cropped.
    left, top, first_width, first_height = images[0].place
    width, height = max(width, left + first_width), max(height, top + first_height)
    check_file_size(width, height, len(images))
    largest = max((image.place[2:] for image in images), key=math.prod)
    if math.prod(largest) > width * height:  # It is decoded whole.
        check_file_size(largest[0], largest[1], len(images))

    # A GIF counts the repeats after the first showing, and the last count stands.
    repeats = [count for block in blocks if (count := loop_count(block)) is not None]
    plays = repeats[-1] and repeats[-1] + 1 if repeats else 1
    picture = Picture(
        lambda: composite(width, height, (image.layer() for image in images)),
        len(images),
        plays,
        Tags(private=tuple(filter(None, map(metadata_of, blocks)))),
        indexed=True,
        unwritable=TRAILING_DATA if data[blocks[-1].end + 1 :].strip(b"\0") else "",
    )
    if len(images) > 1:
        return picture
    if images[0].place != (0, 0, width, height):
        return picture.changed(lambda pixels: pixels)  # Decodes it once and for all.
    image = images[0].whole()
    return replace(picture, frames=Picture.still(image.to_array()).frames, stored=Stored.of(image))


def _images(blocks: list[Block], global_table: bytes) -> Iterator[_Image]:
    control = plain = bytes(TIMING.size)
    for block in blocks:
        if block.head == CONTROL:
            control = block.content[: TIMING.size].ljust(TIMING.size, b"\0")
        elif block.head.startswith(IMAGE):
            yield _Image(block, block.head[PLACE.size : -1] or global_table, control)
            control = plain
