"""`orienteer learn`: the learner, with no server."""

from pathlib import Path
from typing import Any

import click

from orienteer import networks
from orienteer.cli.options import (
    READING_FLAGS,
    given,
    learning_options,
    output_options,
    read_descriptions,
    reading_options,
)
from orienteer.cli.summary import print_summary
from orienteer.cli.terminal import NEW_FILE, TABLE, print_json, remark
from orienteer.errors import InputError
from orienteer.lazy import lasting_imports


@click.command()
@click.argument("file", type=TABLE)
@reading_options
@learning_options
@click.option("--ask", is_flag=True, help="Put questions to you. Stop at any time, and run again to resume.")
@click.option(
    "--answers", type=NEW_FILE, help="The file of answers.  [default with --ask: FILE.answers.json]"
)
@click.option("--expert", metavar="NAME", help="Who is answering.")
@click.option("--outcome", metavar="NAME", help="Ask first about what bears on this variable.")
@output_options
def learn(
    file: Path,
    knowledge: Path | None,
    descriptions: Path | None,
    ask: bool,
    answers: Path | None,
    expert: str | None,
    outcome: str | None,
    as_json: bool,
    out: tuple[Path, ...],
    **options: Any,
) -> None:
    """Learn a causal network from FILE.

    It may be CSV, TSV, Excel, Parquet (or a folder of it), JSON Lines, Stata, SPSS, SAS or ARFF.
    """
    with lasting_imports():
        from orienteer.cli.interview import Interview, read_answers
        from orienteer.progress_bar import progress_bar
        from orienteer.tables import read_knowledge, read_table
        from orienteer.tables.names import require_known

    if ask and not answers:
        answers = file.with_name(f"{file.name}.answers.json")
    inputs = {path.resolve() for path in (file, knowledge, descriptions, answers) if path}
    for path in out:
        if path.resolve() in inputs:
            raise InputError(f"--out would overwrite {path}, which this command reads.")

    reading = given({name: options.pop(name) for name in READING_FLAGS})
    options, texts = given(options), read_descriptions(descriptions)
    with progress_bar("Reading"):
        table = read_table(file, **reading)
    for name in texts:
        require_known(name, table.names, "descriptions")
    known = read_knowledge(knowledge, variables=table.names) if knowledge else None
    answered = read_answers(answers) if answers and (answers.exists() or not ask) else []
    interview = Interview(table, known, options, answered)
    result = interview.hold(answers, texts, expert, outcome) if ask and answers else interview.conclude()[0]

    if as_json:
        print_json(result)
    else:
        print_summary(result)
    for path in out:
        path.write_bytes(networks.export(result, networks.format_for(path), table, options))
        remark(f"Wrote {path}")
