"""Small videos for the tests."""

from fractions import Fraction

import av
import numpy as np


def write_video(path, frames, fps=10, times=None, codec="libx264", format=None, prepare=None, options=None, **tags):
    """Nearly lossless. `times` are in milliseconds, and `tags` are set on the codec, such as `colorspace`."""
    with av.open(str(path), "w", format=format, options=options) as container:
        stream = container.add_stream(codec, rate=fps, options={"qp": "1", "g": "5"} if codec == "libx264" else {})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = "yuv420p"
        if times:
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        if prepare:
            prepare(stream)
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels[..., :3]), "rgb24").reformat(
                format="yuv420p",
                dst_colorspace="itu709" if tags.get("colorspace") == 1 else "itu601",
                dst_color_range=tags.get("color_range", 1),
            )
            frame.pts, frame.time_base = (times[number], Fraction(1, 1000)) if times else (number, Fraction(1, fps))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def greys(count, height=32, width=48):
    """Frames that show their own number: see `numbers`."""
    return [np.full((height, width, 3), 8 * (number % 32), np.uint8) for number in range(count)]


def numbers(frames):
    return [round(float(frame[..., :3].mean()) / 8) for frame in frames]
