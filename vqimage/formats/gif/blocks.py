"""GIF's container: a screen descriptor, then images and extensions, whose content comes in sub-blocks."""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vqimage.core.errors import FileError
from vqimage.formats.png.chunks import Chunk

SCREEN = struct.Struct("<6xHHB2x")
IMAGE, EXTENSION, TRAILER = b",", b"!", b";"
CONTROL, COMMENT, APPLICATION = b"!\xf9", b"!\xfe", b"!\xff"
IMAGE_DESCRIPTOR_BYTES = 10
LOOPING_APPLICATIONS = (b"NETSCAPE2.0", b"ANIMEXTS1.0")
LONGEST_SUB_BLOCK = 255
# Among a picture's tags, an extension that PNG has no chunk for goes whole under this private name.
EXTENSION_CHUNK = b"gfEx"
COMMENT_KEYWORD = b"Comment\0"


class Block(NamedTuple):
    head: bytes
    """All that comes before the sub-blocks."""
    content: bytes
    raw: memoryview
    end: int


def screen_of(data: bytes) -> tuple[int, int, bytes]:
    """The width, the height and the global colour table."""
    if len(data) < SCREEN.size:
        raise FileError("the GIF file is cut off")
    width, height, flags = SCREEN.unpack_from(data)
    return width, height, data[SCREEN.size : SCREEN.size + _table_bytes(flags)]


def read_blocks(data: bytes) -> Iterator[Block]:
    """Browsers take any byte that starts no block, and the end of the file, for the trailer."""
    view, start = memoryview(data), SCREEN.size + len(screen_of(data)[2])
    while (kind := data[start : start + 1]) in (IMAGE, EXTENSION):
        try:
            place = start + len(CONTROL)
            if kind == IMAGE:  # The descriptor ends in its flags. A table and the size of an index follow.
                place = start + IMAGE_DESCRIPTOR_BYTES + _table_bytes(data[start + IMAGE_DESCRIPTOR_BYTES - 1]) + 1
            head, parts = data[start:place], []
            while size := data[place]:
                parts.append(data[place + 1 : (place := place + 1 + size)])
        except IndexError:
            raise FileError("the GIF file is cut off") from None
        yield Block(head, b"".join(parts), view[start : place + 1], place + 1)
        start = place + 1


def loop_count(block: Block) -> int | None:
    name, number, count = block.content[:11], block.content[11:12], block.content[12:14]
    looping = block.head == APPLICATION and name in LOOPING_APPLICATIONS and number == b"\1"
    return int.from_bytes(count, "little") if looping else None


def metadata_of(block: Block) -> Chunk | None:
    """None for a block that playing needs."""
    if block.head.startswith((IMAGE, CONTROL)) or loop_count(block) is not None:
        return None
    if block.head == COMMENT:
        return b"tEXt", COMMENT_KEYWORD + block.content.replace(b"\0", b"")
    return EXTENSION_CHUNK, bytes(block.raw)


def with_metadata(data: bytes, metadata: Iterable[Chunk]) -> bytes:
    """A file of ours, with the comments and GIF extensions among `metadata`."""
    parts = []
    for name, content in metadata:
        if name == EXTENSION_CHUNK and content.startswith(EXTENSION):
            parts.append(content)
        elif name == b"tEXt" and content.startswith(COMMENT_KEYWORD):
            text = content.removeprefix(COMMENT_KEYWORD)
            pieces = (text[start : start + LONGEST_SUB_BLOCK] for start in range(0, len(text), LONGEST_SUB_BLOCK))
            parts += [COMMENT, *(bytes([len(piece)]) + piece for piece in pieces), b"\0"]
    return b"".join([data.removesuffix(TRAILER), *parts, TRAILER]) if parts else data


def without_metadata(data: bytes) -> bytes:
    screen = data[: SCREEN.size + len(screen_of(data)[2])]
    return b"".join([screen, *(block.raw for block in read_blocks(data) if not metadata_of(block)), TRAILER])


def is_xmp(chunk: Chunk) -> bool:
    return chunk[0] == EXTENSION_CHUNK and chunk[1].startswith(APPLICATION + b"\x0bXMP DataXMP")


def _table_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0
