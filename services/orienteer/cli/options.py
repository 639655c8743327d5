"""The options that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from orienteer import networks
from orienteer.cli.terminal import EXISTING_FILE, NEW_FILE
from orienteer.errors import InputError

Command = Callable[..., Any]


def _assignments(convert: Callable[[str], Any]) -> Callable[..., dict[str, Any]]:
    """A click callback that turns repeated NAME=VALUE options into a mapping."""

    def parse(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
        values = {}
        for text in given:
            try:
                name, value = text.rsplit("=", 1)
                values[name] = convert(value)
            except ValueError:
                raise click.BadParameter(f"{text!r} is not of the form {parameter.metavar}.") from None
        return values

    return parse


def _bins(text: str) -> int | list[float]:
    return int(text) if text.isdecimal() else [float(cut) for cut in text.rstrip(",").split(",")]


def _check_exports(
    ctx: click.Context, parameter: click.Parameter, paths: tuple[Path, ...]
) -> tuple[Path, ...]:
    """Refuse before the work, not after it."""
    for path in paths:
        networks.format_for(path)
        if not path.parent.is_dir():
            raise click.BadParameter(f"There is no folder {path.parent}.")
    return paths


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


column_options = _together(
    click.option("--column", "columns", metavar="NAME", multiple=True, help="Use this column. Repeatable."),
    click.option(
        "--kind",
        "kinds",
        metavar="NAME=KIND",
        multiple=True,
        callback=_assignments(str),
        help="Read a column as categorical or numeric. Repeatable.",
    ),
)

# No defaults here: the learner's schema holds them, and checks the values.
learning_options = _together(
    click.option("--knowledge", type=EXISTING_FILE, help="What experts know: JSON, CSV or a spreadsheet."),
    click.option("--descriptions", type=EXISTING_FILE, help="JSON of variable: text, shown with questions."),
    click.option("--method", type=click.Choice(["search", "paper"]), help="The learner.  [default: search]"),
    click.option("--alpha", type=float, help="Level of the independence tests.  [default: 0.05]"),
    click.option("--seed", type=int, help="The same seed gives the same graph.  [default: 0]"),
    click.option("--test", metavar="NAME", help="g2, chi2, g2-adjusted or chi2-adjusted.  [default: g2]"),
    click.option("--max-depth", type=int, help="The most variables that a test may condition on."),
    click.option("--resamples", type=int, help="Resample the rows this often, to give links a confidence."),
    click.option("--threshold", type=float, help="How sure a statement must be to orient a link."),
    click.option(
        "--numeric", metavar="NAME", help="Use numbers as continuous, or binned.  [default: continuous]"
    ),
    column_options,
    click.option(
        "--bins",
        metavar="NAME=COUNT|CUTS",
        multiple=True,
        callback=_assignments(_bins),
        help="Bin a column: age=4, or age=18,65, or age=18.0 for one cut. Repeatable.",
    ),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary.")
output_options = _together(
    json_option,
    click.option(
        "--out",
        type=NEW_FILE,
        multiple=True,
        callback=_check_exports,
        help="Write a file: .svg .png .csv .json .dot .graphml .bif .xmlbif .node-link.json. Repeatable.",
    ),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Only the options that were on the command line."""
    return {name: value for name, value in options.items() if value not in (None, (), {})}


def read_json_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold a JSON object.")
    return content


def read_descriptions(path: Path | None) -> dict[str, str]:
    return {name: str(text) for name, text in read_json_object(path).items() if text} if path else {}
