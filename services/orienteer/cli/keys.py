"""Commands for API keys. They work on the database, so they need its settings and no running service."""

import click

from orienteer.cli.operations import data_dir_option, installation
from orienteer.cli.terminal import print_json, print_table, remark
from orienteer.runtime.settings import settings


@click.group()
def keys() -> None:
    """Make, list and revoke API keys. Each belongs to a tenant, who sees only its own data."""


@keys.command()
@click.argument("tenant")
@click.option("--name", default="", help="A note on who or what uses the key.")
@data_dir_option
def create(tenant: str, name: str) -> None:
    """Print a new key for TENANT, which is created if it is new."""
    from orienteer.store import keys as stored

    with installation():
        key = stored.create(tenant, name)
    place = "the database" if settings().database_url else settings().folder()
    remark(f"Added {key['id']} for the tenant {tenant} to {place}. The key cannot be shown again.")
    click.echo(key["key"])


@keys.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@data_dir_option
def list_keys(as_json: bool) -> None:
    """List the keys, without their secret part."""
    from orienteer.store import keys as stored

    with installation():
        listing = stored.listing()
    if as_json:
        print_json(listing)
    else:
        rows = [[value or "" for value in key.values()] for key in listing]
        print_table(["id", "tenant", "name", "created", "revoked"], rows)


@keys.command()
@click.argument("key_id")
@data_dir_option
def revoke(key_id: str) -> None:
    """Revoke the key whose id is KEY_ID, with immediate effect."""
    from orienteer.store import keys as stored

    with installation():
        stored.revoke(key_id)
    click.echo(f"Revoked {key_id}.")
