"""Chromium plays each public file, and each file that once showed a fault, before and after it is compressed."""

import numpy as np
import pytest

from tests.chromium import play
from vqimage import FileError, compress
from vqimage.files.sources import format_of, read

FOLDERS = [
    *("pngsuite", "trns", "real-world", "recordings", "alpha", "wild", "screens", "photos"),
    *(f"../cases/{name}" for name in ("data", "files", "animations", "looks")),
]
MOST_FRAMES = 12
# Dither averages out over a block. A wrong colour space, frame or alpha does not.
BLOCK, MOST_MEAN_GAP, MOST_BLOCK_GAP = 16, 2.5, 32
# Chromium shows only the first frame of a stream, and does not give an index past the palette PNG 3's opaque black.
EXEMPT = ("piped-frames.bin", "piped.apng", "index-past-palette.png")


def shown_at(played, moment):
    ends = np.cumsum([100 if time <= 10 else time for time in played.milliseconds])
    return played.frames[min(np.searchsorted(ends, moment), len(ends) - 1)]


def fault(browser, data):
    try:
        if format_of(data) in ("tiff", "heic"):
            return None
        result = compress(data).data
    except FileError:  # Refusals have tests of their own.
        return None
    before, after = play(browser, data, MOST_FRAMES, BLOCK), play(browser, result, MOST_FRAMES, BLOCK)
    if before.size != after.size or (read(data).count > 1 and before.plays != after.plays):
        return "size or plays"
    times = np.array([100 if time <= 10 else time for time in before.milliseconds])
    for moment, frame in zip(times.cumsum() - times / 2, before.frames, strict=True):
        gaps = np.abs(frame - shown_at(after, moment))
        if gaps.mean() > MOST_MEAN_GAP or np.percentile(gaps, 99) > MOST_BLOCK_GAP:
            return f"at {moment:.0f} ms, off by {gaps.mean():.1f} on average and {gaps.max():.0f} at most"
    return None


@pytest.mark.parametrize("folder", FOLDERS)
def test_files_look_the_same_before_and_after(corpus, browser, folder):
    if not (corpus / folder).is_dir():
        pytest.skip(f"needs {folder}")
    paths = [path for path in sorted((corpus / folder).iterdir()) if path.name not in EXEMPT]
    assert paths and {path.name: found for path in paths if (found := fault(browser, path.read_bytes()))} == {}
