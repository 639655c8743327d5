import pytest

from orienteer.runtime.settings import settings
from tests.support.samples import chains
from tests.support.servers import Servers
from tests.support.service import Caller


@pytest.fixture(scope="session")
def chain_dataset(service):
    return service.upload(chains())


@pytest.fixture(scope="session")
def stranger(service):
    """A caller who is another tenant."""
    return service.client("stranger")


@pytest.fixture
def expert(service):
    """A caller with no key."""
    return Caller(service.url, None)


@pytest.fixture
def configure(monkeypatch):
    """Changes settings for code that runs in the test's own process."""

    def apply(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"ORIENTEER_{name.upper()}", str(value))
        settings.cache_clear()

    apply(webhook_allow="")
    yield apply
    settings.cache_clear()


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with Servers(tmp_path_factory.mktemp("servers")) as running:
        yield running
