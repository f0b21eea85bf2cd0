"""`vqimage compare`."""

from pathlib import Path

import click

from vqimage.cli import common


@click.command(short_help="Compare k-means and LVQ on images.")
@common.inputs_argument
@click.option(
    "--methods",
    metavar="M,...",
    default="kmeans,scipy,lvq",
    show_default=True,
    help="Also knn, and with --labels any LVQ rule.",
)
@click.option("--colors", metavar="N,...", default="16,256", show_default=True, help="The palette sizes.")
@click.option(
    "--labels", metavar="MASK", type=click.Path(path_type=Path), help="An image with one flat colour for each class."
)
@click.option(
    "--seeds", type=click.IntRange(1), metavar="N", default=3, show_default=True, help="Runs of each random learner."
)
@click.option("--dither", metavar="KIND", default="none", show_default=True, help="As for compress.")
@common.space_option
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report, as one HTML page."
)
@common.force_option
@common.json_option
def compare(
    inputs: tuple[str, ...],
    methods: str,
    colors: str,
    labels: Path | None,
    seeds: int,
    dither: str,
    space: str,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Run each learner at each palette size, with the same colour space, mapping and encoder.

    \b
    Examples:
      vqimage compare photo.png -o report.html
      vqimage compare photos/ --methods kmeans,lvq --colors 8,32,128
      vqimage compare cells.png --labels mask.png
    """
    from vqimage.comparison.measuring import Comparison
    from vqimage.comparison.summary import cells, summarise, verdict

    with common.usage_errors():
        sizes = [common.COLORS(size) for size in common.items(colors)]
        comparison = Comparison.of(
            common.items(methods), sizes, labelled=labels is not None, seeds=seeds, dither=dither, space=space
        )
        if output and output.suffix.lower() not in (".html", ".htm"):
            raise ValueError("the report's name must end in .html")
    common.check_free(output, force)
    with common.failures():
        studies = comparison.run(common.images_in(inputs), labels, pictures=output is not None)
        rows = summarise(studies)
        if output:
            from vqimage.comparison.report import report
            from vqimage.files.atomic import write_atomically

            write_atomically(output, report(comparison, studies, rows).encode(), overwrite=force)

    if as_json:
        common.print_json(
            [{name: None if value == float("inf") else value for name, value in row.items()} for row in rows]
        )
    else:
        titles, *body = cells(rows)
        common.print_table(titles, body)
        click.echo("\n".join(["", *verdict(rows)]))
