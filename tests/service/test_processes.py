"""Starting, stopping and dying, on the embedded set-up."""

import io
import json
import os
import signal
import stat
import subprocess

import numpy as np
import pandas as pd
import psutil
import pytest

from tests.support import faults
from tests.support.processes import alive
from tests.support.samples import ENDLESS, arcs, chains, true_answer
from tests.support.service import Service, embedded, problem
from tests.support.waiting import eventually


def test_a_first_start_makes_a_private_key_and_ctrl_c_stops_everything(tmp_path):
    with embedded(tmp_path, api_key=None, retention_days=1e-6, requests_per_second=5) as service:
        key_file = service.data_dir / "api-key"
        assert str(key_file) in service.logs()
        for private in (key_file, service.data_dir / "records.db", service.data_dir / "records.db-wal"):
            assert stat.S_IMODE(private.stat().st_mode) == 0o600
        service.key = key_file.read_text().strip()
        assert "Cannot listen" in service.run("serve", "--port", service.port).stderr

        service.upload(chains("a"))
        eventually(lambda: service.fetch("/v1/datasets")["items"] == [], pause=0.2)  # retention took it
        replies = (service.get("/v1/datasets") for _ in range(100_000))
        refusal = next(reply for reply in replies if not reply.ok)
        assert "5 requests a second" in problem(refusal, 429)
        assert refusal.headers["Retry-After"]

        family = service.server.descendants()
        os.killpg(service.server.popen.pid, signal.SIGINT)  # as a terminal does
        assert service.server.popen.wait(60) == 0
        eventually(lambda: not any(map(alive, family)))
        lines = [json.loads(line) for line in service.logs().splitlines() if line.startswith("{")]
        assert {line["logger"] for line in lines if line["level"] != "info"} <= {"orienteer.compiled"}
        assert "Traceback" not in service.logs()


