"""Puts jobs with questions through a service while its parts are killed or frozen. Nothing may be lost.

The simulated expert hears of questions only by webhook, and the caller repeats a request only until it is
accepted. Each graph is compared with that of the same job in a run without faults.
"""

import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import requests

from tests.support.receiver import Receiver
from tests.support.samples import chains, true_answer
from tests.support.service import checked
from tests.support.waiting import eventually

SETTINGS = {"lease_seconds": 2, "webhook_timeout_seconds": 1, "webhook_retry_seconds": 0.1}
PATIENCE_SECONDS = 600
VARIANTS = 84  # of a job's body. Each is run once without faults, and stands for all its copies.
FREEZES = "frozen"


def embedded_faults(service):
    def kill_everything():
        service.server.kill()
        for message in (service.data_dir / "broker").iterdir():
            message.unlink()
        service.server.start()

    def parts():
        """The API's processes and the worker's."""
        children = psutil.Process(service.server.popen.pid).children()
        api = [child for child in children if _is_api(child)]
        return [
            [each for child in group for each in (child, *child.children(recursive=True))]
            for group in (api, set(children) - set(api))
        ]

    return {
        "worker": lambda: _kill(parts()[1]),
        f"worker, {FREEZES}": lambda: _freeze(parts()[1], lambda: _another_job_ends(service)),
        "API": lambda: _kill(parts()[0]),
        "the whole service, losing its messages": kill_everything,
    }


def production_faults(service, servers):
    workers = itertools.cycle(service.workers)

    def family(worker):
        return [psutil.Process(worker.popen.pid), *worker.descendants()]

    def freeze_a_worker():
        assert all(worker.check() for worker in service.workers)
        _freeze(family(next(workers)), lambda: _another_job_ends(service))

    return {
        "worker": lambda: _restart(next(workers)),
        f"worker, {FREEZES}": freeze_a_worker,
        "API": lambda: _restart(service.api),
        "Redis, losing its data": lambda: _restart(servers.redis),
        "PostgreSQL": lambda: _restart(servers.postgres),
    }


