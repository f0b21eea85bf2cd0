"""Options, messages and exit codes that the commands share."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]

COLORS = click.IntRange(1, 256)

inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(readable=False))
json_option = click.option("--json", "as_json", is_flag=True, help="Print the results as a JSON list.")
force_option = click.option("--force", is_flag=True, help="Overwrite files that exist.")
keep_option = click.option("--keep", metavar="HEX,...", default="", help="Colours that must be in the palette exactly.")


class Sectioned(click.Command):
    """A command whose help lists its options under headings. Those that `sections` does not name come last."""

    def __init__(self, *arguments: Any, sections: dict[str, str], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.sections = sections

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        records = {option.name: record for option in options if (record := option.get_help_record(ctx))}
        groups = {title: [records.pop(name) for name in names.split()] for title, names in self.sections.items()}
        for title, group in {**groups, "Other": list(records.values())}.items():
            with formatter.section(title):
                formatter.write_dl(group, col_max=22)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def items(text: str) -> list[str]:
    """The items of a list such as "a,b"."""
    return text.replace(",", " ").split()


@contextmanager
def usage_errors() -> Iterator[None]:
    """A ValueError ends the command with status 2, and a file that cannot be used with status 1."""
    from vqimage.core.errors import FileError

    with failures():
        try:
            yield
        except FileError:
            raise
        except ValueError as error:
            raise click.UsageError(printable(with_flags(str(error)))) from error


@contextmanager
def failures(subject: object = None) -> Iterator[None]:
    """Bad input ends the command with one line and status 1."""
    from vqimage.core.errors import explain

    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ValueError, MemoryError) as error:
        named = subject is not None and not getattr(error, "filename", None)
        message = with_flags(explain(error))
        raise click.ClickException(printable(f"{subject}: {message}" if named else message)) from error


def check_free(path: Path | None, force: bool) -> None:
    """Lets a command fail before its work, and not after it."""
    from vqimage.files.atomic import require_absent

    if path and not path.parent.is_dir():
        raise click.ClickException(printable(f"{path}: there is no folder {path.parent}"))
    with failures():
        if path and not force:
            require_absent(path)


def images_in(inputs: Iterable[str]) -> list[Any]:
    """Sources for the files, the folders and standard input."""
    from vqimage.batch.finding import find_images

    with failures():
        found = find_images(inputs)
    if not found:
        raise click.ClickException("no images were found")
    return [sys.stdin.buffer if str(path) == "-" else path for path in found]


def printable(text: object) -> str:
    """A name may hold control characters, which a terminal would obey, or bytes that are no text."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def with_flags(message: str) -> str:
    """The library's names for arguments, which it puts in backticks, as flags."""
    return re.sub(r"`([a-z_]+)`", lambda name: "--" + name[1].replace("_", "-"), message)


def print_json(rows: Sequence[object]) -> None:
    import json

    click.echo(json.dumps(rows, indent=2, default=str))


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]], *, err: bool = False) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table

    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, title in enumerate(titles):
        table.add_column(title, justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(stderr=err, markup=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)
