"""`orienteer cluster`: clustering around a guess, with no server."""

import json
from pathlib import Path
from typing import Any

import click

from orienteer.cli.options import READING_FLAGS, column_options, given, json_option, reading_options
from orienteer.cli.partitions import read_partition
from orienteer.cli.terminal import NEW_FILE, TABLE, plain, print_json, print_table, remark
from orienteer.errors import InputError
from orienteer.lazy import lasting_imports

_METRIC = click.Choice(["vi", "binder"])
_BASELINE = click.Choice(["dirichlet_process", "pitman_yor", "symmetric_dirichlet", "uniform"])
_SHOWN = 5


# No defaults here: the clustering's schema holds them, and checks the values.
@click.command()
@click.argument("file", type=TABLE)
@reading_options
@click.option("--guess", help="A column, or a .json file with a label for each row or blocks of row numbers.")
@click.option("--trust", type=float, help="0 ignores the guess, and 3 hardly leaves it.  [default: learned]")
@click.option("--psi", type=float, help="In place of --trust: the penalty for each unit of distance.")
@click.option("--metric", type=_METRIC, help="Use the paper's mixture, with this distance.")
@click.option("--loss", type=_METRIC, help="The point estimate's distance.  [default: vi]")
@click.option("--baseline", type=_BASELINE, help="The prior with no guess.  [default: dirichlet_process]")
@click.option("--concentration", type=float, help="More gives more clusters.  [default: 1]")
@click.option("--discount", type=float, help="For pitman_yor.")
@click.option("--parts", type=int, help="For symmetric_dirichlet.")
@click.option(
    "--max-clusters",
    type=int,
    help="The most clusters. With no guess, finer ones too.  [default: 20, or twice the guess's]",
)
@column_options
@click.option("--chains", type=int, help="How many chains to run.  [default: 4]")
@click.option("--sweeps", type=int, help="For each chain, after warm-up.  [default: 20 to 500, by size]")
@click.option("--level", type=float, help="The credible ball's share of the draws.  [default: 0.95]")
@click.option("--seed", type=int, help="The same seed gives the same clusters.  [default: 0]")
@json_option
@click.option(
    "--out", type=NEW_FILE, multiple=True, help="Write the labels (.csv) or all (.json). Repeatable."
)
def cluster(file: Path, guess: str | None, as_json: bool, out: tuple[Path, ...], **options: Any) -> None:
    """Cluster the rows of FILE, around a guess if you have one."""
    with lasting_imports():
        from orienteer import partitions
        from orienteer.partitions.clusters.result import as_csv
        from orienteer.progress_bar import progress_bar
        from orienteer.tables import read_table

    for path in out:
        if path.suffix.lower() not in (".csv", ".json") or not path.parent.is_dir():
            raise InputError(f"--out takes a .csv or .json file in a folder that exists, not {path}.")
        if path.resolve() in (file.resolve(), Path(guess or file).resolve()):
            raise InputError(f"--out would overwrite {path}, which this command reads.")
    baseline = {name: options.pop(name) for name in ("concentration", "discount", "parts")}
    options["baseline"] = given({"name": options["baseline"], **baseline})
    table = read_table(file, **given({name: options.pop(name) for name in READING_FLAGS}))
    guessed = None if guess is None else read_partition(guess, table)
    with progress_bar("Clustering") as progress:
        found = partitions.cluster(table, guessed, progress=progress, **given(options))
    result = found.to_dict()

    (print_json if as_json else print_clustering)(result)
    for path in out:
        path.write_bytes(
            as_csv(found.to_frame()) if path.suffix.lower() == ".csv" else json.dumps(result).encode()
        )
        remark(f"Wrote {path}")


def print_clustering(result: dict[str, Any]) -> None:
    clusters, ball, guess = result["clusters"], result["credible_ball"], result["guess"]
    click.secho(f"{len(clusters)} cluster{'s' * (len(clusters) > 1)} of {result['rows']:,} rows", bold=True)
    rows = []
    for each in clusters:
        first, *others = [f"{entry['column']}: {entry['summary']}" for entry in each["profile"][:2]]
        rows.append(
            [each["label"], each.get("name", ""), f"{each['size']:,}", f"{each['certainty']:.0%}", first]
        )
        rows += [["", "", "", "", other] for other in others]
    print_table(["cluster", "name", "rows", "certainty", "what sets it apart"], rows)
    unit = "bits" if ball["metric"] == "vi" else "pairs"
    counts = " to ".join(map(str, sorted({ball["fewest_clusters"], ball["most_clusters"]})))
    click.echo(
        f"\n{ball['level']:.0%} of the draws lie within {round(ball['radius'], 2):,} {unit} of this. "
        f"Their number of clusters is {counts}."
    )
    if guess and guess.get("followed", True):
        _print_guess(guess, [each["label"] for each in clusters], unit)
    for warning in result["warnings"]:
        remark(f"Warning: {warning}", fg="yellow")


def _print_guess(guess: dict[str, Any], labels: list[int], unit: str) -> None:
    moved = guess["moved"]
    click.secho(
        f"\nThe guess is {round(guess['distance'], 2):,} {unit} away. Rows moved: {len(moved):,}", bold=True
    )
    print_table(
        [guess["column"] or "guess", *(f"in {label}" for label in labels)],
        [
            [name, *(count or "." for count in row)]
            for name, row in zip(guess["blocks"], guess["table"], strict=True)
        ],
    )
    for split in guess.get("splits", ()):
        click.echo(
            f"  {plain(split['block'])} was split into clusters {', '.join(map(str, split['clusters']))}."
        )
    for join in guess.get("joins", ()):
        click.echo(f"  {plain(' and '.join(join['blocks']))} were joined as cluster {join['cluster']}.")
    for each in moved[:_SHOWN]:
        who = plain(each.get("id") or f"Row {each['row']:,}")
        click.echo(
            f"  {who} went from {plain(each['from'])} to cluster {each['to']}, {each['certainty']:.0%} sure."
        )
        for reason in each.get("because", ())[:2]:
            click.echo(plain(f"    {reason['column']} is {reason['value']}: {reason['summary']}"))
    if len(moved) > _SHOWN:
        click.echo("  --out labels.csv marks them all.")
