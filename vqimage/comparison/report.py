"""The report: one HTML page that needs nothing else."""

import base64
import colorsys
from typing import Any

import numpy as np

from vqimage.comparison import classes, tables
from vqimage.comparison.classes import Prediction, Split
from vqimage.comparison.measures import MEASURES
from vqimage.comparison.measuring import Comparison, indexed
from vqimage.comparison.pages import render
from vqimage.comparison.plots import difference_plots
from vqimage.comparison.study import Run, Study, pictured
from vqimage.comparison.summary import Row, default_among, psnr
from vqimage.comparison.verdict import colours, headline, verdict
from vqimage.core.arrays import Bytes, Integers
from vqimage.files.palette_files import WRITERS
from vqimage.formats.picture import Picture
from vqimage.formats.png.true_color import write_true_color_png
from vqimage.metrics.differences import cielab
from vqimage.palette.palette import Palette

CLOUD_POINTS = 3000
# Hues this share of the circle apart stay distinct for the longest.
GOLDEN_TURN = 0.381966
# In the picture of the mask, pixels for training have this alpha, so that those held out stand out.
TRAINING_ALPHA = 110


def report(comparison: Comparison, studies: list[Study], rows: list[Row]) -> bytes:
    folder = tables.shared_folder([study.name for study in studies])
    return render(
        "comparison.html",
        names=[study.name for study in studies],
        comparison=comparison,
        colours=colours,
        headline=headline(rows),
        verdict=verdict(rows),
        recommended=next(row["method"] for row in rows if row["recommended"]),
        default=default_among(rows)["method"],
        means=tables.means_table(rows),
        measures=[MEASURES[name] for name in rows[0]["spread"]],
        plots=difference_plots(rows),
        per_image=tables.images_table(rows) if len(studies) > 1 else None,
        classes=_classes(studies[0], studies[0].split, rows) if studies[0].split else None,
        images=[_image(study, study.pixels, folder) for study in pictured(studies) if study.pixels is not None],
    )


def _image(study: Study, pixels: Bytes, folder: str) -> dict[str, Any]:
    drawn = pixels.reshape(-1, 4)[np.random.default_rng(0).integers(pixels[..., 0].size, size=CLOUD_POINTS)]
    return {
        "name": study.name.removeprefix(folder),
        "width": pixels.shape[1],
        "height": pixels.shape[0],
        "original": _png_address(pixels),
        "cloud": _dots(drawn[drawn[:, 3] > 0]),
        "results": [_result(run, run.file, study.split) for run in study.runs if run.file],
    }


def _result(run: Run, file: bytes, split: Split | None) -> dict[str, Any]:
    palette = indexed(file).palette.by_share()
    names = _class_names(run.prediction, split) if run.prediction and split else {}
    figures = run.figures | {"psnr": psnr(run.figures["mse"])}
    return {
        "method": run.method,
        "colors": run.colors,
        "title": f"{run.method} at {colours(run.colors)}",
        "seed": run.seed,
        "figures": [[each.title, each.text(figures[name])] for name, each in MEASURES.items() if name in figures],
        "picture": _address("image/png", file),
        "gpl": _address("text/plain", str(WRITERS[".gpl"](palette)).encode()),
        "entries": [
            {"hex": code, "share": round(share, 5), "lab": dot[:3], "label": names.get(code)}
            for code, share, dot in zip(palette.hex, palette.shares.tolist(), _dots(palette.colors), strict=True)
        ],
    }


def _class_names(prediction: Prediction, split: Split) -> dict[str, str]:
    """By hex code, for the visible entries."""
    palette, names = prediction.image.palette, split.names
    entries = zip(palette.hex, palette.colors[:, 3], prediction.entry_classes, strict=True)
    return {code: names[number] for code, alpha, number in entries if alpha}


def _classes(study: Study, split: Split, rows: list[Row]) -> dict[str, Any]:
    hues = (np.arange(len(split.names)) * GOLDEN_TURN + 0.58) % 1
    key = Palette((255 * np.array([colorsys.hsv_to_rgb(hue, 0.75, 0.9) for hue in hues])).astype(int))

    def picture(numbers: Integers, alpha: object) -> str:
        pixels = key.colors[numbers]
        pixels[..., 3] = np.where(split.mask.numbers >= 0, np.asarray(alpha), 0)
        return _png_address(pixels)

    return {
        "key": list(zip(split.names, key.hex, strict=True)),
        "recall": tables.recall_table(rows),
        "blocks": classes.BLOCKS,
        "held_out": f"{split.held_out.sum() / (split.mask.numbers >= 0).sum():.0%}",
        "untested": [name for name in split.names if name not in rows[0]["recall"]],
        "mask": picture(split.mask.numbers, np.where(split.held_out, 255, TRAINING_ALPHA)),
        "predictions": [
            (run, picture(run.prediction.entry_classes[run.prediction.image.indices], 255))
            for run in study.runs
            if run.prediction
        ],
    }


def _dots(colors: Bytes) -> list[list[object]]:
    """Each colour's L*, a*, b* and hex code."""
    places = cielab(colors.T[:3]).T.astype(float).round(1).tolist()
    return [[*place, "#" + color[:3].tobytes().hex()] for place, color in zip(places, colors, strict=True)]


def _png_address(pixels: Bytes) -> str:
    return _address("image/png", write_true_color_png(Picture.still(pixels)))


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
