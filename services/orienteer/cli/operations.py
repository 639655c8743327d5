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
        raise click.ClickException(f"{error}\n{error.reason}".strip()) from error


@contextmanager
def _supervised() -> Iterator["Supervisor"]:
    """Check the settings, wait for the database, and then keep alive the processes that the block starts."""
    from orienteer.jobs.queueing import broker
    from orienteer.runtime.supervisor import Supervisor
    from orienteer.store import migrations, storage
    from orienteer.store.database import when_available

    with Supervisor() as supervisor, installation(migrated=False):
        broker.celery_app()  # these two refuse a setting that can never work
        storage.import_driver()
        when_available(migrations.migrate)
        yield supervisor
        supervisor.watch()


@click.command()
@_host_option
@_port_option
@data_dir_option
@_concurrency_option
def serve(host: str, port: int, concurrency: int | None) -> None:
    """Run the API, the pages and a worker. It needs no other server, and Ctrl-C stops it all."""
    with _supervised() as supervisor:
        url = _start_api(supervisor, host, port)
        click.echo(f"Orienteer is serving at {url}, with its API's docs at {url}/docs. Ctrl-C stops it.")
        _start_worker(supervisor, concurrency)


@click.command()
@_host_option
@_port_option
@data_dir_option
def api(host: str, port: int) -> None:
    """Run the API and the pages. Jobs wait until an `orienteer worker` takes them."""
    from orienteer import partitions

    with _supervised() as supervisor:
        click.echo(f"Orienteer's API is serving at {_start_api(supervisor, host, port)}.")
        partitions.warm_up()  # fills the cache, from which the routes about partitions load their kernels


@click.command()
@data_dir_option
@_concurrency_option
@click.option("--check", is_flag=True, help="Only check that a worker on this host is alive, for a probe.")
def worker(concurrency: int | None, check: bool) -> None:
    """Run jobs and send webhooks. Any number of workers can share one database, broker and storage."""
    if check:
        from orienteer.jobs.queueing import presence

        with installation(migrated=False):
            if not presence.any_on_this_host():
                raise click.ClickException("No worker on this host has reported lately.")
        return
    with _supervised() as supervisor:
        _start_worker(supervisor, concurrency)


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


def _start_api(supervisor: "Supervisor", host: str, port: int) -> str:
    from orienteer.server import serving
    from orienteer.store import keys
    from orienteer.store.database import when_available

    try:
        listener = serving.bind(host, port)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    if key_file := when_available(keys.first_key):
        remark(f"The API key is in {key_file}")
    supervisor.start("api", partial(serving.run, listener))
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def _start_worker(supervisor: "Supervisor", concurrency: int | None) -> None:
    from orienteer.jobs.queueing import presence
    from orienteer.worker import processes, warm_up

    warm_up()
    for name, function in processes(presence.own_name(), concurrency or min(thread_count(), 8)).items():
        supervisor.start(name, function)
    click.echo("The worker is ready.")
