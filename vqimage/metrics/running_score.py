"""SSIMULACRA2 for one frame after another, in time that follows what has changed.

The score rests on sums over maps of errors, and a pixel reaches only `BLUR_RADIUS` into each. So the sums of a crop
around a change are taken away, and those of the new crop added. What its edges get wrong, they get wrong both times.
"""

import numpy as np

from vqimage.color.pixels import is_opaque, packed
from vqimage.core.arrays import Array, Bytes, Floats
from vqimage.metrics import ssimulacra, ssimulacra_kernel
from vqimage.metrics.ssimulacra import BLUR_RADIUS, SCALES

# Changes are found in tiles that are whole pixels at every scale, and updated in bands of so many tiles.
TILE, BAND_TILES = 1 << (SCALES - 1), 4
# Where more of the frame than this has changed, scoring all of it is quicker.
MOST_CHANGED_SHARE = 0.3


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
    """The last pair at every scale: first as pixels, and then as planes of linear light. Empty when out of date."""

    def __init__(self, background: int) -> None:
        self._background = background
        self._last: list[Bytes] = []
        self._levels: list[list[Array]] = []

    def score(self, pair: list[Bytes]) -> float:
        last, self._last = self._last, pair
        boxes = _changed_boxes(last, pair) if last else None
        if boxes is None:
            self._levels = []
            return ssimulacra.score_over(pair, self._background)
        if self._levels:
            for box in boxes:
                self._update(pair, *box)
        else:
            self._build(pair)
        shapes = [self._shape(scale) for scale in range(SCALES)]
        return ssimulacra.score_of_sums(
            [sums.clip(0) for sums in self._sums], [rows * columns for rows, columns in shapes]
        )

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

    def _shape(self, scale: int) -> tuple[int, int]:
        image = self._levels[scale][0]
        return len(image), image.shape[2 if scale else 1]


def _index(scale: int, rows: slice, columns: slice) -> tuple[slice, ...]:
    return (rows, slice(None), columns) if scale else (rows, columns)


def _changed_boxes(before: list[Bytes], after: list[Bytes]) -> list[tuple[int, int, int, int]] | None:
    """The top, bottom, left and right of the changed tiles in each band. None if they are too many."""
    changed = (packed(before[0]) != packed(after[0])) | (packed(before[1]) != packed(after[1]))
    boxes, area, band = [], 0, TILE * BAND_TILES
    for start in range(0, len(changed), band):
        if len(rows := np.flatnonzero(changed[start : start + band].any(axis=1)) + start):
            columns = np.flatnonzero(changed[start : start + band].any(axis=0))
            top, bottom, left, right = (
                TILE * int(tile) for found in (rows, columns) for tile in (found[0] // TILE, found[-1] // TILE + 1)
            )
            boxes.append((top, bottom, left, right))
            area += (bottom - top) * (right - left)
    return boxes if area <= MOST_CHANGED_SHARE * changed.size else None
