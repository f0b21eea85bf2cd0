"""Reads JPEG, WebP, AVIF, HEIC, TIFF, BMP and GIF files, and Pillow images."""

import io
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module

import numpy as np
from PIL import ExifTags, Image

from vqimage.animation.frames import Frame
from vqimage.color import icc
from vqimage.color.raster import eight_bits, to_rgba
from vqimage.core.arrays import Bytes
from vqimage.core.errors import FileError
from vqimage.core.threads import spans
from vqimage.formats.limits import MOST_PIXELS, check_size
from vqimage.formats.picture import Picture, Tags
from vqimage.formats.png import chunks as png_chunks
from vqimage.formats.png.chunks import Chunk

PLUGINS = {"jpeg": "Jpeg", "webp": "WebP", "avif": "Avif", "tiff": "Tiff", "bmp": "Bmp", "gif": "Gif"}
ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
STRIP_PIXELS = 1 << 18
INCHES_A_METRE = 1 / 0.0254
TIFF_THUMBNAIL = 1
# Browsers show a GIF or WebP frame of up to 10 ms for 100 ms.
TOO_BRIEF, SHOWN_INSTEAD = 10, 100


class _OurLimit:
    """Pillow's limit on pixels is lower than ours, and global. It is raised only while some thread decodes for us."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._usual = Image.MAX_IMAGE_PIXELS
                Image.MAX_IMAGE_PIXELS = self._usual and max(self._usual, MOST_PIXELS)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                Image.MAX_IMAGE_PIXELS = self._usual


_our_limit = _OurLimit()


def read_file(data: bytes, format: str) -> Picture:
    with _decoding(format):
        picture = read_image(_open(data, format), data)
    if format in ("avif", "heic") and not picture.tags.color:
        picture = replace(picture, tags=picture.tags._replace(color=_code_points(data)))
    return picture


def unread_png(image: Image.Image) -> bytes | None:
    """The file of a PNG that was only opened. Pillow would lose its colour space, and misread some transparency."""
    file = getattr(image, "fp", None)
    if image.format != "PNG" or not getattr(image, "tile", None) or file is None or file.closed:
        return None
    place = file.tell()
    file.seek(0)
    data: bytes = file.read()
    file.seek(place)
    return data


def read_image(image: Image.Image, data: bytes | None = None) -> Picture:
    """`data` is the file that `image` was opened from, if the image is ours to use up."""
    check_size(*image.size)
    count = _frame_count(image)
    check_size(*image.size, count)
    if count == 1:
        return Picture.still(_pixels(image), _tags(image))
    if image.format not in ANIMATED_FORMATS:
        raise FileError(f"the file holds {count} images, and a palette file holds one: split it first")

    def frames() -> Iterator[Frame]:
        format = str(image.format).lower()
        with _decoding(format):
            player = _open(data, format) if data else image
            place, first = player.tell(), int(player.info.get("default_image", 0))
        for index in range(first, first + count):
            with _decoding(format):
                player.seek(index)
                if player.size != image.size:
                    raise FileError("a frame lies outside the image")
                pixels, time = _pixels(player), player.info.get("duration", 0)
            yield Frame(pixels, SHOWN_INSTEAD if time <= TOO_BRIEF and format in ("gif", "webp") else time)
        player.seek(place)

    loop = image.info.get("loop", 1 if image.format == "GIF" else 0)
    # A GIF counts the repeats after the first showing.
    plays = loop + 1 if image.format == "GIF" and image.info.get("loop") else loop
    return Picture(frames, count, plays, _tags(image))


def _open(data: bytes, format: str) -> Image.Image:
    """Through the format's own class: `Image.open` would load every plugin."""
    if format != "heic":
        opener = getattr(import_module(f"PIL.{PLUGINS[format]}ImagePlugin"), f"{PLUGINS[format]}ImageFile")
    else:
        try:
            opener = import_module("pillow_heif").HeifImageFile
        except ImportError:
            raise FileError("reading HEIC needs an extra: pip install 'vqimage[heic]'") from None
    try:
        image: Image.Image = opener(io.BytesIO(data))
    except SyntaxError as error:
        if str(error) == "unknown pixel mode":
            raise FileError(f"a TIFF with {_samples_of(data)} is not supported") from error
        raise
    return image


def _samples_of(tiff: bytes) -> str:
    tags = Image.Exif()
    tags.load(tiff)
    bits, kinds = (np.ravel(tags.get(tag, 1)) for tag in (ExifTags.Base.BitsPerSample, ExifTags.Base.SampleFormat))
    return f"{len(bits)} {({2: 'signed ', 3: 'floating-point '}).get(kinds[0], '')}channels of {bits[0]} bits"


@contextmanager
def _decoding(format: str) -> Iterator[None]:
    try:
        with _our_limit:
            yield
    except (FileError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise FileError(f"the image is past the limit of {MOST_PIXELS // 10**6} megapixels") from None
    except Exception as error:  # Pillow's decoders report damage with errors of a dozen types.
        raise FileError(f"the {format.upper()} file is damaged, cut off or of an unsupported kind: {error}") from error


def _frame_count(image: Image.Image) -> int:
    if image.format == "MPO":  # A photo with its preview, depth map or other eye.
        return 1
    count = getattr(image, "n_frames", 1) - int(image.info.get("default_image", 0))
    if image.format == "TIFF" and count == 2 and image.tell() == 0:
        image.seek(1)
        count -= image.getexif().get(ExifTags.Base.NewSubfileType, 0) & TIFF_THUMBNAIL
        image.seek(0)
    return int(count)


def _pixels(image: Image.Image) -> Bytes:
    image.load()
    if image.mode.startswith("I;16"):
        return _deep_grey(image)
    if image.mode in ("I", "F"):
        raise FileError("the image has signed, 32-bit or floating-point samples, whose range is unknown")
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL.ImageCms import PyCMSError

        with suppress(PyCMSError):  # Viewers ignore a profile that does not fit.
            image = icc.image_in_srgb(image, image.info["icc_profile"])
    elif image.mode == "LAB":
        image = image.convert("RGB")
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    for rows in spans(image.height, STRIP_PIXELS // image.width + 1):  # In strips, to spare two whole copies.
        pixels[rows] = np.asarray(image.crop((0, rows.start, image.width, rows.stop)).convert("RGBA"))
    return pixels


def _deep_grey(image: Image.Image) -> Bytes:
    """Pillow's `convert` would clip these values instead of scaling them."""
    values, tags = np.asarray(image), getattr(image, "tag_v2", {})
    grey = eight_bits(values, tags.get(ExifTags.Base.BitsPerSample, (16,))[0])
    pixels = to_rgba((255 - grey if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else grey)[..., None])
    pixels[values == image.info.get("transparency", -1), 3] = 0
    return pixels


def _tags(image: Image.Image) -> Tags:
    info = image.info
    color, resolution, private = [], [], []
    if info.get("icc_profile") and image.mode not in ("CMYK", "LAB"):
        color.append(png_chunks.profile_chunk(info["icc_profile"]))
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
        private.append((b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp))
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


def _code_points(data: bytes) -> tuple[Chunk, ...]:
    """The colour space in an AVIF or HEIC file's "nclx" box, which Pillow does not report."""
    box = re.search(rb"\0\0\0\x13colrnclx\0(.)\0(.)", data, re.DOTALL)
    profile = box and icc.code_point_profile(box[1][0], box[2][0], full_range=True)
    return (png_chunks.profile_chunk(profile),) if profile else ()
