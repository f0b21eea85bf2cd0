"""Each feature's time through the library, on inputs of every kind and size, to show where the gaps are."""

from functools import partial

import numpy as np

import vqimage
from benchmarks import judges
from benchmarks.workshop import in_turn, table

FEATURES = {
    **{f"`compress`, effort {effort}": partial(vqimage.compress, effort=effort) for effort in range(1, 6)},
    "`compress`, GIF": partial(vqimage.compress, format="gif"),
    "`compress`, WebP": partial(vqimage.compress, format="webp"),
    "`compress`, lossless": partial(vqimage.compress, lossless=True),
    "`compress`, 16 colours": partial(vqimage.compress, colors=16),
    "`compress`, quality 70": partial(vqimage.compress, quality=70),
    "`compress`, quality 85": partial(vqimage.compress, quality=85),
    "`compress`, a bit a pixel": lambda pixels: vqimage.compress(pixels, max_size=max(pixels.size // 32, 400)),
    **{
        f"`quantize`, {method}": partial(vqimage.quantize, method=method)
        for method in ("kmeans", "scipy", "lvq", "knn")
    },
    **{f"`quantize`, {kind}": partial(vqimage.quantize, dither=kind) for kind in ("none", "atkinson", "blue-noise")},
    "`build_palette`": vqimage.build_palette,
    "`build_palette`, distinct": partial(vqimage.build_palette, colors=8, space="distinct"),
}


def run(workshop):
    def pixels(folder, name):
        return judges.decode(workshop.image(folder, name).read_bytes())

    inputs = {
        "64x64": pixels("photos", "kodim14")[200:264, 300:364].copy(),
        "0.4 MP photo": pixels("photos", "kodim14"),
        "4 MP photo": pixels("large", "picosdeeuropa")[:1632, :2448].copy(),
        "4 MP screenshot": pixels("screens", "gb82-codec_wiki"),
        "0.3 MP alpha": pixels("alpha", "noto-globe"),
        "0.4 MP noise": np.random.default_rng(0).integers(0, 256, (512, 768, 4), np.uint8) | np.uint8([0, 0, 0, 255]),
    }
    rows = (
        [title, *(f"{1000 * in_turn(partial(feature, image), repeats=1)[0]:.0f}" for image in inputs.values())]
        for title, feature in FEATURES.items()
    )
    table(["ms", *inputs], rows)
