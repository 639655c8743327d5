"""`orienteer effect` and `orienteer drivers`: by how much a cause moves an outcome, with no server."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from orienteer.cli.options import (
    READING_FLAGS,
    given,
    json_option,
    learning_options,
    read_json_object,
    reading_options,
)
from orienteer.cli.terminal import EXISTING_FILE, TABLE, plain, print_json, print_table, remark
from orienteer.errors import InputError
from orienteer.lazy import lasting_imports

if TYPE_CHECKING:
    from orienteer.effects import Effect
    from orienteer.graphs.result import Result
    from orienteer.tables import Table

result_option = click.option(
    "--result",
    type=EXISTING_FILE,
    help="A graph saved by `learn --out FILE.json`. Without it, one is learned.",
)
state_option = click.option("--state", help="The outcome's state whose chance is meant.  [default: the last]")


@click.command()
@click.argument("file", type=TABLE)
@click.argument("cause")
@click.argument("outcome")
@click.option(
    "--values", nargs=2, metavar="BEFORE AFTER", help="The cause's two values.  [default: low, high]"
)
@state_option
@click.option("--steps", type=int, help="With time, how many steps later to watch the outcome.")
@click.option("--curve", is_flag=True, help="Add the change across the range of a numeric cause.")
@result_option
@json_option
@reading_options
@learning_options
def effect(
    file: Path,
    cause: str,
    outcome: str,
    values: tuple[str, str] | None,
    state: str | None,
    steps: int | None,
    curve: bool,
    as_json: bool,
    **learning: Any,
) -> None:
    """Estimate by how much CAUSE moves OUTCOME in the table FILE."""
    with lasting_imports():
        from orienteer import effects
        from orienteer.effects.wording import assumption, figure, level_text, robustness_sentence

    result, table = _graph_and_table(file, **learning)
    found = effects.effect(result, table, cause, outcome, values, state=state, steps=steps, curve=curve)
    if as_json:
        return print_json(found)
    click.secho(plain(found["summary"]), bold=True)
    facts = [("Adjusted for", ", ".join(found["adjusted_for"]) or "nothing"), ("Rows", f"{found['rows']:,}")]
    facts = facts if found["rows"] else []
    if found["unadjusted"] is not None:
        facts.append(("Unadjusted", figure(found["unadjusted"], found)))
    click.echo()
    print_table(["", ""], facts)
    if found["cases"]:
        click.echo(plain(f"It hangs on a doubtful link. {found['question']}").join("\n\n"))
        rows = [
            (assumption(case), f"{case['chance']:.0%}", *_figures(case, found)) for case in found["cases"]
        ]
        print_table(["if", "chance", "effect", "95% interval"], rows)
    if found["curve"]:
        click.echo()
        points = [(level_text(point["value"]), *_figures(point, found)) for point in found["curve"]]
        print_table([cause, "change", "95% interval"], points)
    if sentence := robustness_sentence(found):
        click.echo(f"\n{plain(sentence)}")
    for warning in found["warnings"]:
        remark(warning, fg="yellow")
    return None


@click.command()
@click.argument("file", type=TABLE)
@click.argument("outcome")
@state_option
@result_option
@json_option
@reading_options
@learning_options
def drivers(file: Path, outcome: str, state: str | None, as_json: bool, **learning: Any) -> None:
    """Rank what moves OUTCOME in the table FILE."""
    with lasting_imports():
        from orienteer import effects
        from orienteer.effects.wording import level_text, measure, reservation

    ranking = effects.drivers(*_graph_and_table(file, **learning), outcome, state=state)
    if as_json:
        return print_json(ranking)
    if found := ranking["drivers"]:
        unit = "" if ranking["state"] is None else ", in points"
        click.secho(plain(f"What moves {measure(found[0])}{unit}") + "\n", bold=True)
        rows = [
            (one["cause"], *map(level_text, one["values"]), *_figures(one, one), reservation(one))
            for one in found
        ]
        print_table(["cause", "from", "to", "effect", "95% interval", ""], rows)
    for warning in ranking["warnings"]:
        remark(warning, fg="yellow")
    return None


def _figures(part: Any, whole: "Effect") -> tuple[str, str]:
    from orienteer.effects.wording import figure, span

    if part["estimate"] is None:
        return "unknowable", ""
    return figure(part["estimate"], whole), span(part["interval"], whole)


def _graph_and_table(
    file: Path, result: Path | None, knowledge: Path | None, descriptions: Path | None, **options: Any
) -> "tuple[Result, Table]":
    from orienteer.graphs.result import Result
    from orienteer.progress_bar import progress_bar
    from orienteer.tables import read_knowledge, read_table

    reading = given({name: options.pop(name) for name in READING_FLAGS})
    if result and (knowledge or given(options)):
        raise InputError(
            "--result gives a graph that is already learned, so leave out the options for learning."
        )
    with progress_bar("Reading"):
        table = read_table(file, **reading)
    if result:
        saved = read_json_object(result)
        if not {"variables", "edges"} <= saved.keys():
            raise InputError(f"{result} is not a result. Write one with `orienteer learn --out FILE.json`.")
        return Result.from_dict(saved), table

    with lasting_imports():
        from orienteer.learning import learn

    known = read_knowledge(knowledge, variables=table.names) if knowledge else None
    with progress_bar("Learning") as progress:
        return learn(table, known, progress=progress, **given(options)), table
