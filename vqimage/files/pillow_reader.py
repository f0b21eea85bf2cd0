"""Reads JPEG, WebP, AVIF, HEIC, TIFF and BMP files, and Pillow images."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from vqimage.animation.compositing import as_browsers_time
from vqimage.animation.frames import Frame
from vqimage.color import icc
from vqimage.color.raster import eight_bits, has_low_bits, to_rgba
from vqimage.core.arrays import Array, Bytes
from vqimage.core.errors import FileError
from vqimage.core.threads import spans
from vqimage.files.boxes import avif_plays
from vqimage.files.pillow_tags import tags_of
from vqimage.formats.limits import MOST_PIXELS, check_file_size
from vqimage.formats.picture import Picture, Stored

PLUGINS = {"jpeg": "Jpeg", "webp": "WebP", "avif": "Avif", "tiff": "Tiff", "bmp": "Bmp"}
ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
STRIP_PIXELS = 1 << 18
TIFF_THUMBNAIL = 1

# Pillow's limit is lower than ours, and global. Only our own commands, which have their process to themselves, lift it.
if os.environ.get("VQIMAGE_OWN_PROCESS") == str(os.getpid()):
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS


def read_file(data: bytes, format: str) -> Picture:
    with _decoding(format):
        return read_image(_open(data, format), data)


def size_of(data: bytes, format: str) -> tuple[int, int]:
    with _decoding(format):
        return _open(data, format).size


def unread_file(image: Image.Image) -> bytes | None:
    """The file of a PNG or GIF that was only opened. Pillow would misread some colours, transparency and frames."""
    return _file_of(image) if image.format in ("PNG", "GIF") and getattr(image, "tile", None) else None


def _file_of(image: Image.Image) -> bytes | None:
    if (file := getattr(image, "fp", None)) is None or file.closed:
        return None
    place = file.tell()
    file.seek(0)
    data: bytes = file.read()
    file.seek(place)
    return data


def _container_of(image: Image.Image) -> bytes:
    """The file, as far as it can still be had, where Pillow leaves some of its tags unread."""
    if image.format not in ("AVIF", "BMP"):
        return b""
    path = Path(os.fsdecode(getattr(image, "filename", "")))
    return path.read_bytes() if path.is_file() else _file_of(image) or b""


def read_image(image: Image.Image, data: bytes | None = None) -> Picture:
    """`data` is the file that `image` was opened from, if the image is ours to use up."""
    check_file_size(*image.size)
    count, container = _frame_count(image), data or _container_of(image)
    check_file_size(*image.size, count)
    if count == 1:
        return _still(image, container)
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
            yield Frame(pixels, as_browsers_time(time) if format in ("gif", "webp") else time)
        player.seek(place)

    loop = image.info.get("loop", 1 if image.format == "GIF" else 0)
    # A GIF counts the repeats after the first showing.
    plays = loop + 1 if image.format == "GIF" and image.info.get("loop") else loop
    return Picture(frames, count, avif_plays(container) if image.format == "AVIF" else plays, tags_of(image, container))


def _still(image: Image.Image, container: bytes) -> Picture:
    picture = Picture.still(_pixels(image), tags_of(image, container))
    stored = _stored(image, picture.pixels)
    if stored and stored.depth == 16:
        deep = has_low_bits(stored.samples)
    else:  # Pillow reads only the high bytes of a TIFF in colour.
        deep = max(getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (8,))) > 8
    return replace(picture, stored=stored and stored._replace(color=picture.tags.color), deep=deep)


def _stored(image: Image.Image, pixels: Bytes) -> Stored | None:
    key = image.info.get("transparency")
    key = key.to_bytes(2) if isinstance(key, int) else b""
    if image.mode.startswith("I;16"):
        return Stored(_deep_grey(image)[0][..., None], 16, key=key)
    if image.mode in ("L", "LA"):
        return Stored(pixels[..., ::3][..., : len(image.mode)], key=key if image.mode == "L" else b"")
    if image.mode == "1" and not key:
        return Stored(pixels[..., :1] >> 7, 1)
    if image.mode != "P":
        return None
    indices = np.asarray(image)
    entries = image.crop((0, 0, max(len(image.getpalette() or ()) // 3, int(indices.max()) + 1), 1))
    entries.frombytes(bytes(range(entries.width)))
    return Stored(indices[..., None], palette=np.asarray(entries.convert("RGBA"))[0])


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
        yield
    except (FileError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        limit = Image.MAX_IMAGE_PIXELS
        whose = f"of {MOST_PIXELS // 10**6} megapixels" if limit == MOST_PIXELS else "in PIL.Image.MAX_IMAGE_PIXELS"
        raise FileError(f"the image is past the limit {whose}") from None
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
        values, depth = _deep_grey(image)  # Pillow's `convert` would clip these values instead of scaling them.
        pixels = to_rgba(eight_bits(values, depth)[..., None])
        pixels[values == image.info.get("transparency", -1), 3] = 0
        return pixels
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


def _deep_grey(image: Image.Image) -> tuple[Array, int]:
    """The values, with 0 for black, and how many bits they use."""
    values, tags = np.asarray(image), getattr(image, "tag_v2", {})
    depth = tags.get(ExifTags.Base.BitsPerSample, (16,))[0]
    return (1 << depth) - 1 - values if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else values, depth