def fault_run(service, faults, jobs, rounds, seed=0):
    """Apply each fault `rounds` times. Returns counts of what happened, or fails an assertion."""
    chance = random.Random(seed)
    datasets = [service.upload(chains(seed=number)) for number in range(5)]
    bodies = [_body(number, datasets) for number in range(jobs)]
    with _Run(service, "calm") as calm:
        expected = [
            service.result(job) for job in calm.finish([calm.submit(body) for body in bodies[:VARIANTS]])
        ]

    schedule = [name for _ in range(rounds) for name in chance.sample(list(faults), len(faults))]
    with _Run(service, "faulty", chance) as run:
        submissions = []
        for turn, name in enumerate(schedule):
            service.wait_until("/readyz")
            heard = len(run.receiver.attempts)
            submissions += map(
                run.submit, bodies[jobs * turn // len(schedule) : jobs * (turn + 1) // len(schedule)]
            )
            eventually(lambda heard=heard: len(run.receiver.attempts) > heard, PATIENCE_SECONDS)
            time.sleep(chance.uniform(0, 0.3))  # strike while jobs, answers and webhooks are all under way
            faults[name]()
        ids = run.finish(submissions)

    stored = sum(len(service.fetch("/v1/jobs", dataset=dataset, limit=1000)["items"]) for dataset in datasets)
    assert stored == jobs + len(expected), "a job was lost or doubled"
    for job, undisturbed in zip(ids, itertools.cycle(expected)):
        assert service.result(job)["edges"] == undisturbed["edges"], f"{job} has another graph"
        _check_history(service, job, run)
    return {
        "jobs": jobs,
        "answers": len(run.accepted),
        "webhooks": len({message["id"] for message in run.receiver.messages}),
        "kills": sum(FREEZES not in name for name in schedule),
        "freezes": sum(FREEZES in name for name in schedule),
        "steps run again": sum(len(service.events(job, "step.retried")) for job in ids),
        **run.counts,
    }


def _body(position, datasets):
    number = position % VARIANTS
    statement = {"from": "a2", "to": "a1", "probability": 0.55 + number % 4 / 10}
    return {
        "dataset": datasets[number % len(datasets)],
        "name": str(position),
        "method": "paper" if number % 3 == 0 else "search",
        "resamples": 20 if number % 7 == 1 else 0,
        "seed": number,
        "knowledge": {"statements": [statement]},
        "questions": {"max": 2},
    }


def _check_history(service, job, run):
    questions = service.questions(job)
    assert questions, f"{job} asked nothing"
    for question in questions:
        assert question["answer"].items() >= run.accepted[question["id"]].items(), "an answer was lost"
    once = sorted(question["id"] for question in questions)
    assert sorted(event["question"] for event in service.events(job, "question.answered")) == once
    assert len(service.events(job, "job.succeeded")) == 1
    deliveries = service.deliveries(job)
    assert sorted(delivery["subject"] for delivery in deliveries) == sorted([job, *once])
    arrived = {message["id"] for message in run.receiver.messages}
    assert {delivery["id"] for delivery in deliveries} <= arrived, "a webhook never arrived"


class _Run:
    """A caller and an expert. Given `chance`, the receiver often fails or hangs."""

    def __init__(self, service, name, chance=None):
        self.service, self.name, self.chance = service, name, chance
        self.receiver, self.callers = Receiver(), ThreadPoolExecutor(8)
        self.receiver.respond = self._receive
        self.accepted, self.answering = {}, []
        self.counts = Counter({"requests repeated": 0, "webhooks refused": 0, "webhooks left hanging": 0})
        self.over = False

    def __enter__(self):
        self.receiver.__enter__()
        return self

    def __exit__(self, *_):
        self.over = True
        self.receiver.__exit__()
        self.callers.shutdown(cancel_futures=True)

    def submit(self, body):
        headers = {"Idempotency-Key": f"{self.name}-{body['name']}"}
        return self.callers.submit(
            self._insist, "/v1/jobs", body | {"webhook": self.receiver.webhook}, headers
        )

    def finish(self, submissions):
        ids = [submission.result()["id"] for submission in submissions]

        def all_ended():
            for answer in list(self.answering):
                assert not answer.done() or answer.result() is None
            assert not self.receiver.received("job.failed")
            return {message["data"]["id"] for message in self.receiver.received("job.succeeded")} == set(ids)

        while not all_ended():  # for as long as it gets on
            heard = len(self.receiver.messages)
            eventually(lambda n=heard: all_ended() or len(self.receiver.messages) > n, PATIENCE_SECONDS, 0.2)
            time.sleep(0.2)
        self.service.wait_until("/readyz")
        eventually(lambda: all(answer.done() for answer in self.answering))
        return ids

    def _receive(self, message):
        luck = self.chance.random() if self.chance else 1
        if luck < 0.05:
            self.counts["webhooks left hanging"] += 1
            time.sleep(SETTINGS["webhook_timeout_seconds"] + 0.5)
            return 504
        if luck < 0.25:
            self.counts["webhooks refused"] += 1
            return 500
        if message["type"] == "question.created":
            self.answering.append(self.callers.submit(self._answer, message["data"]))
        return 204

    def _answer(self, question):
        answer = true_answer(question) | {"probability": 0.9}
        self._insist(question["callback_url"], answer, {})
        self.accepted[question["id"]] = answer

    def _insist(self, url, body, headers):
        def accepted():
            assert not self.over
            with suppress(requests.RequestException):
                response = self.service.post(url, json=body, headers=headers)
                if response.status_code != 503:
                    return checked(response)
            self.counts["requests repeated"] += 1
            return None

        return eventually(accepted, PATIENCE_SECONDS, pause=0.3)


def _freeze(processes, meanwhile):
    """SIGSTOP, until the rest of the service has gone on without them and their leases are lost."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.suspend()
    try:
        meanwhile()
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def _another_job_ends(service):
    """It is another tenant's, so it does not wait for the run's backlog. A lease runs out meanwhile."""
    if not hasattr(service, "bystander"):
        service.bystander = service.client("bystander")
    caller = service.bystander
    assert caller.wait(caller.submit(caller.upload(chains("a"))))["status"] == "succeeded"
    time.sleep(SETTINGS["lease_seconds"])


def _restart(process):
    process.kill()
    time.sleep(0.5)
    process.start()


def _is_api(process):
    """Whether it is gunicorn's master: only that has a child with children."""
    with suppress(psutil.NoSuchProcess):
        return any(child.children() for child in process.children())


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
