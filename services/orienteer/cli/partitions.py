"""`orienteer distance`: distances between partitions, with no server."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from orienteer.cli.options import json_option
from orienteer.cli.terminal import TABLE, print_json, print_table
from orienteer.errors import InputError
from orienteer.lazy import lasting_imports

if TYPE_CHECKING:
    from orienteer.tables import Table


@click.command()
@click.argument("partitions", nargs=-1, required=True, metavar="A B [MORE]...")
@click.option(
    "--metric",
    type=click.Choice(["vi", "rank", "binder"]),
    default="vi",
    help="Bits of information, splits and merges, or disagreeing pairs.",
)
@click.option("--table", "file", type=TABLE, help="A table whose columns may be named as partitions.")
@json_option
def distance(partitions: tuple[str, ...], metric: str, file: Path | None, as_json: bool) -> None:
    """Print the distance between two partitions, or the matrix of more.

    Each is text such as '1|234', JSON such as '[1,2,2,2]' or '[["a"],["b","c"]]', a .json file that holds
    such a list or a clustering, or the name of a column of --table.
    """
    with lasting_imports():
        from orienteer.partitions import distance_matrix, partition
        from orienteer.tables import read_table

    if len(partitions) < 2:
        raise click.UsageError("Give at least two partitions.")
    table = read_table(file) if file else None
    written = [read_partition(text, table) for text in partitions]
    labelled = [
        partition(_labels(each, table) if table and isinstance(each, str) else each, repr(text[:40]))
        for text, each in zip(partitions, written, strict=True)
    ]
    matrix = distance_matrix(labelled, metric).tolist()
    if as_json:
        print_json({"distance": matrix[0][1]} if len(matrix) == 2 else {"distances": matrix})
    elif len(matrix) == 2:
        click.echo(round(matrix[0][1], 6))
    else:
        rows = [
            [name, *(round(each, 6) for each in row)] for name, row in zip(partitions, matrix, strict=True)
        ]
        print_table([metric, *partitions], rows)


def read_partition(text: str, table: "Table | None") -> Any:
    """The JSON that `text` is or names. A column's name, or the paper's notation, stays as it is."""
    if (table and text in table.names) or not (text.startswith("[") or text.lower().endswith(".json")):
        return text
    try:
        content = json.loads(text if text.startswith("[") else Path(text).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{text[:60]} is not JSON: {error}") from None
    return content.get("labels", content) if isinstance(content, dict) else content


def _labels(text: str, table: "Table") -> Any:
    import numpy as np

    from orienteer.partitions.clusters.guesses import names_column
    from orienteer.tables import MISSING

    if not names_column(text, table.names):
        return text
    values = table.columns[table.names.index(text)].values
    if not len(values):
        raise InputError(f"Column {text!r} has too many different values to be read as labels.")
    return np.where(values == MISSING, np.nan, values) if values.dtype == np.uint8 else values
