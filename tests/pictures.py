"""Small inputs, and decoders that are not ours."""

import io
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from PIL import Image, ImageSequence

SAMPLES = Path(__file__).parents[1] / "samples"


def photo(height=160, width=240):
    return np.array(Image.open(SAMPLES / "photo.png").resize((width, height), Image.Resampling.BOX))


def badge():
    return np.array(Image.open(SAMPLES / "badge.png"))


def cut_out():
    """A photo whose edge fades to transparent."""
    y, x = np.mgrid[-80:80, -120:120]
    return np.dstack([photo(), ((72 - np.hypot(x, y)) * 16).clip(0, 255).astype(np.uint8)])


def noise(height, width, channels=3, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8)


def few_colors(count, height=40, width=50, channels=4):
    colors = noise(1, count, channels, seed=count)[0]
    return colors[np.random.default_rng(0).permutation(height * width).reshape(height, width) % count]


@st.composite
def images(draw, side=40):
    """RGBA noise, photo, flat blocks or a mixture, with any kind of alpha."""
    height, width = draw(st.integers(1, side)), draw(st.integers(1, side))
    generator = np.random.default_rng(draw(st.integers(0, 999)))
    blocks = generator.integers(0, 256, (side, side, 3), np.uint8).repeat(9, 0).repeat(9, 1)[:height, :width]
    layers = [noise(height, width), photo(height, width), blocks]
    top, bottom = (draw(st.sampled_from(range(3))) for _ in range(2))
    colors = np.concatenate([layers[top][: height // 2], layers[bottom][height // 2 :]])
    levels = draw(st.sampled_from([[255], [0, 255], [0, 1, 128, 254, 255], range(256)]))
    return np.dstack([colors, generator.choice(levels, (height, width)).astype(np.uint8)])


def rgba(array):
    return np.asarray(Image.fromarray(array).convert("RGBA"))


def visible(pixels):
    """With the colours that nobody sees set to zero."""
    return pixels * (pixels[..., 3:] > 0)


def mean_gap(first, second):
    return np.abs(visible(rgba(first)).astype(int) - visible(rgba(second))).mean()


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, format, **options)
    return file.getvalue()


def saved_clip(frames, format, **options):
    rest = [Image.fromarray(frame) for frame in frames[1:]]
    return saved(frames[0], format, save_all=True, append_images=rest, **options)


def opened(data):
    return Image.open(io.BytesIO(data))


def decoded(data):
    """The first frame as Pillow sees it. A PNG must also pass pngcheck, where that is installed."""
    if data.startswith(b"\x89PNG") and shutil.which("pngcheck"):
        subprocess.run(["pngcheck", "-q"], input=data, check=True)
    return np.asarray(opened(data).convert("RGBA"))


def played(data):
    """The frames as Pillow sees them, and their durations."""
    frames = ImageSequence.Iterator(opened(data))
    pairs = [(visible(np.asarray(frame.convert("RGBA"))), frame.info.get("duration")) for frame in frames]
    return [pixels for pixels, _ in pairs], [duration for _, duration in pairs]


def chunk(name, content):
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))


def with_chunk(png, name, content):
    """A PNG with one more chunk, right after its header."""
    return png[:33] + chunk(name, content) + png[33:]


def raw_png(width, height, depth, color_type, rows, extra=b"", filter=b"\0"):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    stream = zlib.compress(b"".join(filter + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + header + extra + chunk(b"IDAT", stream) + chunk(b"IEND", b"")
