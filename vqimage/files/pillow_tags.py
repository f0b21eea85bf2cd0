"""A Pillow image's colour space, resolution and metadata, as PNG chunks."""

import struct

import numpy as np
from PIL import ExifTags, Image

from vqimage.color import icc
from vqimage.files.boxes import hidden_profile
from vqimage.formats.exif import XMP_KEYWORD
from vqimage.formats.picture import Tags
from vqimage.formats.png import chunks as png_chunks

INCHES_A_METRE = 1 / 0.0254


def tags_of(image: Image.Image, container: bytes) -> Tags:
    """`container` is the image's file, or is empty."""
    info = image.info
    color, resolution, private = [], [], []
    if profile := _profile(image, container):
        color.append(png_chunks.profile_chunk(profile))
    if "srgb" not in info:
        for name, key in ((b"gAMA", "gamma"), (b"cHRM", "chromaticity")):
            if key in info:
                color.append((name, (np.array(info[key]) * 100_000).round().astype(">u4").tobytes()))
    dots = [float(value) * INCHES_A_METRE for value in info.get("dpi", ())]
    if len(dots) == 2 and all(2 * INCHES_A_METRE < value < 1 << 31 for value in dots):
        resolution.append((b"pHYs", struct.pack(">IIB", round(dots[0]), round(dots[1]), 1)))
    if exif := _exif(image):
        private.append((b"eXIf", exif.removeprefix(b"Exif\0\0")))
    if isinstance(xmp := info.get("xmp"), bytes):
        private.append((b"iTXt", XMP_KEYWORD + b"\0\0\0\0" + xmp))
    if isinstance(comment := info.get("comment"), bytes):
        private.append((b"tEXt", b"Comment\0" + comment.replace(b"\0", b"")))
    return Tags(tuple(color), tuple(resolution), tuple(private))


def _exif(image: Image.Image) -> bytes:
    if image.format != "TIFF":
        return bytes(image.info.get("exif") or b"")
    # A TIFF's tags are its EXIF, mixed with the layout of its pixels.
    exif, tags = Image.Exif(), image.getexif()
    for name in ("ImageDescription", "Make", "Model", "Software", "DateTime", "Artist", "Copyright"):
        if isinstance(text := tags.get(ExifTags.Base[name]), str):
            exif[ExifTags.Base[name]] = text
    for folder in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo):
        if folder in tags:
            exif[folder] = tags.get_ifd(folder)
    return exif.tobytes() if exif else b""


def _profile(image: Image.Image, container: bytes) -> bytes | None:
    """Only such a profile as describes the pixels that are read: CMYK and Lab have been converted by then."""
    profile: bytes | None = image.info.get("icc_profile")
    if not profile and (points := image.info.get("nclx_profile")):
        return icc.code_point_profile(points["color_primaries"], points["transfer_characteristics"])
    profile = profile or hidden_profile(container, str(image.format).lower().replace("heif", "heic"))
    unsuited = profile and icc.is_grey(profile) and Image.getmodebase(image.mode) != "L"
    return None if unsuited or image.mode in ("CMYK", "LAB") else profile
