"""`orienteer demo`: the service with the bundled example, and a link to its questions."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import click
import requests

from orienteer.cli import bakery
from orienteer.cli.summary import print_summary
from orienteer.cli.terminal import remark
from orienteer.client import Client

HOST = "127.0.0.1"
USUAL_PORT = 8000
MOST_QUESTIONS = 6


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help=f"[default: {USUAL_PORT}, or a free one]")
@click.option("--data-dir", type=click.Path(file_okay=False, path_type=Path), default="orienteer-data")
def demo(port: int | None, data_dir: Path) -> None:
    """Start the service, run the bundled example, and keep serving until Ctrl-C."""
    from orienteer.worker import warm_up

    warm_up()  # here, so that a first start says what it is doing in plain words
    port = _free_port(port)
    url = f"http://{HOST}:{port}"
    remark(f"Starting Orienteer at {url} (Ctrl-C stops it)")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = ["serve", "--host", HOST, "--port", str(port), "--data-dir", str(data_dir)]
    environment = {"ORIENTEER_LOG_LEVEL": "warning", **os.environ}
    service = subprocess.Popen([sys.executable, "-m", "orienteer.cli", *arguments], env=environment)
    os.environ["no_proxy"] = HOST  # a company's proxy cannot reach this machine's own service
    try:
        _wait_until_ready(service, url)
        _run_example(url, data_dir / "api-key")
        sys.exit(service.wait())
    except KeyboardInterrupt:
        remark("Stopping.")
    finally:
        service.terminate()
        service.wait()


def _free_port(wanted: int | None) -> int:
    try:
        listener = socket.create_server((HOST, wanted or USUAL_PORT))
    except OSError:
        if wanted:
            raise
        listener = socket.create_server((HOST, 0))
    with listener:
        return listener.getsockname()[1]


def _wait_until_ready(service: "subprocess.Popen[bytes]", url: str) -> None:
    while service.poll() is None:
        with suppress(requests.RequestException):
            if requests.get(f"{url}/readyz", timeout=5).ok:
                return
        time.sleep(0.2)
    raise click.ClickException("The service stopped while starting.")


def _run_example(url: str, key_file: Path) -> None:
    given_key = os.environ.get("ORIENTEER_API_KEY")
    with Client(url, given_key or key_file.read_text()) as client:
        table = client.upload(bakery.batches(), "bakery")
        job = client.submit(
            table,
            bakery.KNOWLEDGE,
            name="Why are loaves rejected?",
            descriptions=bakery.DESCRIPTIONS,
            questions={"max": MOST_QUESTIONS, "kinds": ["pair", "fixed", "order"]},
        )
        result = job.result()
        link = job.invite(show_graph=True)

    click.secho("\nWhy does a bread plant reject loaves?", bold=True)
    click.echo(
        f"The evidence: {table.rows:,} generated batches, and a simulated baker who is partly wrong.\n"
    )
    print_summary(result.to_dict())
    click.echo(f"\nThe analyst's pages: {url}/app/jobs/{job.id}")
    click.echo(f"  Sign in with the key in {'ORIENTEER_API_KEY' if given_key else key_file}")
    click.secho(
        "\nThe data cannot tell every direction, but you can. Answer, and watch the graph settle:", bold=True
    )
    click.secho(f"  {link['url']}", fg="cyan")
