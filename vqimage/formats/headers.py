"""An image's size from its first bytes, for the formats that we read ourselves."""

import struct

SIZES = {"png": struct.Struct(">16xII"), "gif": struct.Struct("<6xHH")}


def size_in_header(data: bytes, format: str) -> tuple[int, ...] | None:
    return (
        SIZES[format].unpack(data[: SIZES[format].size].ljust(SIZES[format].size, b"\0")) if format in SIZES else None
    )
