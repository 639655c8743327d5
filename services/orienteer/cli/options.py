"""The options that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from marshmallow import fields
from marshmallow.validate import OneOf

from orienteer import networks
from orienteer.cli.terminal import EXISTING_FILE, NEW_FILE
from orienteer.errors import InputError
from orienteer.options import OptionsSchema
from orienteer.tables.reading.settings import ReadingSchema

Command = Callable[..., Any]

_LEARNING, _READING = OptionsSchema().fields, ReadingSchema().fields
READING_FLAGS = [name for name in _READING if name not in _LEARNING]
_TYPES: dict[type, type] = {fields.Integer: int, fields.Float: float}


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


def _missing(
    ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> list[str] | dict[str, list[str]] | None:
    by_column: dict[str, list[str]] = {}
    for text in given:
        name, _, value = text.rpartition("=")
        by_column.setdefault(name, []).extend([value] if value else [])
    if "" in by_column and len(by_column) > 1:
        raise click.BadParameter("Give the values either all with a column's name, or all without.")
    return by_column.get("", by_column or None)


def _column_or_switch(text: str) -> str | bool:
    return {"off": False, "on": True}.get(text, text)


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


_SPELLINGS: dict[str, dict[str, Any]] = {
    "columns": {"flag": "--column", "metavar": "NAME", "multiple": True},
    "kinds": {"flag": "--kind", "metavar": "NAME=KIND", "multiple": True, "callback": _assignments(str)},
    "bins": {
        "metavar": "NAME=COUNT|CUTS",
        "multiple": True,
        "callback": _assignments(_bins),
        "example": "age=4, or age=18,65, or age=18.0 for one cut",
    },
    "names": {"metavar": "NAME,NAME,...", "type": lambda text: text.split(",")},
    "missing": {
        "metavar": "[NAME=]VALUE",
        "multiple": True,
        "callback": _missing,
        "example": "-999, or age=0, or age= for an empty list",
    },
    "time": {"metavar": "NAME|on|off", "type": _column_or_switch},
    "unit": {"metavar": "NAME|off", "type": _column_or_switch},
    "count": {"metavar": "NAME|off", "type": _column_or_switch},
}
"""Only an option that is no plain number, text or choice needs to say how it is written."""


def _flag(name: str) -> Callable[[Command], Command]:
    """The flag of a declared option. It has no default: the schema fills that in, and checks."""
    check = _LEARNING.get(name) or _READING[name]
    choices = [each.choices for each in check.validators if isinstance(each, OneOf)]
    kind = click.Choice(list(choices[0])) if choices else _TYPES.get(type(check), str)
    settings = {"type": kind, **_SPELLINGS.get(name, {})}
    notes = [
        check.metadata["description"],
        f"For example {settings.pop('example')}." if "example" in settings else "",
        "Repeatable." if "multiple" in settings else "",
        "" if check.load_default is None else f" [default: {check.load_default}]",
    ]
    flag = settings.pop("flag", f"--{name.replace('_', '-')}")
    return click.option(flag, name, help=" ".join(filter(None, notes)), **settings)


reading_options = _together(*map(_flag, READING_FLAGS))
column_options = _together(_flag("columns"), _flag("kinds"))
learning_options = _together(
    click.option("--knowledge", type=EXISTING_FILE, help="What experts know: JSON, CSV or a spreadsheet."),
    click.option("--descriptions", type=EXISTING_FILE, help="JSON of variable: text, shown with questions."),
    *map(_flag, _LEARNING),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary.")
output_options = _together(
    json_option,
    click.option(
        "--out",
        type=NEW_FILE,
        multiple=True,
        callback=_check_exports,
        help="Write a file: .svg .png .csv .json .dot .graphml .bif .bifxml .node-link.json. Repeatable.",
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
