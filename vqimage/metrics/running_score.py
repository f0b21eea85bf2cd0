"""SSIMULACRA2 for one frame after another, in time that follows what has changed.

The score rests on sums over maps of errors, and a pixel reaches only `BLUR_RADIUS` into each. So the sums of a crop
around a change are taken away, and those of the new crop added. What its edges get wrong, they get wrong both times.
"""

import numpy as np

from vqimage.color.pixels import is_opaque, packed
from vqimage.core.arrays import Array, Bytes, Floats
from vqimage.metrics import ssimulacra, ssimulacra_kernel
from vqimage.metrics.ssimulacra import BLUR_RADIUS, SCALES

# Changes are found in tiles that are whole pixels at every scale. Those with a smaller gap are updated together.
TILE, LEAST_GAP = 1 << (SCALES - 1), 48
# The fixed cost of updating a box, as the pixels that could be scored in that time.
BOX_PIXELS = 30_000


class RunningScore:
    """Called with each pair of frames, it gives their `ssimulacra2`."""

    def __init__(self) -> None:
        self._pyramids = {background: _Pyramids(background) for background in (0, 255)}

    def __call__(self, original: Bytes, result: Bytes) -> float:
        if np.array_equal(packed(original), packed(result)):
            return 100
        backgrounds = (0,) if is_opaque(original) and is_opaque(result) else (0, 255)
        return min(self._pyramids[background].score([original, result]) for background in backgrounds)


class _Pyramids:
    """The last pair at every scale: first as pixels, and then as planes of linear light."""

    def __init__(self, background: int) -> None:
        self._background = background
        self._levels: list[list[Array]] = []

    def score(self, pair: list[Bytes]) -> float:
        boxes = _changed_boxes(self._levels[0], pair) if self._levels else None
        if boxes is None:
            self._build(pair)
        for box in boxes or []:
            self._update(pair, *box)
        areas = [len(image) * image.shape[2 if scale else 1] for scale, (image, _) in enumerate(self._levels)]
        return ssimulacra.score_of_sums([sums.clip(0) for sums in self._sums], areas)

    def _build(self, pair: list[Bytes]) -> None:
        self._levels, self._sums = [], []
        images: list[Array] = [image.copy() for image in pair]
        for scale in range(SCALES):
            self._levels.append(images)
            sums, images = ssimulacra.measure_scale(images, scale, self._background)
            self._sums.append(sums)

    def _update(self, pair: list[Bytes], top: int, bottom: int, left: int, right: int) -> None:
        new: list[Array] = [image[top:bottom, left:right] for image in pair]
        for scale, images in enumerate(self._levels):
            rows, columns = slice(top >> scale, bottom >> scale), slice(left >> scale, right >> scale)
            self._sums[scale] -= self._sums_around(scale, rows, columns)
            for image, crop in zip(images, new, strict=True):
                image[_index(scale, rows, columns)] = crop
            self._sums[scale] += self._sums_around(scale, rows, columns)
            new = [ssimulacra_kernel.halve(crop if scale else ssimulacra.light(crop, self._background)) for crop in new]

    def _sums_around(self, scale: int, rows: slice, columns: slice) -> Floats:
        rows, columns = (
            slice(max(span.start - 2 * BLUR_RADIUS, 0), span.stop + 2 * BLUR_RADIUS) for span in (rows, columns)
        )
        crops = [image[_index(scale, rows, columns)] for image in self._levels[scale]]
        return ssimulacra.measure_rows(crops, scale, self._background, slice(0, len(crops[0])))[0]


def _index(scale: int, rows: slice, columns: slice) -> tuple[slice, ...]:
    return (rows, slice(None), columns) if scale else (rows, columns)


def _changed_boxes(before: list[Array], after: list[Bytes]) -> list[tuple[int, int, int, int]] | None:
    """The top, bottom, left and right of each group of changed tiles. None if scoring everything is quicker."""
    changed = (packed(before[0]) != packed(after[0])) | (packed(before[1]) != packed(after[1]))
    boxes, cost = [], 0
    for top, bottom in _groups(changed.any(axis=1)):
        for left, right in _groups(changed[top:bottom].any(axis=0)):
            boxes.append((top, bottom, left, right))
            cost += 2 * (bottom - top + TILE) * (right - left + TILE) + BOX_PIXELS
    return boxes if cost < changed.size else None


def _groups(changed: Array) -> list[tuple[int, int]]:
    """The starts and stops, in whole tiles, of the changes along a line."""
    groups: list[tuple[int, int]] = []
    for start in (TILE * np.flatnonzero(np.logical_or.reduceat(changed, np.arange(0, len(changed), TILE)))).tolist():
        joins = groups and start - groups[-1][1] < LEAST_GAP
        groups.append((groups.pop()[0] if joins else start, start + TILE))
    return groups
