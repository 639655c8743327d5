"""A process that is stopped, as by SIGSTOP, must not stop the others."""

import signal
import sys
from contextlib import suppress

import psutil
import pytest

from orienteer.runtime.errors import Unavailable
from orienteer.runtime.supervisor import LOOKS_IN_A_LEASE, Supervisor
from orienteer.store import write_lock
from tests.support.processes import alive
from tests.support.samples import ENDLESS, chains
from tests.support.servers import Postgres
from tests.support.service import embedded
from tests.support.waiting import eventually

FREEZE_HOLDING_LOCKS = """
import os, signal
from sqlalchemy import select
from orienteer.runtime.errors import Unavailable
from orienteer.store.database import writing
from orienteer.store.records import Job, Tenant

try:
    with writing() as db:
        for table in (Job, Tenant):
            db.scalars(select(table).with_for_update()).all()
        print("holding", flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)
except Unavailable:
    print("rolled back")
"""


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_writer_that_freezes_with_its_locks_is_cut_off(database, tmp_path, request):
    settings = {"lease_seconds": 3}
    if database == "PostgreSQL":
        postgres = Postgres(tmp_path).start()
        request.addfinalizer(postgres.__exit__)
        settings["database_url"] = postgres.new_database()
    with embedded(tmp_path, "--concurrency", 1, **settings) as service:
        dataset = service.upload(chains("a"))
        job = service.submit(dataset, questions={"max": 1})
        [question] = service.pending(job)
        frozen = service.start("-c", FREEZE_HOLDING_LOCKS, program=[sys.executable])
        frozen.wait_for_output("holding")

        assert service.wait(service.submit(dataset))["status"] == "succeeded"
        assert service.post(question["callback_url"], json={"answer": "unknown"}).ok
        assert service.wait(job)["status"] == "succeeded"
        frozen.popen.send_signal(signal.SIGCONT)
        ending = (frozen.popen.wait(30), frozen.output().splitlines()[-1])
        assert ending == ((-signal.SIGKILL, "holding") if database == "SQLite" else (0, "rolled back"))

        if database == "SQLite":
            frozen_parts_are_replaced(service, dataset)


def test_a_writer_that_gives_up_waiting_leaves_the_lock_free(tmp_path, monkeypatch):
    monkeypatch.setattr(write_lock, "LOOK_SECONDS", 0.01)
    lock = tmp_path / "lock"
    with write_lock.held(lock, 60), pytest.raises(Unavailable), write_lock.held(lock, 0.05):
        pytest.fail("Two writers hold the lock")
    with write_lock.held(lock, 60):
        pass


def test_a_stopped_process_is_ended_even_after_its_parent_has_been():
    parent = psutil.Popen(["sh", "-c", "sleep 600 & wait"])
    [child], supervisor = eventually(parent.children), Supervisor()
    try:
        for process in (parent, child):  # a look comes between the two, so the parent is ended first
            process.suspend()
            eventually(lambda process=process: process.status() == psutil.STATUS_STOPPED)
            supervisor._end_the_frozen()
        for _ in range(LOOKS_IN_A_LEASE - 1):
            supervisor._end_the_frozen()
        assert parent.wait(30) == -signal.SIGKILL and alive(child)
        supervisor._end_the_frozen()
        eventually(lambda: not alive(child), 10)
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def frozen_parts_are_replaced(service, dataset):
    endless = service.submit(dataset, **ENDLESS)
    eventually(lambda: service.status(endless) == "running")
    parts = service.server.descendants()
    for part in parts:
        with suppress(psutil.NoSuchProcess):
            part.suspend()
    eventually(lambda: not any(map(alive, parts)))
    service.wait_until("/readyz", service.server)
    eventually(lambda: service.events(endless, "step.retried"))
    assert service.wait(service.submit(dataset))["status"] == "succeeded"
