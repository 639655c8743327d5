import os

import pytest

from orienteer.client import Client
from tests.support.receiver import Receiver
from tests.support.servers import MissingProgram
from tests.support.service import embedded


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A real `orienteer serve`, shared by the tests that leave it running."""
    with embedded(tmp_path_factory.mktemp("service"), webhook_retry_seconds=0.1) as running:
        yield running


@pytest.fixture(scope="module")
def client(service):
    with Client(service.url, service.key) as connected:
        yield connected


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _skipping_without_programs())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _skipping_without_programs())


def _skipping_without_programs():
    """A test that needs an absent program is skipped, except in CI."""
    try:
        return (yield)
    except MissingProgram as missing:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(missing))
