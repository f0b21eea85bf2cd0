"""SSIMULACRA2, version 2.1, as Jon Sneyers defined it: 100 is identical, 90 visually lossless, 70 high quality.

Both images go to XYB at scales from 1:1 to 1:16. For each scale and channel there are three error maps: structure
(SSIM), edges that were added, and edges that were lost. The score comes from a weighted sum of their means and
4-norms. Weights below 0.003 are left out, which takes the sixth scale with them. Edges are mirrored, so that an image
of any size has a score.
"""

from functools import cache, partial

import numpy as np

from vqimage.color.pixels import is_opaque, packed
from vqimage.color.space import LINEAR_LIGHT, Space, xyb
from vqimage.core.arrays import Array, Bytes, Floats, Integers
from vqimage.core.threads import in_parallel, spans
from vqimage.metrics import ssimulacra_kernel as kernel

X, Y, B = range(3)
SCALES = 5
# (scale, channel): the weights of the means of structure, added and lost edges, then of their 4-norms.
WEIGHTS = {
    (0, Y): (0, 0, 0, 7.466890, 0, 17.445834),
    (1, X): (0, 0, 0, 1.104173, 0, 0),
    (1, Y): (0, 0, 0, 6.683678, 0, 1.027890),
    (2, X): (0, 0, 0, 1.842246, 11.441173, 0),
    (2, Y): (225.205153, 0, 0, 19.213238, 0, 0),
    (3, X): (0, 0, 0, 1.878759, 10.949070, 0),
    (3, Y): (176.393176, 0, 0, 24.433010, 0.285208, 0),
    (3, B): (0, 0, 0, 8.826983, 23.192433, 0),
    (4, X): (0, 0.967794, 0, 0, 0.998177, 0),
    (4, Y): (0, 0, 0, 34.779063, 44.835625, 0),
    (4, B): (95.108050, 0.986398, 0.983438, 0, 171.266726, 0.980786),
}
CHANNEL_SCALES = (14.0, 1.0, 1.0)
BLUR_RADIUS, BLUR_SIGMA = 4, 1.5
BELL = np.exp(-0.5 * (np.arange(-BLUR_RADIUS, BLUR_RADIUS + 1) / BLUR_SIGMA) ** 2)
BELL = (BELL / BELL.sum()).astype(np.float32)
STRIP_ROWS = 96


def ssimulacra2(original: Bytes, result: Bytes) -> float:
    """The score of RGBA pixels. With alpha, it is the worse of the scores over black and over white."""
    if original.shape != result.shape:
        raise ValueError(f"result has the shape {result.shape}, but original has {original.shape}")
    backgrounds = (0,) if is_opaque(original) and is_opaque(result) else (0, 255)
    return min(_score([original, result], background) for background in backgrounds)


def _score(images: list[Array], background: int) -> float:
    sums, areas = [], []
    for scale in range(SCALES):
        areas.append(len(images[0]) * images[0].shape[2 if scale else 1])
        found, images = _measure_scale(images, scale, background)
        sums.append(found)
    return score_of_sums(sums, areas)


def score_of_sums(sums: list[Floats], areas: list[int]) -> float:
    error = 0.0
    for scale in range(SCALES):
        for means, weights in zip(sums[scale] / areas[scale], _weights(scale).values(), strict=True):
            error += float(np.dot(weights, [*means[:3], *means[3:] ** 0.25]))
    error *= 0.9562382616834844
    error = 2.326765642916932 * error - 0.020884521182843837 * error**2 + 6.248496625763138e-05 * error**3
    return 100 - 10 * float(error**0.6276336467831387)


def _measure_scale(images: list[Array], scale: int, background: int) -> tuple[Floats, list[Floats]]:
    """The error sums for each channel that counts, and both images at the next scale."""
    strips = in_parallel(partial(_measure_rows, images, scale, background), spans(len(images[0]), STRIP_ROWS))
    halved = [np.concatenate([halves[image] for _, halves in strips]) for image in range(2)]
    return np.asarray(sum(sums for sums, _ in strips)), halved


def _measure_rows(images: list[Array], scale: int, background: int, rows: slice) -> tuple[Floats, list[Floats]]:
    """`_measure_scale` for some rows."""
    strips = [image[with_margins(rows, len(image))] for image in images]
    if scale == 0:
        strips = [light(strip, background) for strip in strips]
    halves = [kernel.halve(strip[BLUR_RADIUS:-BLUR_RADIUS]) for strip in strips]
    for strip in strips:
        to_xyb(strip)
    return sums_of(strips, scale), halves


def with_margins(rows: slice, height: int) -> Integers:
    """The numbers of some rows, and of those that the blur reaches from them."""
    return kernel.mirrored_places(height)[rows.start : rows.stop + 2 * BLUR_RADIUS]


def sums_of(strips: list[Floats], scale: int) -> Floats:
    """From both images' rows in XYB, with their margins."""
    return np.array([kernel.error_sums(strips[0], strips[1], channel, BELL) for channel in _weights(scale)])


def to_xyb(planes: Floats) -> None:
    kernel.mix(_space().converter, planes)


def light(pixels: Bytes, background: int) -> Floats:
    return kernel.light_of(packed(pixels), LINEAR_LIGHT.astype(np.float32), background)


@cache
def _weights(scale: int) -> dict[int, tuple[float, ...]]:
    return {channel: weights for (at, channel), weights in WEIGHTS.items() if at == scale}


@cache
def _space() -> Space:
    # The definition also shifts each channel, which changes none of the error maps.
    return xyb(CHANNEL_SCALES)
