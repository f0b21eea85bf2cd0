"""Scores from implementations that are not ours. Images with alpha are judged over black and over white."""

import io
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter


def decode(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def ssimulacra2(original, result):
    return min(_vszip(*pair) for pair in _flattened(original, result))


def butteraugli(original, result):
    """The 3-norm."""
    return butteraugli_norm_and_peak(original, result)[0]


def butteraugli_norm_and_peak(original, result):
    return np.max([_butteraugli(*pair) for pair in _flattened(original, result)], axis=0).tolist()


def flip(original, result):
    import flip_evaluator

    pairs = _flattened(original, result)
    return max(
        flip_evaluator.evaluate(*(rgb / np.float32(255) for rgb in pair), "LDR", applyMagma=False)[1] for pair in pairs
    )


def grain(original, result):
    """The RMS error, plus 0.1, over the quarter of the pixels whose 7x7 surroundings vary least."""

    def of(first, second):
        values = first.astype(float)
        variance = (uniform_filter(values**2, (7, 7, 1)) - uniform_filter(values, (7, 7, 1)) ** 2).sum(axis=2)
        return np.sqrt(np.mean((values - second)[variance <= np.quantile(variance, 0.25)] ** 2)) + 0.1

    return max(of(*pair) for pair in _flattened(original, result))


def _flattened(original, result):
    if min(original[..., 3].min(), result[..., 3].min()) == 255:
        return [(original[..., :3], result[..., :3])]
    return [(over(original, level), over(result, level)) for level in (0, 255)]


def over(pixels, level):
    alpha = pixels[..., 3:] / np.float32(255)
    return (pixels[..., :3] * alpha + level * (1 - alpha)).round().astype(np.uint8)


def _vszip(original, result):
    import vapoursynth as vs

    def clip(rgb):
        blank = vs.core.std.BlankClip(width=rgb.shape[1], height=rgb.shape[0], format=vs.RGB24, length=1)
        frame = blank.get_frame(0).copy()
        for channel in range(3):
            np.asarray(frame[channel])[:] = rgb[..., channel]
        return blank.std.ModifyFrame(blank, lambda n, f: frame)

    return vs.core.vszip.SSIMULACRA2(clip(original), clip(result)).get_frame(0).props["SSIMULACRA2"]


def _butteraugli(original, result):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("original.ppm", "result.ppm")]
        for path, rgb in zip(paths, (original, result), strict=True):
            Image.fromarray(rgb).save(path)
        report = subprocess.run(
            ["butteraugli_main", *paths, "--pnorm", "3"], capture_output=True, text=True, check=True
        )
    return float(re.search(r"3-norm: (\S+)", report.stdout)[1]), float(report.stdout.split()[0])
