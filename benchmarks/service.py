"""What the embedded service adds to a small job.

Alarm at 5,000 rows, over HTTP on a warm `orienteer serve`. A job is timed from submission until its result
has been fetched, and an answer from its POST until the next question's webhook arrives. Figures are medians.
The waiting jobs are copies of one real one, written straight into the database.
"""

import queue
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import expert
from benchmarks.harness import markdown_table, seconds
from benchmarks.networks import network, sample
from orienteer.learning import learn
from tests.support.crowd import copy_waiting_job
from tests.support.receiver import Receiver
from tests.support.service import Service, checked, embedded


def run(quick: bool) -> str:
    frame, budget, crowd = sample("alarm", 5000, 1), 0.5 if quick else 3, 100 if quick else 10_000
    rows = []
    with tempfile.TemporaryDirectory() as folder, embedded(Path(folder)) as service:
        dataset = service.upload(frame)

        def job_seconds(method: str) -> float:
            service.result(service.submit(dataset, method=method))
            return seconds(lambda: service.result(service.submit(dataset, method=method)), budget)

        for method in ("search", "paper"):
            learn(frame, method=method)
            alone = seconds(lambda method=method: learn(frame, method=method).to_dict(), budget / 3)
            served = job_seconds(method)
            rows += [
                (f"From submitting a `{method}` job to having its result", served),
                ("The part of that which the service adds to the library's time", served - alone),
                (
                    "From an answer to the webhook of the next question",
                    _question_seconds(service, dataset, method),
                ),
            ]
        copy_waiting_job(service, service.wait(service.submit(dataset, questions={}))["id"], crowd)
        rows.append((f"A `search` job, while {crowd:,} other jobs wait for answers", job_seconds("search")))
    return markdown_table(["What is timed", "Seconds"], rows)


def _question_seconds(service: Service, dataset: str, method: str) -> float:
    arrivals: queue.Queue = queue.Queue()
    truth, random, times = network("alarm").arcs, np.random.default_rng(0), []
    with Receiver() as receiver:
        receiver.respond = lambda message: arrivals.put(message) or 204
        for _ in range(3):
            service.submit(dataset, method=method, questions={"max": 10}, webhook=receiver.webhook)
            message = arrivals.get(timeout=60)
            while message["type"] == "question.created":
                question = message["data"]
                answer = expert.answer(truth, tuple(question["variables"]), 1, random)
                start = time.perf_counter()
                checked(service.post(question["callback_url"], json=answer))
                message = arrivals.get(timeout=60)
                if message["type"] == "question.created":
                    times.append(time.perf_counter() - start)
    return statistics.median(times)
