"""Draws images above their palettes and colorthief's, to judge by eye.

`python -m benchmarks.palette_sheet OUT [IMAGE...]`. Without images, it draws those of docs/images/palettes.jpg.
"""

import sys
from importlib.resources import files
from pathlib import Path

from colorthief import ColorThief
from PIL import Image, ImageDraw, ImageOps

import vqimage

COLORS, COLUMNS = 8, 4
LABEL_WIDTH, WIDTH, PICTURE_HEIGHT, STRIP_HEIGHT, GAP = 96, 192, 144, 28, 8
FINDERS = {
    "distinct": lambda path: vqimage.build_palette(path, COLORS, space="distinct").hex,
    "perceptual": lambda path: vqimage.build_palette(path, COLORS).hex,
    "colorthief": lambda path: ColorThief(path).get_palette(COLORS + 1)[:COLORS],  # It gives one fewer than asked.
}


def sheet(paths):
    cell_height = PICTURE_HEIGHT + len(FINDERS) * (STRIP_HEIGHT + GAP) + GAP
    page = Image.new("RGB", (LABEL_WIDTH + COLUMNS * (WIDTH + GAP), -(-len(paths) // COLUMNS) * cell_height), "white")
    pen, swatch = ImageDraw.Draw(page, "RGBA"), WIDTH // COLORS
    for number, path in enumerate(paths):
        left, top = LABEL_WIDTH + number % COLUMNS * (WIDTH + GAP), number // COLUMNS * cell_height
        picture = ImageOps.pad(Image.open(path).convert("RGBA"), (WIDTH, PICTURE_HEIGHT))
        page.paste(picture, (left, top), picture)
        for row, (name, find) in enumerate(FINDERS.items()):
            y = top + PICTURE_HEIGHT + GAP + row * (STRIP_HEIGHT + GAP)
            if left == LABEL_WIDTH:
                pen.text((GAP, y + STRIP_HEIGHT / 2), name, "black", anchor="lm", font_size=15)
            for place, color in enumerate(find(path)):
                x = left + place * swatch
                pen.rectangle((x, y, x + swatch - 1, y + STRIP_HEIGHT), color, outline="#0002")
    return page


if __name__ == "__main__":
    output, *given = sys.argv[1:]
    public = [files("skimage.data") / name for name in ("astronaut.png", "rocket.jpg")]
    samples = [Path(__file__).parents[1] / "samples" / name for name in ("photo.png", "badge.png")]
    sheet(given or public + samples).save(output, quality=88, subsampling=0, optimize=True)
