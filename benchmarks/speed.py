"""Time and memory beside the fastest peers."""

import sys
from functools import partial

import faiss
import imagequant
import numpy as np
from PIL import Image

import vqimage
from benchmarks.workshop import command, in_turn, peak_megabytes, table


def run(workshop):
    table(["work", "peer", "ours, s", "peer, s", "speed"], (_row(*race) for race in _races(workshop)))

    large, output = workshop.image("large", "sunset"), workshop.scratch / "out.png"
    huge = workshop.scratch / "huge.png"
    Image.fromarray(np.tile(np.asarray(Image.open(large)), (2, 5, 1))).save(huge, compress_level=3)

    def cost(name, path, *words):
        megapixels = np.prod(Image.open(path).size) / 1e6
        (time,), memory = in_turn(command(*words), repeats=1), peak_megabytes(*words)
        return [
            name,
            f"{megapixels:.0f}",
            f"{memory:.0f}",
            f"{memory / megapixels:.1f}",
            f"{1000 * time / megapixels:.0f}",
        ]

    rows = [cost("vqimage", path, "vqimage", "compress", path, "--force", "-o", output) for path in (large, huge)]
    rows.append(cost("pngquant", large, "pngquant", "--force", "-o", output, large))
    table(["program", "megapixels", "peak MB", "bytes a pixel", "ns a pixel"], rows)


def _row(work, peer, ours, theirs, repeats):
    mine, other = in_turn(ours, theirs, repeats=repeats)
    return [work, peer, f"{mine:.3f}", f"{other:.3f}", f"{other / mine:.2f}x"]


def _races(workshop):
    output, photo, large = (
        workshop.scratch / "out.png",
        workshop.image("photos", "kodim14"),
        workshop.image("large", "sunset"),
    )
    files = [
        ("one Kodak photo", photo, 21),
        ("a 12 MP PNG", large, 5),
        ("a 16 MP PNG", workshop.image("large", "seeding"), 3),
        ("a 4 MP screenshot", workshop.image("screens", "gb82-codec_wiki"), 5),
        ("a 512x512 emoji", workshop.image("alpha", "noto-globe"), 11),
    ]
    for title, path, repeats in files:
        ours = command("vqimage", "compress", path, "--force", "-o", output)
        yield (f"`compress`, {title}", "pngquant", ours, command("pngquant", "--force", "-o", output, path), repeats)

    for folder in ("photos", "wild", "screens"):
        paths, results = workshop.folder(folder), workshop.scratch / "results"
        ours = command("vqimage", "compress", paths[0].parent, "--force", "-o", results)
        names = "\n".join(path.name for path in paths).encode()
        theirs = command(
            "xargs", "-P2", "-I{}", "pngquant", "--force", "-o", results / "{}", paths[0].parent / "{}", input=names
        )
        yield f"`compress`, the folder `{folder}`", "pngquant under `xargs -P2`", ours, theirs, 3

    for title, path, repeats in files[:2]:
        pixels = np.asarray(Image.open(path).convert("RGBA"))
        data, (height, width, _) = pixels.tobytes(), pixels.shape
        theirs = partial(imagequant.quantize_raw_rgba_bytes, data, width, height)
        yield f"`quantize`, {title}", "imagequant", partial(vqimage.quantize, pixels), theirs, min(repeats, 7)

    photographed = np.asarray(Image.open(large)).reshape(-1, 3).astype(np.float32)
    for title, points in (
        ("a photo", photographed),
        ("noise", np.random.default_rng(0).random(photographed.shape, np.float32)),
    ):
        book = vqimage.KMeans().learn(points[::500], 256).vectors.astype(np.float32)
        yield (
            f"`vq`, 12 million pixels of {title}",
            "faiss",
            partial(vqimage.vq, points, book),
            partial(faiss.knn, points, book, 1),
            5,
        )

    jpeg = workshop.corpus / "large" / "sunset.jpg"
    median_cut = command(
        sys.executable, "-c", "import sys, PIL.Image as I; I.open(sys.argv[1]).quantize(8, I.Quantize.MEDIANCUT)", jpeg
    )
    yield "`palette`, a 12 MP JPEG", "Pillow's median cut", command("vqimage", "palette", jpeg), median_cut, 3
    report = command("vqimage", "compare", photo, "--force", "-o", workshop.scratch / "report.html")
    yield (
        "`compare` with its report, one Kodak photo",
        "one pngquant run",
        report,
        command("pngquant", "--force", "-o", output, photo),
        3,
    )
