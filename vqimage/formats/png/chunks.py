"""PNG's container: a signature, then named chunks with checksums."""

import struct
import zlib
from collections.abc import Iterator

import deflate

from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.formats.limits import LARGEST_METADATA

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER = struct.Struct(">IIBBBBB")
ANIMATION_CONTROL = struct.Struct(">II")
FRAME_CONTROL = struct.Struct(">IIIIIHHBB")

Chunk = tuple[bytes, bytes]


def read_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's name and content, up to the end chunk. One that is damaged and not essential is left out."""
    view = memoryview(data)
    for name, start, end in _spans(data, 0):
        if name == b"IEND":
            return
        if deflate.crc32(view[start + 4 : end - 4]) == int.from_bytes(view[end - 4 : end]):
            yield name, view[start + 8 : end - 4]
        elif is_essential(name):
            raise FileError(f"the PNG file is damaged: its chunk {ascii(name)[1:]} fails its checksum")


def is_essential(name: bytes) -> bool:
    return not name[:1].islower() or name in (b"acTL", b"fcTL", b"fdAT")


def end_of(data: bytes, start: int = 0) -> int:
    """Where the PNG file that begins at `start` ends."""
    return next(end for name, _, end in _spans(data, start) if name == b"IEND")


def _spans(data: bytes, start: int) -> Iterator[tuple[bytes, int, int]]:
    if not data.startswith(SIGNATURE, start):
        raise FileError("the PNG signature is damaged, as a transfer in text mode leaves it")
    start += len(SIGNATURE)
    while (end := start + 12 + int.from_bytes(data[start : start + 4])) <= len(data):
        yield data[start + 4 : start + 8], start, end
        start = end
    raise FileError("the PNG file is cut off")


def write_chunk(name: bytes, content: bytes) -> bytes:
    checksum = deflate.crc32(content, deflate.crc32(name))
    return b"".join([len(content).to_bytes(4), name, content, checksum.to_bytes(4)])


def png_file(header: bytes, chunks: list[Chunk]) -> bytes:
    return b"".join([SIGNATURE, *(write_chunk(*chunk) for chunk in [(b"IHDR", header), *chunks, (b"IEND", b"")])])


def palette_chunks(colors: Bytes) -> list[Chunk]:
    alpha = colors[:, 3].tobytes().rstrip(b"\xff")
    return [(b"PLTE", colors[:, :3].tobytes()), *[(b"tRNS", alpha)] * bool(alpha)]


def profile_chunk(profile: bytes) -> Chunk:
    return b"iCCP", b"ICC\0\0" + zlib.compress(profile, 9)


def profile_in(content: bytes) -> bytes:
    """The profile in an iCCP chunk. Empty if it is damaged, for viewers then ignore it too."""
    try:
        return zlib.decompressobj().decompress(content.partition(b"\0")[2][1:], LARGEST_METADATA)
    except zlib.error:
        return b""
