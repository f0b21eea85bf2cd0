"""`--lossless` beside oxipng, and what the care taken in place costs."""

import shutil
from statistics import geometric_mean

import oxipng

from benchmarks.workshop import command, in_turn, seconds, table
from vqimage import compress


def run(workshop):
    folders = {
        "wild": workshop.folder("wild")[::2],
        "alpha": workshop.folder("alpha"),
        "photos": workshop.folder("photos")[::6],
    }
    table(["`--lossless`", "files", "bytes over oxipng's", "speed beside oxipng"], map(lossless, folders.items()))

    def folder(*words):
        def work():
            copy = workshop.scratch / "repository"
            shutil.rmtree(copy, ignore_errors=True)
            copy.mkdir()
            for path in folders["wild"][::2]:
                shutil.copy(path, copy)
            command("vqimage", "compress", copy, *words)()

        return work

    beside, in_place = in_turn(folder(), folder("--in-place"), repeats=1)
    table(
        ["a folder of graphics", "seconds"], [("beside the inputs", f"{beside:.1f}"), ("in place", f"{in_place:.1f}")]
    )


def lossless(item):
    name, paths = item
    files, ours, theirs = [path.read_bytes() for path in paths], [], []
    our_time = seconds(lambda: ours.extend(len(compress(data, lossless=True).data) for data in files))
    their_time = seconds(lambda: theirs.extend(len(oxipng.optimize_from_memory(data)) for data in files))
    ratio = geometric_mean(mine / other for mine, other in zip(ours, theirs, strict=True))
    return name, len(files), f"{ratio:.3f}", f"{their_time / our_time:.2f}x"
