"""What a file looks like: its frames as Chromium decodes and draws them."""

import base64
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vqimage.files.sources import format_of

PLAY = """
const [encoded, type, most, block, done] = arguments;
function blockMeans(pixels, width, height) {
    const across = Math.ceil(width / block), down = Math.ceil(height / block);
    const sums = new Float32Array(4 * across * down), counts = new Float32Array(across * down);
    for (let y = 0, at = 0; y < height; y++) for (let x = 0; x < width; x++, at += 4) {
        const cell = Math.floor(y * down / height) * across + Math.floor(x * across / width), alpha = pixels[at + 3];
        for (let channel = 0; channel < 3; channel++) sums[4 * cell + channel] += pixels[at + channel] * alpha / 255;
        sums[4 * cell + 3] += alpha;
        counts[cell]++;
    }
    return new Uint8Array(sums.map((sum, at) => sum / counts[at >> 2]).buffer);
}
(async () => {
    const decoder = new ImageDecoder({data: Uint8Array.from(atob(encoded), letter => letter.charCodeAt(0)), type});
    await decoder.tracks.ready;
    await decoder.completed;
    const track = decoder.tracks.selectedTrack, frames = [];
    let size;
    for (let frameIndex = 0; frameIndex < Math.min(track.frameCount, most); frameIndex++) {
        const {image} = await decoder.decode({frameIndex});
        const [width, height] = size = [image.displayWidth, image.displayHeight];
        const context = new OffscreenCanvas(width, height).getContext("2d", {willReadFrequently: true});
        context.drawImage(image, 0, 0);
        const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
        const shown = block ? blockMeans(pixels, width, height) : pixels;
        frames.push([shown.toBase64(), Math.ceil(height / (block || 1)), (image.duration ?? 0) / 1000]);
        image.close();
    }
    return {frames, size, plays: track.repetitionCount === Infinity ? 0 : track.repetitionCount + 1};
})().then(done, error => done({error: String(error)}));
"""


class Played(NamedTuple):
    frames: list
    milliseconds: list
    plays: int
    size: list


def play(browser, data, most=1000, block=0):
    """The first `most` frames, in sRGB. Raises ValueError if Chromium refuses the file.

    With `block`, a frame is the mean colour, times alpha, and the mean alpha of each square of about that side.
    """
    if not browser.current_url.startswith("file:"):  # ImageDecoder needs a secure context.
        browser.get(Path(__file__).parent.as_uri())
    found = browser.execute_async_script(PLAY, base64.b64encode(data).decode(), f"image/{format_of(data)}", most, block)
    if "error" in found:
        raise ValueError(found["error"])
    kind = np.float32 if block else np.uint8
    frames = [np.frombuffer(base64.b64decode(text), kind).reshape(rows, -1, 4) for text, rows, _ in found["frames"]]
    return Played(frames, [time for *_, time in found["frames"]], found["plays"], found["size"])