def test_a_first_start_accepts_jobs_while_it_compiles_and_leaves_no_process_if_it_is_stopped(tmp_path):
    with Service(tmp_path, kernel_cache=tmp_path / "kernels", threads=2) as service:
        server = service.start("serve", "--port", service.port)
        service.wait_until("/healthz", server)
        assert service.status(service.submit(service.upload(chains("a")))) == "queued"
        server.wait_for_output("Compiling kernels")
        assert "is serving at" in server.output() and "The worker is ready" not in server.output()
        family = server.descendants()
        assert server.stop() == 0
        eventually(lambda: not any(map(alive, family)), 10)


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    """An API and one worker that runs one step at a time."""
    with Service(tmp_path_factory.mktemp("apart"), job_memory_mb=450, lease_seconds=4) as service:
        service.environment |= {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
        service.start_apart()
        service.dataset = service.upload(chains())
        yield service


def test_no_job_compiles_or_loads_a_kernel(apart):
    random = np.random.default_rng(0)
    table = chains(rows=400).assign(x=random.normal(size=400), wide=random.integers(30, size=400).astype(str))
    table = table.assign(y=table.x + random.normal(size=400), wide="w" + table.wide)
    for dataset in map(apart.upload, (table, table.mask(random.random(table.shape) < 0.1))):
        for body in (
            {"method": "paper"},
            {"resamples": 3, "questions": {}},
            {"kind": "clustering", "guess": "a1"},
        ):
            assert apart.wait(apart.submit(dataset, **body))["error"] is None
    before, _, after = apart.workers[0].output().partition("The worker is ready.")
    assert "[cache]" in before
    assert "[cache]" not in after


def test_a_job_that_keeps_crashing_fails_alone_after_three_tries(apart):
    job = apart.submit(apart.dataset, **ENDLESS)
    worker = psutil.Process(apart.workers[0].popen.pid)

    def crash_it():
        if (status := apart.status(job)) == "running":
            for sandbox in set(worker.children(recursive=True)) - set(worker.children()):
                if alive(sandbox):
                    sandbox.kill()
        return status == "failed"

    eventually(crash_it, pause=0.2)
    error = apart.wait(job)["error"]
    assert "SIGKILL" in error and "3 tries" in error
    assert apart.wait(apart.submit(apart.dataset))["status"] == "succeeded"


def test_a_job_past_its_memory_fails_alone(apart):
    content = io.BytesIO()
    pd.DataFrame(
        {name: np.arange(2_000_000) % (997 + step) / 7 for step, name in enumerate("qrstuvwxyz")}
    ).to_parquet(content)
    job = apart.wait(apart.submit(apart.upload(content.getvalue()), **ENDLESS))
    assert "memory limit of 450 MB" in job["error"]
    assert apart.wait(apart.submit(apart.dataset))["status"] == "succeeded"


def test_a_busy_tenant_does_not_starve_another(apart):
    other = apart.client("other")
    dataset = other.upload(chains())
    backlog = apart.submit_batch([{"dataset": apart.dataset}] * 500)
    assert other.wait(other.submit(dataset))["status"] == "succeeded"
    assert apart.status(backlog[-1]) == "queued"
    apart.delete(f"/v1/datasets/{apart.dataset}?cascade=true")
    apart.dataset = apart.upload(chains())


def test_a_small_job_overtakes_the_parts_of_a_large_one(apart):
    large, small = apart.submit_batch(
        [{"dataset": apart.dataset, "resamples": 100}, {"dataset": apart.dataset}]
    )
    assert apart.wait(small)["finished_at"] < apart.wait(large)["finished_at"]


def test_a_job_says_that_the_storage_is_away_and_goes_on_when_it_is_back(apart):
    outputs = apart.data_dir / "storage/jobs"
    if outputs.exists():
        outputs.rename(outputs.with_name("aside"))
    outputs.touch()  # a file in the folder's place
    job = apart.submit(apart.dataset)
    assert "storage" in eventually(lambda: apart.fetch(f"/v1/jobs/{job}")["retrying"])
    outputs.unlink()
    assert apart.wait(job).items() >= {"status": "succeeded", "retrying": None}.items()


def test_a_stopped_worker_gives_its_step_back_and_the_next_carries_on(apart, receiver):
    receiver.respond = lambda message: 503
    waiting = apart.submit(apart.dataset, questions={"max": 1}, webhook=receiver.webhook)
    [question] = apart.pending(waiting)
    eventually(lambda: receiver.attempts)
    endless = apart.submit(apart.dataset, **ENDLESS)
    eventually(lambda: apart.status(endless) == "running")

    assert apart.workers[0].stop() == 0
    readiness = apart.get("/readyz")
    assert (readiness.status_code, readiness.json()["checks"]["workers"]) == (503, False)
    assert apart.run("worker", "--check").returncode == 1
    assert 'orienteer_steps{status="queued"} 1.0' in apart.get("/metrics").text
    apart.sign_in(apart.key)
    assert "No worker is ready" in apart.get(f"/app/jobs/{endless}").text
    answer = true_answer(question)
    assert apart.post(question["callback_url"], json=answer).ok

    receiver.respond = lambda message: 204
    apart.configure(job_seconds=4)
    apart.workers[0] = apart.start_worker()
    assert (answer["from"], answer["to"]) in arcs(apart.result(waiting))
    receiver.wait_for("question.created", waiting)  # its back-off outlived the first worker
    assert "time limit of 4 seconds" in apart.wait(endless)["error"]
    assert apart.events(endless, "step.retried") == []

    family = apart.workers[0].descendants()
    apart.workers[0].stop(signal.SIGKILL)
    eventually(lambda: not any(map(alive, family)))


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(tmp_path):
    (tmp_path / "data").mkdir()
    on_small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=56m none data && exec "$@"', "sh"]
    if subprocess.run(["env", *on_small_disk, "true"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("This system does not let a process mount a small disk of its own")
    with Service(tmp_path, lease_seconds=2) as service:
        service.serve("--concurrency", 1, before=on_small_disk)
        dataset, spare = service.upload(chains()), service.upload(chains())
        service.submit_batch([{"dataset": spare}] * 3)
        job = service.submit(dataset, questions={"max": 1})
        [question], before = service.pending(job), service.result(job)

        filler = f"/proc/{service.server.popen.pid}/root{service.data_dir}/filler"
        with pytest.raises(OSError, match="No space"), open(filler, "wb") as file:  # noqa: PTH123
            file.write(bytes(57 * 2**20))
        assert "is full" in problem(service.post("/v1/datasets", data=chains().to_csv(index=False)), 507)
        assert "is full" in problem(
            service.post("/v1/jobs/batch", json={"jobs": [{"dataset": dataset}] * 1000}), 507
        )
        assert service.result(job) == before

        assert service.delete(f"/v1/datasets/{spare}?cascade=true").ok

        os.remove(filler)  # noqa: PTH107
        assert service.post(question["callback_url"], json=true_answer(question)).ok
        assert service.wait(job)["status"] == "succeeded"
        assert [len(service.fetch(path)["items"]) for path in ("/v1/jobs", "/v1/datasets")] == [1, 1]


def test_nothing_is_lost_when_the_embedded_service_is_killed(tmp_path):
    with embedded(tmp_path, **faults.SETTINGS) as service:
        assert faults.fault_run(service, faults.embedded_faults(service), jobs=18, rounds=1)["answers"] >= 18
