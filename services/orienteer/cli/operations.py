"""Commands that run and look after the service."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from orienteer.cli.terminal import EXISTING_FILE, NEW_FILE, remark
from orienteer.runtime import logs
from orienteer.runtime.errors import ServiceError
from orienteer.threads import thread_count

if TYPE_CHECKING:
    from orienteer.runtime.supervisor import Supervisor


def _use_data_dir(_: click.Context, __: click.Parameter, folder: Path | None) -> None:
    if folder:
        os.environ["ORIENTEER_DATA_DIR"] = str(folder.resolve())  # where child processes find it too


data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_use_data_dir,
    expose_value=False,
    help="The folder for whatever has no server of its own.  [default: orienteer-data]",
)
_host_option = click.option("--host", default="127.0.0.1", help="The address to listen on.")
_port_option = click.option("--port", default=8000, type=click.IntRange(0, 65535))
_concurrency_option = click.option(
    "--concurrency", type=click.IntRange(min=1), help="Steps to run at once.  [default: the cores, 8 at most]"
)


@contextmanager
def installation(migrated: bool = True) -> Iterator[None]:
    """Set up the log and the database, and turn an outage into a plain message."""
    from orienteer.store import migrations

    logs.configure()
    try:
        if migrated:
            migrations.migrate()
        yield
    except ServiceError as error:
        cause = getattr(error.__cause__, "orig", error.__cause__)
        raise click.ClickException(f"{error}\n{cause or ''}".strip()) from error


@click.command()
@_host_option
@_port_option
@data_dir_option
@_concurrency_option
def serve(host: str, port: int, concurrency: int | None) -> None:
    """Run the API, the pages and a worker. It needs no other server, and Ctrl-C stops it all."""
    from orienteer.jobs.queueing import presence
    from orienteer.runtime.supervisor import Supervisor

    with Supervisor() as supervisor, installation():
        _check_settings()
        url = _start_api(supervisor, host, port, await_worker=presence.own_name())
        _start_worker(supervisor, concurrency)
        click.echo(f"Orienteer is serving at {url}, with its API's docs at {url}/docs. Ctrl-C stops it.")
        supervisor.watch()


@click.command()
@_host_option
@_port_option
@data_dir_option
def api(host: str, port: int) -> None:
    """Run the API and the pages. Jobs wait until an `orienteer worker` takes them."""
    from orienteer import partitions
    from orienteer.runtime.supervisor import Supervisor

    with Supervisor() as supervisor, installation():
        _check_settings()
        partitions.warm_up()  # its routes compute in the API itself
        click.echo(f"Orienteer's API is serving at {_start_api(supervisor, host, port)}.")
        supervisor.watch()


@click.command()
@data_dir_option
@_concurrency_option
@click.option("--check", is_flag=True, help="Only check that a worker on this host is alive, for a probe.")
def worker(concurrency: int | None, check: bool) -> None:
    """Run jobs and send webhooks. Any number of workers can share one database, broker and storage."""
    from orienteer.jobs.queueing import presence
    from orienteer.runtime.supervisor import Supervisor

    if check:
        with installation(migrated=False):
            if not presence.any_on_this_host():
                raise click.ClickException("No worker on this host has reported lately.")
        return
    with Supervisor() as supervisor, installation():
        _check_settings()
        _start_worker(supervisor, concurrency)
        click.echo("The worker is ready.")
        supervisor.watch()


@click.command()
@data_dir_option
def migrate() -> None:
    """Bring the database up to date. The API and the workers also do this when they start."""
    with installation():
        click.echo("The database is up to date.")


@click.command()
@click.argument("file", type=NEW_FILE)
@data_dir_option
def backup(file: Path) -> None:
    """Save the records and the tables to FILE. The service can keep running."""
    from orienteer.store import backups, storage

    with installation(migrated=False):
        storage.import_driver()
        saved = backups.save(file)
    click.echo(f"Saved {saved.rows['datasets']:,} datasets and {saved.rows['jobs']:,} jobs to {file}.")
    if saved.lost:
        raise click.ClickException(
            f"The backup holds everything but the tables of {', '.join(saved.lost)}, which are missing or "
            "damaged in the storage. Keep your earlier backups, or delete those datasets."
        )


@click.command()
@click.argument("file", type=EXISTING_FILE)
@data_dir_option
def restore(file: Path) -> None:
    """Load the backup in FILE into an empty database, before the service first starts on it."""
    from orienteer.store import backups, storage

    with installation(migrated=False):
        storage.import_driver()
        restored = backups.load(file)
    click.echo(f"Restored {restored.rows['datasets']:,} datasets and {restored.rows['jobs']:,} jobs.")
    if restored.lost:
        remark(f"The tables of {', '.join(restored.lost)} were already lost when the backup was made.")


def _check_settings() -> None:
    """Refuse to start with a broker or a storage that can never work."""
    from orienteer.jobs.queueing import broker
    from orienteer.store import storage

    broker.celery_app()
    storage.import_driver()


def _start_api(supervisor: "Supervisor", host: str, port: int, await_worker: str | None = None) -> str:
    from orienteer.server import serving
    from orienteer.store import keys

    try:
        listener = serving.bind(host, port)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    if key_file := keys.first_key():
        remark(f"The API key is in {key_file}")
    supervisor.start("api", partial(serving.run, listener, await_worker))
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def _start_worker(supervisor: "Supervisor", concurrency: int | None) -> None:
    from orienteer.jobs.queueing import presence
    from orienteer.worker import processes, warm_up

    warm_up()
    for name, function in processes(presence.own_name(), concurrency or min(thread_count(), 8)).items():
        supervisor.start(name, function)
