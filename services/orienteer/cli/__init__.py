"""The `orienteer` command. A subcommand's module is imported only when it runs, so that help is instant."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from orienteer.errors import InputError

# Section of the help -> command -> (its module in this package, its line in the help).
SECTIONS = {
    "Work on files, with no server": {
        "learn": ("learn", "Learn a causal network from a table."),
        "effect": ("effects", "Estimate by how much a cause moves an outcome."),
        "drivers": ("effects", "Rank what moves an outcome."),
        "cluster": ("cluster", "Cluster a table's rows around a guess."),
        "compare": ("compare", "Compare a result with another graph."),
        "distance": ("partitions", "Measure the distance between partitions."),
        "example": ("example", "Write an example table and knowledge to try."),
    },
    "Use a running service": {
        "jobs": ("jobs", "Submit, follow, answer and fetch jobs."),
    },
    "Run the service": {
        "demo": ("demo", "Start the service with an example to try."),
        "serve": ("operations", "Run the API, the pages and workers together."),
        "api": ("operations", "Run the API and the pages alone."),
        "worker": ("operations", "Run a worker alone."),
        "keys": ("keys", "Make, list and revoke API keys."),
        "migrate": ("operations", "Bring the database up to date."),
        "backup": ("operations", "Save the records and the stored files."),
        "restore": ("operations", "Load a backup into an empty installation."),
    },
}
MODULES = {name: module for section in SECTIONS.values() for name, (module, _) in section.items()}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        return getattr(import_module(f"{__name__}.{MODULES[cmd_name]}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="orienteer", prog_name="orienteer")
def main() -> None:
    """Learn causal networks from a table plus what experts know, even when they are unsure or wrong."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's encoding may have no arrows
        sys.stdout.reconfigure(errors="replace")
