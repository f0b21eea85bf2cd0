"""PNG's container: a signature, then named chunks with checksums."""

import struct
import zlib
from collections.abc import Iterator

import deflate

from vqimage.core.errors import FileError
from vqimage.formats.limits import LARGEST_METADATA

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER = struct.Struct(">IIBBBBB")
ANIMATION_CONTROL = struct.Struct(">II")
FRAME_CONTROL = struct.Struct(">IIIIIHHBB")

Chunk = tuple[bytes, bytes]


def read_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's name and content, up to the end chunk."""
    if not data.startswith(SIGNATURE):
        raise FileError("the PNG signature is damaged, as a transfer in text mode leaves it")
    view, start = memoryview(data), len(SIGNATURE)
    while True:
        end = start + 8 + int.from_bytes(view[start : start + 4])
        if end + 4 > len(data):
            raise FileError("the PNG file is cut off")
        name = bytes(view[start + 4 : start + 8])
        if deflate.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
            raise FileError(f"the PNG file is damaged: its chunk {ascii(name)[1:]} fails its checksum")
        if name == b"IEND":
            return
        yield name, view[start + 8 : end]
        start = end + 4


def write_chunk(name: bytes, content: bytes) -> bytes:
    checksum = deflate.crc32(content, deflate.crc32(name))
    return b"".join([len(content).to_bytes(4), name, content, checksum.to_bytes(4)])


def profile_chunk(profile: bytes) -> Chunk:
    return b"iCCP", b"ICC\0\0" + zlib.compress(profile, 9)


def profile_in(content: bytes) -> bytes:
    """The profile in an iCCP chunk. Empty if it is damaged, for viewers then ignore it too."""
    try:
        return zlib.decompressobj().decompress(content.partition(b"\0")[2][1:], LARGEST_METADATA)
    except zlib.error:
        return b""
