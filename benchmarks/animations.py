"""GIFs of clips made from the corpus, beside ffmpeg followed by gifsicle."""

import math
from statistics import fmean

import numpy as np
from PIL import Image, ImageSequence

from benchmarks import judges
from benchmarks.workshop import command, in_turn, table

FRAMES, MILLISECONDS = 40, 50
CHAIN = (
    'ffmpeg -v error -y -i "$0" -filter_complex "split[a][b];[a]palettegen[p];[b][p]paletteuse" "$1.gif"'
    ' && gifsicle -O3 --lossy=30 "$1.gif" -o "$1"'
)


def run(workshop):
    def row(title, frames):
        source, ours, theirs = (workshop.scratch / name for name in ("clip.png", "ours.gif", "theirs.gif"))
        frames[0].save(source, save_all=True, append_images=frames[1:], duration=MILLISECONDS)
        mine, other = in_turn(
            command("vqimage", "compress", source, "--force", "-o", ours),
            command("sh", "-c", CHAIN, source, theirs),
            repeats=3,
        )
        size = ours.stat().st_size / theirs.stat().st_size
        return [
            title,
            f"{size:.2f}",
            f"{score(frames, ours):.1f}",
            f"{score(frames, theirs):.1f}",
            f"{mine:.2f}",
            f"{other / mine:.2f}x",
        ]

    table(["clip", "size", "our score", "their score", "ours, s", "speed"], (row(*clip) for clip in clips(workshop)))


def clips(workshop):
    def image(folder, name):
        return Image.open(workshop.image(folder, name)).convert("RGBA")

    def pan(name, count):
        photo = image("photos", name).convert("RGB")
        return [photo.crop((5 * step, 2 * step, 5 * step + 480, 2 * step + 320)) for step in range(count)]

    yield "a pan over a photo", pan("kodim21", FRAMES)

    still, sprite, frames = (
        image("photos", "kodim07").crop((0, 0, 640, 420)),
        image("alpha", "noto-globe").resize((110, 110)),
        [],
    )
    for step in range(FRAMES):
        frame = still.copy()
        frame.alpha_composite(sprite, (12 * step, 150 + round(90 * math.sin(step / 4))))
        frames.append(frame.convert("RGB"))
    yield "a sprite over a still", frames

    screen = image("screens", "gb82-codec_wiki").convert("RGB").reduce(2)
    yield ("a scrolling screenshot", [screen.crop((200, 9 * step, 1000, 9 * step + 450)) for step in range(FRAMES)])
    yield (
        "cuts between scenes",
        [frame for name in ("kodim03", "kodim22", "kodim02") for frame in pan(name, FRAMES // 3)],
    )


def score(frames, path):
    """gifsicle may merge frames, so each counts for as long as it is shown."""
    shown = []
    for frame in ImageSequence.Iterator(Image.open(path)):
        shown += [np.asarray(frame.convert("RGBA"))] * round(frame.info["duration"] / MILLISECONDS)
    return fmean(
        judges.ssimulacra2(np.asarray(frame.convert("RGBA")), result)
        for frame, result in zip(frames, shown, strict=True)
    )
