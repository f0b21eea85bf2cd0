"""Times GIFs of videos beside ffmpeg followed by gifski, and of screen recordings beside gifsicle."""

from statistics import geometric_mean

from benchmarks import playback
from benchmarks.workshop import command, in_turn, table


def run(workshop):
    ours, theirs = workshop.scratch / "ours.gif", workshop.scratch / "theirs.gif"

    def videos():
        for path in playback.clips(workshop, "video"):
            peer = playback.ffmpeg_and_gifski(path, workshop.scratch / f"{path.stem}-timed", theirs)
            yield path.stem, *in_turn(command("vqimage", "animate", path, "-o", ours, "--force"), peer, repeats=3)

    def recordings(lossy):
        for path in playback.clips(workshop, "recordings"):
            peer = command("gifsicle", "-O3", *["--lossy=30"] * lossy, path, "-o", theirs)
            target = []
            if lossy:
                peer()
                target = ["--quality", round(playback.score(path, theirs), 1)]
            mine = command("vqimage", "compress", path, "-o", ours, "--force", *target)
            yield path.stem, *in_turn(mine, peer, repeats=1 if lossy else 3)

    _speeds("video", "ffmpeg + gifski", videos())
    _speeds("recording, exact", "gifsicle -O3", recordings(lossy=False))
    _speeds("recording, at gifsicle's score", "gifsicle -O3 --lossy=30", recordings(lossy=True))


def _speeds(title, peer, times):
    times = list(times)
    times.append(("geometric mean", *(geometric_mean(column) for column in [*zip(*times, strict=True)][1:])))
    rows = ([name, f"{mine:.2f}", f"{other:.2f}", f"{other / mine:.2f}x"] for name, mine, other in times)
    table([title, "ours, s", f"{peer}, s", "speed"], rows)
