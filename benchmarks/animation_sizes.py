"""The bytes of GIFs at equal score: of videos beside gifski's, and of screen recordings beside gifsicle's."""

from statistics import geometric_mean

import numpy as np

from benchmarks import playback
from benchmarks.workshop import command, table

GIFSKI_QUALITIES = [70, 80, 90, 100]


def run(workshop):
    ours, theirs = workshop.scratch / "ours.gif", workshop.scratch / "theirs.gif"

    def video(path):
        frames, curve = workshop.scratch / path.stem, []
        for quality in GIFSKI_QUALITIES:
            playback.ffmpeg_and_gifski(path, frames, theirs, quality)()
            curve.append((playback.score(frames, theirs), np.log(theirs.stat().st_size)))
        command("vqimage", "animate", path, "-o", ours, "--force")()
        score = playback.score(frames, ours)
        return path.stem, score, ours.stat().st_size / np.exp(np.interp(score, *zip(*sorted(curve), strict=True)))

    def recording(path, lossy):
        command("gifsicle", "-O3", *["--lossy=30"] * lossy, path, "-o", theirs)()
        target = ["--quality", round(playback.score(path, theirs), 2)] if lossy else []
        command("vqimage", "compress", path, "-o", ours, "--force", *target)()
        return path.stem, playback.score(path, ours), ours.stat().st_size / theirs.stat().st_size

    recordings = playback.clips(workshop, "recordings")
    _sizes("video", "gifski", map(video, playback.clips(workshop, "video")))
    _sizes("recording, exact", "gifsicle -O3", (recording(path, False) for path in recordings))
    _sizes("recording, --quality", "gifsicle -O3 --lossy=30", (recording(path, True) for path in recordings))


def _sizes(title, peer, results):
    results = list(results)
    rows = [[name, f"{score:.1f}", f"{ratio:.3f}"] for name, score, ratio in results]
    rows.append(["geometric mean", "", f"{geometric_mean(ratio for _, _, ratio in results):.3f}"])
    table([title, "our score", f"bytes over {peer}'s"], rows)
