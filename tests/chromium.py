"""What a file looks like: its frames as Chromium decodes and draws them."""

import base64
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vqimage.files.sources import format_of

PLAY = """
const [encoded, type, most, done] = arguments;
(async () => {
    const decoder = new ImageDecoder({data: Uint8Array.from(atob(encoded), letter => letter.charCodeAt(0)), type});
    await decoder.tracks.ready;
    await decoder.completed;
    const track = decoder.tracks.selectedTrack, frames = [];
    for (let frameIndex = 0; frameIndex < Math.min(track.frameCount, most); frameIndex++) {
        const {image} = await decoder.decode({frameIndex});
        const [width, height] = [image.displayWidth, image.displayHeight];
        const context = new OffscreenCanvas(width, height).getContext("2d", {willReadFrequently: true});
        context.drawImage(image, 0, 0);
        const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
        frames.push([pixels.toBase64(), height, (image.duration ?? 0) / 1000]);
        image.close();
    }
    return {frames, plays: track.repetitionCount === Infinity ? 0 : track.repetitionCount + 1};
})().then(done, error => done({error: String(error)}));
"""


class Played(NamedTuple):
    frames: list
    milliseconds: list
    plays: int


def play(browser, data, most=1000):
    """The first `most` frames, in sRGB. Raises ValueError if Chromium refuses the file."""
    if not browser.current_url.startswith("file:"):  # ImageDecoder needs a secure context.
        browser.get(Path(__file__).parent.as_uri())
    found = browser.execute_async_script(PLAY, base64.b64encode(data).decode(), f"image/{format_of(data)}", most)
    if "error" in found:
        raise ValueError(found["error"])
    frames = [np.frombuffer(base64.b64decode(text), np.uint8).reshape(rows, -1, 4) for text, rows, _ in found["frames"]]
    return Played(frames, [time for *_, time in found["frames"]], found["plays"])
