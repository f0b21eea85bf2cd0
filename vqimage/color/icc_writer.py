"""Writes the ICC profile of an RGB space, so that one engine serves colours however a file describes them.

Pillow's binding of Little CMS can build no RGB profile but sRGB. The layout is that of ICC.1, version 2.
"""

import struct

import numpy as np

from vqimage.core.arrays import Floats

D50 = np.array([0.9642, 1.0, 0.8249])
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
HEADER = struct.Struct(">I4x4s4s4s4s6H4s28x12s48x")


def colorants_of(chromaticities: Floats) -> Floats:
    """The XYZ of red, green and blue under D50, from rows of (x, y) for white, red, green and blue."""
    white, *primaries = np.column_stack([chromaticities, 1 - chromaticities.sum(axis=1)])
    white = white / white[1]
    to_xyz = np.transpose(primaries) * np.linalg.solve(np.transpose(primaries), white)
    adaptation = np.linalg.solve(BRADFORD, np.diag(BRADFORD @ D50 / (BRADFORD @ white)) @ BRADFORD)
    colorants: Floats = (adaptation @ to_xyz).T
    return colorants


def rgb_profile(colorants: Floats, light: Floats) -> bytes:
    """`light` gives the linear light, from 0 to 1, of evenly spaced stored values."""
    curve = b"curv\0\0\0\0" + len(light).to_bytes(4) + (light * 65535).round().astype(">u2").tobytes()
    tags = {
        b"desc": b"desc\0\0\0\0\0\0\0\4RGB\0" + bytes(80),
        b"cprt": b"text\0\0\0\0CC0\0",
        b"wtpt": _xyz(D50),
        **{name: _xyz(xyz) for name, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colorants, strict=True)},
        **dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve),
    }
    table = len(tags).to_bytes(4)
    end = HEADER.size + 4 + 12 * len(tags)
    for name, content in tags.items():
        table += struct.pack(">4sII", name, end, len(content))
        end += len(content)
    header = HEADER.pack(end, b"\2\x10\0\0", b"mntr", b"RGB ", b"XYZ ", 2027, 1, 1, 0, 0, 0, b"acsp", _xyz(D50)[8:])
    return b"".join([header, table, *tags.values()])


def _xyz(values: Floats) -> bytes:
    return b"XYZ \0\0\0\0" + (values * 65536).round().astype(">i4").tobytes()
