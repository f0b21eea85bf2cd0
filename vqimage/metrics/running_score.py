"""SSIMULACRA2 for one frame after another, in time that follows what has changed.

The score rests on sums over maps of errors, and a pixel reaches only `BLUR_RADIUS` into each. So the sums of a crop
around a change are taken away, and those of the new crop added. What its edges get wrong, they get wrong both times.
"""

import numpy as np

from vqimage.color.pixels import is_opaque, packed
from vqimage.core.arrays import Array, Bytes, Floats
from vqimage.core.threads import in_parallel, spans
from vqimage.metrics import ssimulacra, ssimulacra_kernel
from vqimage.metrics.ssimulacra import BLUR_RADIUS, SCALES, STRIP_ROWS

# Changes are found in tiles that are whole pixels at every scale. Those with a smaller gap are updated together.
TILE, LEAST_GAP = 1 << (SCALES - 1), 48
# What updating a box costs for each of its pixels, and besides, as the pixels that could be scored in that time.
UPDATE_COST, BOX_PIXELS = 1.5, 20_000

_Box = tuple[int, int, int, int]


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
    """The last pair as pixels, and in XYB at every scale: (image, row, channel, column)."""

    def __init__(self, background: int) -> None:
        self._background = background
        self._last: list[Bytes] = []
        self._levels: list[Floats] = []
        self._sums: list[Floats] = []

    def score(self, pair: list[Bytes]) -> float:
        boxes = _changed_boxes(self._last, pair) if self._last else None
        if boxes is None:
            self._build(pair)
        for box in boxes or []:
            self._update(pair, box)
        self._last = pair
        areas = [level.shape[1] * level.shape[3] for level in self._levels]
        return ssimulacra.score_of_sums([sums.clip(0) for sums in self._sums], areas)

    def _build(self, pair: list[Bytes]) -> None:
        height, width, _ = pair[0].shape
        shapes = [(2, -(-height >> scale), 3, -(-width >> scale)) for scale in range(SCALES)]
        self._levels = self._levels or [np.empty(shape, np.float32) for shape in shapes]
        in_parallel(
            lambda top: self._convert(pair, (top, top + STRIP_ROWS, 0, width + TILE)), range(0, height, STRIP_ROWS)
        )
        strips = [(scale, rows) for scale, shape in enumerate(shapes) for rows in spans(shape[1], STRIP_ROWS)]
        self._sums = [np.zeros(1)] * SCALES
        for (scale, _), sums in zip(
            strips, in_parallel(lambda strip: self._sums_in(*strip, np.s_[:]), strips), strict=True
        ):
            self._sums[scale] = self._sums[scale] + sums

    def _update(self, pair: list[Bytes], box: _Box) -> None:
        before = [self._sums_around(scale, box) for scale in range(SCALES)]
        self._convert(pair, box)
        for scale in range(SCALES):
            self._sums[scale] += self._sums_around(scale, box) - before[scale]

    def _convert(self, pair: list[Bytes], box: _Box) -> None:
        top, bottom, left, right = box
        for side, image in enumerate(pair):
            planes = ssimulacra.light(image[top:bottom, left:right], self._background)
            for scale, level in enumerate(self._levels):
                halved = ssimulacra_kernel.halve(planes)
                ssimulacra.to_xyb(planes)
                level[side, top >> scale : bottom >> scale, :, left >> scale : right >> scale], planes = planes, halved

    def _sums_around(self, scale: int, box: _Box) -> Floats:
        top, bottom, left, right = (edge >> scale for edge in box)
        rows = slice(max(top - BLUR_RADIUS, 0), bottom + BLUR_RADIUS)
        return self._sums_in(scale, rows, slice(max(left - 2 * BLUR_RADIUS, 0), right + 2 * BLUR_RADIUS))

    def _sums_in(self, scale: int, rows: slice, columns: slice) -> Floats:
        level = self._levels[scale]
        with_margins = ssimulacra.with_margins(rows, level.shape[1])
        return ssimulacra.sums_of([np.ascontiguousarray(image[with_margins, :, columns]) for image in level], scale)


def _changed_boxes(before: list[Bytes], after: list[Bytes]) -> list[_Box] | None:
    """The top, bottom, left and right of each group of changed tiles. None if scoring everything is quicker."""
    changed = (packed(before[0]) != packed(after[0])) | (packed(before[1]) != packed(after[1]))
    boxes, cost = [], 0.0
    for top, bottom in _groups(changed.any(axis=1)):
        for left, right in _groups(changed[top:bottom].any(axis=0)):
            boxes.append((top, bottom, left, right))
            cost += UPDATE_COST * (bottom - top + TILE) * (right - left + TILE) + BOX_PIXELS
    return boxes if cost < changed.size else None


def _groups(changed: Array) -> list[tuple[int, int]]:
    """The starts and stops, in whole tiles, of the changes along a line."""
    groups: list[tuple[int, int]] = []
    for start in (TILE * np.flatnonzero(np.logical_or.reduceat(changed, np.arange(0, len(changed), TILE)))).tolist():
        joins = groups and start - groups[-1][1] < LEAST_GAP
        groups.append((groups.pop()[0] if joins else start, start + TILE))
    return groups
