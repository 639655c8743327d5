"""Throughput, and the API's latency under load.

Batches of Alarm jobs run on one single-threaded worker and then on two, with Redis, PostgreSQL and a shared
folder. Latency is that of GET /v1/jobs/ID from four callers who together send 100 requests a second on a
fixed schedule, counted from when each was due. The servers and the callers share the workers' cores.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import markdown_table
from benchmarks.networks import sample
from tests.support.flows import slow_callers
from tests.support.samples import ENDLESS
from tests.support.servers import Postgres, Redis
from tests.support.service import Service
from tests.support.waiting import eventually

CALLERS, RATE = 4, 100


def run(quick: bool) -> str:
    scale = 0.1 if quick else 1
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis, postgres = stack.enter_context(Redis(folder)), stack.enter_context(Postgres(folder))
        service = Service(folder, database_url=postgres.new_database(), broker_url=redis.url)
        stack.enter_context(service).start_apart(workers=1)
        dataset = service.upload(sample("alarm", 5000, 1))
        batches = {
            "Alarm, 5,000 rows": [{"dataset": dataset}] * int(50 * scale),
            "The same, with 10 resamples": [{"dataset": dataset, "resamples": 10}] * int(12 * scale),
        }
        one = [median(_jobs_a_second(service, batch) for _ in range(3)) for batch in batches.values()]
        service.start_worker().wait_for_output("The worker is ready.")
        two = [median(_jobs_a_second(service, batch) for _ in range(3)) for batch in batches.values()]
        latencies = _latencies(service, dataset, 5 * scale)
    speeds = [(name, a, b, b / a) for name, a, b in zip(batches, one, two, strict=True)]
    return "\n\n".join(
        [
            markdown_table(
                ["Each job", "Jobs a second on one worker", "On two workers", "Two against one"], speeds
            ),
            markdown_table(
                ["What else is going on", "Median time to reply, ms", "99th percentile, ms"], latencies
            ),
        ]
    )


def _jobs_a_second(service: Service, batch: list[dict]) -> float:
    for job in service.submit_batch(batch[:4]):  # each worker reads the table once
        service.wait(job)
    start = time.perf_counter()
    jobs = service.submit_batch(batch)
    for job in jobs[:-4:-1]:  # jobs end almost in order
        service.wait(job)
    eventually(
        lambda: not any(service.fetch("/v1/jobs", status=each)["items"] for each in ("queued", "running"))
    )
    assert not service.fetch("/v1/jobs", status="failed")["items"]
    return len(batch) / (time.perf_counter() - start)


def _latencies(service: Service, dataset: str, duration: float) -> list[tuple]:
    path = f"/v1/jobs/{service.wait(service.submit(dataset))['id']}"

    def measure(label: str) -> tuple:
        start = time.perf_counter()

        def call(caller: int) -> list[float]:
            times = []
            for turn in range(caller, int(RATE * duration), CALLERS):
                due = start + turn / RATE
                time.sleep(max(due - time.perf_counter(), 0))
                service.fetch(path)
                times.append(time.perf_counter() - due)
            return times

        with ThreadPoolExecutor(CALLERS) as pool:
            return label, *(
                1000 * np.percentile(np.concatenate(list(pool.map(call, range(CALLERS)))), [50, 99])
            )

    rows = [measure("The workers are idle")]
    service.submit_batch([{"dataset": dataset}] * 1000)
    rows.append(measure("Both workers are busy with a batch"))
    with slow_callers(service, service.submit(dataset, **ENDLESS)):
        rows.append(measure("The same, after 300 waiting requests and 100 stalled uploads"))
    return rows
