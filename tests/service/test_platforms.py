"""Ordinary ways to set the service up: TLS, Sentinel, a pooler, and a proxy with a path prefix."""

import re
import subprocess
import sys
from importlib.util import find_spec
from urllib.parse import urljoin, urlsplit

import pytest

from tests.support.flows import answer_by_webhook
from tests.support.processes import free_port
from tests.support.samples import arcs, chains, true_arcs
from tests.support.servers import PgBouncer, Postgres, Redis, Sentinel, certificate
from tests.support.service import Caller, Service, embedded
from tests.support.waiting import eventually

CHECK_EACH_BROKER = """
import os, sys
from orienteer.jobs.queueing import broker
from orienteer.runtime.settings import settings

for url in sys.argv[1:]:
    os.environ["ORIENTEER_BROKER_URL"] = url
    settings.cache_clear()
    broker.celery_app.cache_clear()
    try:
        print(broker.check() or "connected")
    except Exception as error:
        print(error)
"""


def brokers_say(folder, *urls):
    command = [sys.executable, "-c", CHECK_EACH_BROKER, *urls]
    return subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.STDOUT).splitlines()


def test_tls_to_redis_checks_the_certificate_and_its_name(tmp_path):
    public, key = certificate(tmp_path, "localhost")
    port = free_port()
    tls = ["--tls-port", port, "--tls-cert-file", public, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with Redis(tmp_path, ["--save", "", *tls]):
        unknown, misnamed, trusted, waived = brokers_say(
            tmp_path,
            f"rediss://localhost:{port}/0",
            f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={public}",
            f"rediss://localhost:{port}/0?ssl_ca_certs={public}",
            f"rediss://localhost:{port}/0?ssl_cert_reqs=none",
        )
    assert "certificate verify failed" in unknown and "mismatch" in misnamed
    assert trusted == waived == "connected"


def test_tls_reaches_both_the_sentinels_and_their_master(tmp_path, monkeypatch):
    public, key = certificate(tmp_path, "localhost")
    master, sentinel = free_port(), free_port()
    tls = ["--tls-cert-file", public, "--tls-key-file", key, "--tls-ca-cert-file", public]
    tls += ["--tls-auth-clients", "no", "--tls-replication", "yes", "--tls-port"]
    (tmp_path / "sentinel.conf").write_text(
        "sentinel resolve-hostnames yes\nsentinel announce-hostnames yes\n"
        f"sentinel monitor main localhost {master} 1\n"
    )
    monkeypatch.setenv("ORIENTEER_SENTINEL_MASTER", "main")
    url = f"rediss+sentinel://localhost:{sentinel}/0"
    with (
        Redis(tmp_path, ["--save", "", *tls, master]),
        Redis(tmp_path, [tmp_path / "sentinel.conf", "--sentinel", *tls, sentinel]),
    ):
        unknown, trusted = brokers_say(tmp_path, url, f"{url};{url}?ssl_ca_certs={public}")
    assert "certificate verify failed" in unknown
    assert trusted == "connected"


def test_a_password_is_never_quoted(tmp_path):
    with Redis(tmp_path, ["--save", "", "--requirepass", "hush/hush"]) as redis:
        passwords = ["hush%2Fhush", *(f"hush{mark}hush" for mark in "/?#;["), f"{redis.port}/hush"]
        encoded, *raw = brokers_say(tmp_path, *(redis.url.replace("//", f"//:{each}@") for each in passwords))
    assert encoded == "connected"
    assert len(raw) == 6 and all("%2F" in line and "hush" not in line for line in raw)


@pytest.mark.parametrize(
    ("setting", "url", "advice"),
    [
        ("storage_url", "gs://bucket/tables", "gcsfs"),
        ("broker_url", "rediscluster://127.0.0.1", "Cluster is not supported"),
        ("database_url", "postgresql://user:hush@hush@127.0.0.1/name", "%40"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_start_with_advice(tmp_path, setting, url, advice):
    if advice == "gcsfs" and find_spec(advice):
        pytest.skip("The driver is installed, so the setting can work")
    refusal = Service(tmp_path, **{setting: url}).run("worker")
    assert refusal.returncode == 1 and advice in refusal.stderr
    assert "Traceback" not in refusal.stderr and "hush" not in refusal.stderr


def test_processes_that_start_before_the_database_wait_for_it(tmp_path):
    with Postgres(tmp_path) as postgres, Service(tmp_path, database_url=postgres.new_database()) as service:
        postgres.kill()
        api, worker, unwanted = (
            service.start("api", "--port", service.port),
            *(service.start_worker() for _ in range(2)),
        )
        for process in (api, worker, unwanted):
            process.wait_for_output("Waiting for the database")
        assert "Connection refused" in worker.output()
        assert unwanted.stop() == 0
        assert service.run("migrate").returncode == 1  # a command that somebody waits for says so at once

        postgres.start()
        service.wait_until("/readyz", api, worker)
        assert service.wait(service.submit(service.upload(chains("a"))))["status"] == "succeeded"
        assert "Traceback" not in service.logs()


def test_jobs_run_through_pgbouncer_and_go_on_when_sentinel_changes_the_master(tmp_path, receiver):
    with (
        Postgres(tmp_path) as postgres,
        PgBouncer(tmp_path, postgres) as pooler,
        Sentinel(tmp_path) as sentinel,
        embedded(
            tmp_path,
            *("--concurrency", 1),
            database_url=postgres.new_database().replace(str(postgres.port), str(pooler.port)),
            broker_url=f"{sentinel.url};{sentinel.url}",
            sentinel_master=Sentinel.MASTER,
            sentinel_password=Sentinel.PASSWORD,
        ) as service,
    ):
        dataset = service.upload(chains())
        assert arcs(service.result(answer_by_webhook(service, dataset, receiver))) == true_arcs()
        assert "Traceback" not in service.logs()
        sentinel.lose_master()
        assert service.wait(service.submit(dataset))["status"] == "succeeded"


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    settings = {"public_url": "https://example.com/tools/causes/", "requests_per_second": 8}
    with embedded(tmp_path_factory.mktemp("proxied"), "--concurrency", 1, **settings) as service:
        yield service


def test_under_a_path_prefix_no_page_points_outside_it(proxied):
    submitted = proxied.post("/v1/jobs", json={"dataset": proxied.upload(chains()), "questions": {}})
    job = submitted.json()["id"]
    [question] = proxied.pending(job)
    link = proxied.post(f"/v1/jobs/{job}/links", json={"show_graph": True}).json()
    browser = Caller(proxied.url, None)
    browser.url += "/tools/causes"
    browser.sign_in(proxied.key)

    pages = [urlsplit(url).path for url in (question["callback_url"], link["url"])]
    pages += [
        f"/tools/causes/{path}" for path in ("docs", "app/", f"app/jobs/{job}", f"app/jobs/{job}/questions")
    ]
    targets = {submitted.headers["Location"]}
    for page in pages:
        reply = browser.get(proxied.url + page, headers={"Accept": "text/html"})
        assert reply.status_code == 200 and "sign-in" not in reply.url, page
        targets |= {earlier.headers["Location"] for earlier in reply.history}
        found = re.findall(r'(?:href=|src=|action=|data-\w+=|"url": )"(/[^"]*)"', reply.text)
        assert found, page
        targets |= {urljoin(page, each) for each in found}
    assert [target for target in targets if not target.startswith("/tools/causes/")] == []
    for target in (each for each in targets if re.search(r"\.(css|js|json|svg)$", each)):
        assert browser.get(proxied.url + target).ok and proxied.get(target.removeprefix("/tools/causes")).ok
    assert proxied.fetch("/openapi.json")["servers"] == [{"url": "/tools/causes"}]


def test_callers_behind_a_proxy_have_a_rate_limit_each(proxied):
    def status(trail):
        return visitor.get("/v1/callbacks/ask_0", headers={"X-Forwarded-For": trail}).status_code

    visitor = Caller(proxied.url, None)  # the addresses are only named in a header
    eventually(lambda: status("8.8.8.8, 10.0.0.2") == 429, pause=0)
    eventually(lambda: status(f"10.0.0.{free_port() % 250}, 8.8.8.8") == 429, pause=0)  # a made-up first hop
    assert {status(trail) for trail in ("8.8.4.4, 10.0.0.2", "10.1.1.1", "unknown", "") * 5} == {404}


def test_metrics_are_there_at_zero(proxied):
    metrics = proxied.get("/metrics").text.splitlines()
    for series in (
        'orienteer_jobs{status="failed"}',
        'orienteer_deliveries{status="failed"}',
        'orienteer_questions{status="expired"}',
        'orienteer_requests_total{method="POST",route="/v1/jobs",status="500"}',
    ):
        assert f"{series} 0.0" in metrics
