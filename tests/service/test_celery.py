"""Celery's own commands, on Redis."""

import json
import sys
import threading
from contextlib import contextmanager

import pytest
import sqlalchemy as sql
from celery import Celery

from orienteer.release import VERSION
from tests.support.flows import answer_by_webhook
from tests.support.processes import alive
from tests.support.samples import ENDLESS, arcs, chains, true_arcs
from tests.support.servers import Redis
from tests.support.service import Service
from tests.support.waiting import eventually

CELERY = [sys.executable, "-m", "celery", "-A", "orienteer.worker"]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """An installation with no worker yet, on a platform that has set Celery's variable for another app."""
    folder = tmp_path_factory.mktemp("celery")
    with Redis(folder) as redis, Service(folder, broker_url=redis.url) as service:
        service.environment["CELERY_BROKER_URL"] = "memory://"
        service.start_apart(workers=0)
        service.redis, service.dataset = redis, service.upload(chains())
        yield service


@contextmanager
def watched(redis):
    """Celery's events as they come, as Flower would see them."""
    events, listening = [], threading.Event()
    app = Celery(broker=redis.url, set_as_current=False)
    with app.connection() as connection:
        receiver = app.events.Receiver(connection, handlers={"*": events.append})
        receiver.on_consume_ready = lambda *_, **__: listening.set()
        thread = threading.Thread(target=receiver.capture, daemon=True)
        thread.start()
        assert listening.wait(30)
        try:
            yield events
        finally:
            receiver.should_stop = True
            thread.join()


def tasks_of(job, events, reached):
    ids = {event["uuid"] for event in events if event["type"] == reached}
    received = (event for event in list(events) if event["type"] == "task-received")
    return [event["name"] for event in received if job in event["kwargs"] and event["uuid"] in ids]


def test_a_stock_worker_runs_a_job_and_its_events_name_the_phases(api, receiver):
    with watched(api.redis) as events:
        worker = api.start("worker", "--concurrency", 2, "--loglevel", "info", program=CELERY)
        api.wait_until("/readyz", worker)
        job = answer_by_webhook(api, api.dataset, receiver)
        assert arcs(api.result(job)) == true_arcs()
        phases = [f"orienteer.{phase}" for phase in api.wait(job)["phases"]]
        assert phases[:3] == ["orienteer.skeleton", "orienteer.orientation", "orienteer.scoring"]
        eventually(lambda: list(dict.fromkeys(tasks_of(job, events, "task-succeeded"))) == phases)

        lost = api.upload(chains("a"))
        (api.data_dir / f"storage/datasets/{lost}/table").unlink()
        failing = api.submit(lost)
        assert eventually(lambda: tasks_of(failing, events, "task-failed")) == ["orienteer.skeleton"]

    lines = [json.loads(line) for line in worker.output().splitlines() if line.startswith("{")]
    ended = [line for line in lines if line["message"] == "step.ended" and line["job_id"] == job]
    assert {f"orienteer.{line['phase']}" for line in ended} == set(phases)
    assert {line["task_id"] for line in ended} <= {event.get("uuid") for event in events}
    assert "CELERY_BROKER_URL is ignored" in api.api.output()

    family = worker.descendants()
    assert worker.stop() == 0
    eventually(lambda: not any(map(alive, family)))
    assert api.get("/readyz").json()["checks"]["workers"] is False
    assert api.get("/readyz?check=database").ok


@pytest.fixture(scope="module")
def worker(api):
    started = api.start_worker()
    api.wait_until("/readyz", started)
    return started


def test_a_long_step_shows_as_started_and_short_ones_pass_it_in_the_express_queue(api, worker):
    with watched(api.redis) as events:
        endless = api.submit(api.dataset, **ENDLESS)
        assert eventually(lambda: tasks_of(endless, events, "task-started")) == ["orienteer.sampling"]
        short = api.submit(api.dataset)
        assert (api.wait(short)["status"], api.status(endless)) == ("succeeded", "running")
        api.post(f"/v1/jobs/{endless}/cancel")
        eventually(lambda: tasks_of(short, events, "task-succeeded"))
    hosts = {event["hostname"].partition("@")[0] for event in events if short in event.get("kwargs", "")}
    assert hosts == {"express"}


@pytest.mark.parametrize("other", ["0.0.1", "99.0.0"])
def test_a_job_stays_with_another_release_until_that_has_no_worker(api, worker, other):
    def execute(statement):
        with api.database() as db:
            db.execute(sql.text(statement), {"other": other, "job": job})

    job = api.submit(api.dataset, questions={"max": 1})
    [question] = api.pending(job)
    execute("UPDATE jobs SET version = :other WHERE id = :job")
    execute("""INSERT INTO workers VALUES ('elsewhere:1', 9e9, :other, '{"orienteer-steps": 0}')""")
    with watched(api.redis) as events:
        api.post(question["callback_url"], json={"answer": "unknown"})
        eventually(lambda: len(tasks_of(job, events, "task-succeeded")) >= 2)  # offered twice, and declined
    assert (api.status(job), api.events(job, "job.restarted")) == ("queued", [])

    execute("DELETE FROM workers WHERE release = :other")
    assert api.wait(job)["status"] == "succeeded"
    assert [event["version"] for event in api.events(job, "job.restarted")] == [VERSION]
