import gzip
import os
import signal
import socket
import time

import numpy as np
import pytest

from orienteer.errors import InputError
from orienteer.runtime.offload import offload
from orienteer.runtime.sandbox import Crashed
from orienteer.server.serving import bind
from tests.support.flows import slow_callers
from tests.support.samples import ENDLESS, chains
from tests.support.service import embedded, problem

MEGABYTE = 2**20


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A request that passed these caps on memory and time would be refused in other words."""
    caps = {"max_upload_mb": 2, "request_memory_mb": 700, "request_seconds": 30}
    with embedded(tmp_path_factory.mktemp("capped"), "--concurrency", 1, **caps) as running:
        yield running


@pytest.mark.parametrize("path", ["/v1/datasets", "/v1/jobs", "/v1/partitions/distance"])
def test_a_body_declared_too_large_is_refused_before_it_is_sent(capped, path):
    with capped.begin_request(f"POST {path}", f"Content-Length: {100 * MEGABYTE}") as connection:
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_an_upload_in_chunks_is_refused_at_the_limit(capped):
    assert "2 MB" in problem(capped.post("/v1/datasets", data=iter([b"a,b\n" * (MEGABYTE // 4)] * 3)), 413)


def test_a_client_that_sends_a_refused_body_in_full_reads_the_refusal_and_can_go_on(capped):
    for _ in range(3):
        assert "2 MB" in problem(capped.post("/v1/datasets", data=bytes(20 * MEGABYTE)), 413)
        assert capped.get("/v1/datasets").ok


def test_an_upload_that_breaks_off_makes_no_dataset(capped):
    with capped.begin_request("POST /v1/datasets?name=half", "Content-Length: 9000") as connection:
        connection.sendall(b"a,b\n" + b"x,y\nz,w\n" * 50)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(4096).startswith(b"HTTP/1.1 400")
    assert "half" not in capped.get("/v1/datasets").text


def test_a_file_that_unpacks_too_far_or_has_too_many_columns_is_refused(capped):
    packed = gzip.compress(b"a,b\n" * (MEGABYTE // 4)) * 1000
    assert "Unpacked" in problem(capped.post("/v1/datasets", data=packed), 422)
    wide = ",".join(f"c{number}" for number in range(5001)) + "\n" + ("1," * 5000 + "1\n") * 3
    assert "5,000" in problem(capped.post("/v1/datasets", data=wide), 422)


def test_a_column_with_too_many_states_is_refused_by_name(capped):
    table = chains("a").assign(shop=[f"shop {number % 300}" for number in range(2000)])
    job = capped.wait(capped.submit(capped.upload(table), kinds={"shop": "categorical"}))
    assert job["status"] == "failed"
    assert "shop" in job["error"] and "254" in job["error"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        pytest.param(b"[" * MEGABYTE, 422, "32 levels", id="deep"),
        pytest.param(b'{"a":' * 33 + b"1" + b"}" * 33, 422, "32 levels", id="just too deep"),
        pytest.param(b"[" + b"[]," * 2_000_001 + b"1]", 413, "2,000,000", id="many arrays"),
        pytest.param(b'{"seed": ' + b"9" * 9000 + b"}", 400, "JSON", id="long number"),
        pytest.param(b'{"alpha": NaN}', 400, "NaN", id="NaN"),
        pytest.param(b'{"name": "\\ud800"}', 400, "JSON", id="half a character"),
        pytest.param(b'{"name": "\\"' + b"[" * 99 + b'"}', 422, "dataset", id="brackets in text are text"),
    ],
)
def test_json_past_a_limit_is_refused(capped, body, status, cause):
    assert cause in problem(capped.post("/v1/jobs", data=body), status)


def test_a_heavy_request_that_overruns_or_dies_spares_its_caller_and_the_next(configure):
    configure(request_memory_mb=400)
    with pytest.raises(InputError, match="400 MB"):
        offload(np.ones, 2**28)
    with pytest.raises(Crashed, match="SIGKILL"):
        offload(signal.raise_signal, signal.SIGKILL)
    assert offload(os.getpid) == offload(os.getpid) != os.getpid()
    configure(request_seconds=0.2)
    with pytest.raises(InputError, match=r"0\.2 seconds"):
        offload(time.sleep, 600)


def test_long_polls_and_slow_uploads_leave_the_api_answering(capped):
    other, dataset = capped.client("other"), capped.upload(chains())
    job = capped.submit(dataset, **ENDLESS)
    with slow_callers(capped, job) as polls:
        # The one worker is taken by the endless job, so these go through the express lane.
        assert other.wait(other.submit(other.upload(chains("a"))))["status"] == "succeeded"
        assert capped.post(f"/v1/jobs/{job}/cancel").ok
        assert all(poll.recv(4096).startswith(b"HTTP/1.1 200") for poll in polls)


def test_a_connection_made_before_the_server_runs_gets_its_replies_without_delay():
    with (
        bind("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
