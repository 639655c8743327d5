"""Fills an installation and keeps it as a fixture: its data folder, a backup, and what its API replied.

Run it with the release that is to be recorded: `python -m tests.upgrade.record tests/upgrade/RELEASE`.
"""

import json
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np

from tests.support.receiver import Receiver
from tests.support.samples import chains, true_answer
from tests.support.service import Service, checked

PUBLIC_URL = "https://orienteer.example.com"
PARTS_OF_A_JOB = ("", "/result", "/questions", "/knowledge", "/audit", "/links", "/deliveries")


def mixed_table():
    """Categories, numbers, an order of states, and gaps."""
    random = np.random.default_rng(0)
    table = chains("a", rows=300)
    weight = random.normal(size=300) + 3 * (table.a1 == "yes")
    size = np.array(["low", "medium", "high"])[np.digitize(weight + random.normal(size=300), [0.5, 2.5])]
    return table.assign(weight=weight.round(2), Größe=size).mask(random.random((300, 5)) < 0.03)


def fill(service, receiver):
    def answer(question, **more):
        body = (more or true_answer(question) | {"probability": 0.9}) | {"expert": "simulated"}
        checked(service.post(question["callback_url"].removeprefix(PUBLIC_URL), json=body))

    plain, mixed = service.upload(chains("abcde", rows=600)), service.upload(mixed_table())
    statement = {"from": "a1", "to": "a2", "probability": 0.8}
    knowledge = {"statements": [statement], "forbidden": [{"from": "a3", "to": "a1"}]}
    jobs = {
        "search": service.submit(mixed, knowledge=knowledge, resamples=12, webhook=receiver.webhook),
        "paper": service.submit(plain, method="paper", questions={"max": 1}),
        "clustering": service.submit(mixed, kind="clustering", guess="a1"),
        "waiting": service.submit(plain, questions={"max": 5}, descriptions={"a1": "The first."}),
    }
    answer(*service.pending(jobs["paper"]))
    answer(*service.pending(jobs["waiting"]))
    answer(*service.pending(jobs["waiting"]), answer="unknown", comment="Ask the day shift.")
    link = {"expert": "simulated", "show_graph": True}
    checked(service.post(f"/v1/jobs/{jobs['waiting']}/links", json=link))
    assert [service.wait(job)["status"] for job in jobs.values()] == ["succeeded"] * 3 + ["waiting"]
    receiver.wait_for("job.succeeded")

    service.workers[0].stop()
    jobs["queued"] = service.submit(plain, resamples=12)
    paths = [f"/v1/datasets/{dataset}" for dataset in (plain, mixed)]
    paths += [
        f"/v1/jobs/{job}{part}" for name, job in jobs.items() if name != "queued" for part in PARTS_OF_A_JOB
    ]
    replies = {path: reply.json() for path in paths if (reply := service.get(path)).ok}
    return {"key": service.key, "jobs": jobs, "replies": replies}


def record(target):
    with (
        tempfile.TemporaryDirectory() as folder,
        Receiver() as receiver,
        Service(Path(folder), public_url=PUBLIC_URL) as service,
    ):
        service.start_apart()
        service.key = service.client("bakery").key
        (target / "replies.json").write_text(json.dumps(fill(service, receiver)))
        assert service.run("backup", target / "backup.zip").returncode == 0
        service.api.stop()
        with closing(sqlite3.connect(service.data_dir / "records.db")) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with zipfile.ZipFile(target / "folder.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in (service.data_dir / "records.db", *(service.data_dir / "storage").rglob("*")):
                archive.write(file, file.relative_to(service.data_dir))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
