"""What an earlier release stored opens whole. Each fixture was made by `record.py`, run with that release."""

import json
import zipfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.samples import arcs, true_answer
from tests.support.servers import Postgres
from tests.support.service import Caller, Service, checked
from tests.upgrade.record import PUBLIC_URL

FIXTURE = Path(__file__).parent / "0.1.0"
RECORDED = json.loads((FIXTURE / "replies.json").read_text())
JOBS = RECORDED["jobs"]


@pytest.fixture(scope="module", params=["folder on SQLite", "backup on PostgreSQL"])
def upgraded(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    with ExitStack() as running:
        service = running.enter_context(Service(folder, public_url=PUBLIC_URL))
        if request.param == "folder on SQLite":
            zipfile.ZipFile(FIXTURE / "folder.zip").extractall(service.data_dir)
        else:
            service.configure(database_url=running.enter_context(Postgres(folder)).new_database())
            restored = service.run("restore", FIXTURE / "backup.zip")
            assert "2 datasets and 5 jobs" in restored.stdout, restored.stderr
        service.key = RECORDED["key"]
        yield service.serve("--concurrency", 1)


def known_to(then, now):
    """`now` without the fields that were added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: known_to(then[name], now[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(known_to, then, now))
    return now


def test_every_reply_is_as_it_was(upgraded):
    for path, then in RECORDED["replies"].items():
        assert known_to(then, upgraded.fetch(path)) == then, path


def test_old_results_can_be_exported_and_viewed(upgraded):
    for name in ("search", "paper"):
        for form in ("bif", "dot", "svg"):
            reply = upgraded.get(f"/v1/jobs/{JOBS[name]}/export/{form}")
            assert reply.ok and "a1" in reply.text, reply.text
    analyst = Caller(upgraded.url, None)
    analyst.sign_in(upgraded.key)
    dataset = upgraded.fetch(f"/v1/jobs/{JOBS['search']}")["dataset"]
    pages = [f"jobs/{JOBS[name]}" for name in ("search", "paper", "clustering", "waiting")]
    pages += [f"jobs/{JOBS['waiting']}/{part}" for part in ("questions", "what-if", "downloads")]
    for page in [*pages, f"tables/{dataset}"]:
        reply = analyst.get(f"/app/{page}", allow_redirects=False)
        assert reply.status_code == 200, page


def test_a_queued_job_runs(upgraded):
    assert upgraded.wait(JOBS["queued"])["status"] == "succeeded"
    assert len(upgraded.result(JOBS["queued"])["edges"]) >= 10


def test_a_waiting_job_keeps_its_answers_and_link_and_goes_on(upgraded):
    job, expert = JOBS["waiting"], Caller(upgraded.url, None)
    [link] = RECORDED["replies"][f"/v1/jobs/{job}/links"]["items"]
    *answered, pending = RECORDED["replies"][f"/v1/jobs/{job}/questions"]["items"]
    assert pending["variables"][0] in expert.get(urlsplit(link["url"]).path).text

    answer = true_answer(pending)
    checked(expert.post(urlsplit(pending["callback_url"]).path, json=answer))
    assert upgraded.wait(job)["status"] == "waiting"
    assert len(upgraded.events(job, "job.restarted")) == 1
    given = {(each["from"], each["to"]) for each in (answer, answered[0]["answer"])}
    assert given <= arcs(upgraded.result(job))
    assert [each["answer"] for each in known_to(answered, upgraded.questions(job)[:2])] == [
        each["answer"] for each in answered
    ]
    assert expert.get(urlsplit(link["url"]).path).ok
    assert checked(upgraded.post(f"/v1/jobs/{job}/finish"))["status"] == "succeeded"
