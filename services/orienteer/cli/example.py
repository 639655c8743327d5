"""`orienteer example`: the bundled example as files."""

import json
from pathlib import Path

import click

from orienteer.cli import bakery
from orienteer.cli.terminal import remark
from orienteer.errors import InputError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def example(folder: Path) -> None:
    """Write a generated table from a bread plant, and a simulated baker's knowledge, to FOLDER."""
    files = {
        folder / "bakery.csv": bakery.batches().to_csv(index=False, lineterminator="\n"),
        folder / "knowledge.json": json.dumps(bakery.KNOWLEDGE, indent=2) + "\n",
        folder / "descriptions.json": json.dumps(bakery.DESCRIPTIONS, indent=2) + "\n",
    }
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists and holds something else. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_bytes(text.encode())
        remark(f"Wrote {path}")
