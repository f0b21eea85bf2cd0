"""The report: one HTML page that needs nothing else."""

import base64
from typing import Any

import jinja2
import numpy as np

from vqimage.animation.frames import Subframe
from vqimage.comparison.measuring import ENCODING_EFFORT, Comparison
from vqimage.comparison.summary import EXCERPT_SIDE, Row, Study, cells, verdict
from vqimage.core.arrays import Bytes
from vqimage.formats.picture import Picture
from vqimage.formats.png.true_color import write_true_color_png
from vqimage.formats.png.write import write_png
from vqimage.metrics.differences import cielab
from vqimage.palette.palette import Palette
from vqimage.pipeline.effort import effort_preset

CLOUD_POINTS = 3000


def report(comparison: Comparison, studies: list[Study], rows: list[Row]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    titles, *body = cells(rows)
    standings = [["", "", *row["standing"].values()] for row in rows]
    plotted = [
        {
            name: min(row[name], 100) if name == "psnr" else row[name]
            for name in ("method", "colors", "bytes", "psnr", "ssimulacra2")
        }
        for row in rows
    ]
    return templates.get_template("report.html").render(
        names=[_text(study.name) for study in studies],
        look=comparison.options,
        titles=titles,
        body=[zip(row, standing, strict=True) for row, standing in zip(body, standings, strict=True)],
        verdict=verdict(rows),
        excerpt_side=EXCERPT_SIDE,
        data={
            "rows": plotted,
            "images": [_pictured(study, study.pixels) for study in studies if study.pixels is not None],
        },
    )


def _pictured(study: Study, pixels: Bytes) -> dict[str, Any]:
    picture = Picture.still(pixels)
    visible = pixels[pixels[..., 3] > 0]
    return {
        "name": _text(study.name),
        "original": _address(write_true_color_png(picture)),
        "cloud": _dots(visible[np.random.default_rng(0).permutation(len(visible))[:CLOUD_POINTS]]),
        "results": [
            {
                "title": f"{run.method}, {run.colors} colours",
                "picture": _address(write_png([Subframe(run.image)], picture, effort_preset(ENCODING_EFFORT).coding)),
                "entries": _entries(run.image.palette),
            }
            for run in study.runs
            if run.image
        ],
    }


def _entries(palette: Palette) -> list[list[object]]:
    return [
        [*dot[:3], code, share]
        for dot, code, share in zip(_dots(palette.colors), palette.hex, palette.shares.tolist(), strict=True)
        if share
    ]


def _dots(colors: Bytes) -> list[list[object]]:
    """Each colour's L*, a*, b* and hex code."""
    places = cielab(colors.T[:3]).T.astype(float).round(1).tolist()
    return [[*place, "#" + color[:3].tobytes().hex()] for place, color in zip(places, colors, strict=True)]


def _address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _text(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return name.encode(errors="replace").decode()
