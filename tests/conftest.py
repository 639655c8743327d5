import pytest

from tests.support.receiver import Receiver
from tests.support.service import embedded


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A real `orienteer serve`, shared by the tests that leave it running."""
    with embedded(tmp_path_factory.mktemp("service"), webhook_retry_seconds=0.1) as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running
