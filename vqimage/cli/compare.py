"""`vqimage compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vqimage.cli import common

if TYPE_CHECKING:
    from vqimage.comparison.summary import Row


def _sizes(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return [common.COLORS(click.INT(size)) for size in common.items(text)]


@click.command(short_help="Find which learner suits your images.")
@common.inputs_argument
@click.option(
    "--methods",
    metavar="M,...",
    default="kmeans,scipy,lvq",
    show_default=True,
    help="Also knn, and with --labels any LVQ rule.",
)
@click.option(
    "--colors", metavar="N,...", default="16,256", callback=_sizes, show_default=True, help="The palette sizes."
)
@click.option(
    "--labels", metavar="MASK", type=click.Path(path_type=Path), help="An image with one flat colour for each class."
)
@click.option(
    "--seeds", type=click.IntRange(1), metavar="N", default=3, show_default=True, help="Runs of each random learner."
)
@click.option("--dither", metavar="KIND", default="auto", show_default=True, help="As for compress.")
@click.option(
    "--effort", type=click.IntRange(1, 5), metavar="1..5", default=3, show_default=True, help="As for compress."
)
@click.option(
    "--space",
    type=click.Choice(["perceptual", "srgb"]),
    default="perceptual",
    show_default=True,
    help="Where the learners measure error.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report, as one HTML page."
)
@common.force_option
@common.json_option
def compare(
    inputs: tuple[str, ...],
    methods: str,
    colors: list[int],
    labels: Path | None,
    seeds: int,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compress the images with each learner at each palette size, and say which learner to use.

    \b
    Examples:
      vqimage compare photo.png -o report.html
      vqimage compare photos/ --methods kmeans,lvq --colors 8,32,128
      vqimage compare cells.png --labels mask.png
    """
    from vqimage.comparison.measuring import Comparison
    from vqimage.comparison.summary import summarise
    from vqimage.pipeline.palette_options import PaletteOptions

    with common.usage_errors():
        options = PaletteOptions.of(**settings)
        comparison = Comparison.of(common.items(methods), colors, options, labelled=labels is not None, seeds=seeds)
        if output and output.suffix.lower() not in (".html", ".htm"):
            raise ValueError("the report's name must end in .html")
    common.check_free(output, force)
    with common.failures():
        studies = comparison.run(common.images_in(inputs), labels, pictures=output is not None)
        rows = summarise(studies)
        if output:
            from vqimage.comparison.report import report
            from vqimage.files.atomic import write_atomically

            write_atomically(output, report(comparison, studies, rows), overwrite=force)

    if as_json:
        common.print_json([_finite(row) | {"images": list(map(_finite, row["images"]))} for row in rows])
    else:
        _print(rows)


def _finite(row: Row) -> Row:
    """JSON has no infinity, which is a perfect picture's PSNR."""
    return {name: None if value == float("inf") else value for name, value in row.items()}


def _print(rows: list[Row]) -> None:
    """The answer comes last, where a terminal leaves it in view."""
    from vqimage.comparison import tables
    from vqimage.comparison.measures import MEASURES
    from vqimage.comparison.verdict import headline, verdict

    shown = [tables.means_table(rows)]
    if "recall" in rows[0]:
        shown.append(tables.recall_table(rows))
    if len(rows[0]["images"]) > 1:
        shown.append(tables.images_table(rows))
    for table in shown:
        titles, *body = ([common.printable(text) for text in row] for row in (table.titles, *table.texts()))
        common.print_table(titles, body)
        click.echo()
    meanings = [f"{MEASURES[name].title}: {MEASURES[name].meaning}" for name in rows[0]["spread"]]
    click.echo("\n".join(map(common.printable, [*meanings, "", headline(rows), *verdict(rows)])))
