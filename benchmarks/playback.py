"""What the benchmarks of animations share: the peers, and scores of frames that are paired by time."""

from fractions import Fraction
from statistics import fmean

import numpy as np
from PIL import Image, ImageSequence

from benchmarks import judges
from benchmarks.workshop import command

MOST_SCORED_FRAMES = 40


def clips(workshop, folder):
    return sorted((workshop.corpus / folder).iterdir())


def ffmpeg_and_gifski(video, folder, output, quality=90):
    """A function that writes the video's frames into `folder`, and makes a GIF of them."""
    folder.mkdir(exist_ok=True)
    probe = ["-v", "error", "-select_streams", "v:0", "-show_entries", "stream=avg_frame_rate", "-of", "csv=p=0"]
    fps = float(Fraction(command("ffprobe", *probe, video, text=True)().stdout.strip()))
    chain = 'ffmpeg -v error -y -i "$0" "$1/%04d.png" && gifski -W 9999 --fps "$2" -Q "$3" -o "$4" "$1"/*.png'
    return command("sh", "-c", chain, video, folder, fps, quality, output)


def score(source, result):
    """The mean SSIMULACRA2 of evenly spaced frames of `source`, a GIF or a folder of frames that last equally long."""
    results, result_times = _played(result)
    if source.is_dir():
        originals = [Image.open(path) for path in sorted(source.iterdir())]
        times = np.full(len(originals), result_times.sum() / len(originals))
    else:
        originals, times = _played(source)
    shown = np.searchsorted(result_times.cumsum(), times.cumsum() - times / 2).clip(max=len(results) - 1)
    step = -(-len(originals) // MOST_SCORED_FRAMES)
    pairs = ((originals[place], results[shown[place]]) for place in range(step // 2, len(originals), step))
    return fmean(judges.ssimulacra2(*(np.asarray(image.convert("RGBA")) for image in pair)) for pair in pairs)


def _played(path):
    frames = [frame.copy() for frame in ImageSequence.Iterator(Image.open(path))]
    return frames, np.array([frame.info["duration"] for frame in frames])
