"""An API and two workers on Redis, PostgreSQL and S3, sharing no disk."""

import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from orienteer.learning import learn
from tests.support import faults
from tests.support.flows import answer_by_webhook, race_two_answers
from tests.support.panels import race_a_panel
from tests.support.samples import arcs, chains, true_answer, true_arcs
from tests.support.servers import production
from tests.support.service import Service, problem
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def cluster(servers, tmp_path_factory):
    with production(servers, tmp_path_factory.mktemp("cluster"), **faults.SETTINGS) as service:
        service.dataset = service.upload(chains())
        yield service


def test_true_answers_to_webhooks_lead_to_the_true_graph(cluster, receiver):
    job = answer_by_webhook(cluster, cluster.dataset, receiver)
    assert arcs(cluster.result(job)) == true_arcs()
    assert b"a1" in cluster.get(f"/v1/jobs/{job}/export/bif").content


def test_one_jobs_resamples_spread_over_the_workers(cluster):
    job = cluster.submit(cluster.dataset, resamples=320)
    assert cluster.result(job)["edges"] == learn(chains(), resamples=320).to_dict()["edges"]
    for worker in cluster.workers:
        assert any(job in line and "resampling" in line for line in worker.output().splitlines())


def test_two_answers_that_race_leave_one_winner(cluster):
    race_two_answers(cluster, cluster.dataset)


def test_simultaneous_answers_and_corrections_are_all_kept(cluster):
    race_a_panel(cluster, cluster.dataset)


def test_twin_submissions_make_one_job(cluster):
    def submit(_):
        return cluster.post(
            "/v1/jobs", json={"dataset": cluster.dataset}, headers={"Idempotency-Key": "twin"}
        )

    with ThreadPoolExecutor(6) as pool:
        assert len({reply.json()["id"] for reply in pool.map(submit, range(6))}) == 1


def test_text_that_postgresql_cannot_hold_is_no_failure(cluster):
    problem(cluster.get("/v1/jobs/job%00"), 404)
    problem(cluster.post("/v1/callbacks/ask%00"), 404)
    problem(cluster.post("/v1/jobs", json={"dataset": cluster.dataset, "name": "a\0"}), 422)
    assert (
        cluster.post("/v1/datasets?name=a%00b", data=chains("a").to_csv(index=False)).json()["name"] == "ab"
    )
    assert (
        cluster.wait(cluster.submit(cluster.dataset, descriptions={"a1": "\0"}, questions={}))["error"]
        is None
    )


def test_deleting_removes_the_objects_from_the_bucket(cluster, servers):
    dataset = cluster.upload(chains("a"))
    job = cluster.wait(cluster.submit(dataset, questions={}))["id"]
    folders = [f"{cluster.prefix}/datasets/{dataset}/", f"{cluster.prefix}/jobs/{job}/"]
    assert all(map(servers.s3.keys, folders))
    assert cluster.delete(f"/v1/datasets/{dataset}?cascade=true").ok
    assert not any(map(servers.s3.keys, folders))


def test_a_missing_bucket_shows_in_readiness(servers, tmp_path):
    with servers.installation(tmp_path, storage_url="s3://absent/prefix") as service:
        assert service.start_apart(workers=0).get("/readyz").json()["checks"]["storage"] is False


def test_a_job_is_accepted_while_the_broker_is_down(cluster, servers):
    servers.redis.kill()
    checks = cluster.get("/readyz").json()["checks"]
    job = cluster.submit(cluster.dataset)
    servers.redis.start()
    assert (checks["broker"], checks["database"]) == (False, True)
    assert cluster.wait(job)["status"] == "succeeded"


def test_a_caller_is_told_to_retry_while_the_database_is_down(cluster, servers):
    servers.postgres.kill()
    refusal, readiness, liveness = map(cluster.get, ("/v1/jobs", "/readyz", "/healthz"))
    servers.postgres.start()
    assert "database" in problem(refusal, 503)
    assert (readiness.json()["checks"]["database"], liveness.status_code) == (False, 200)
    eventually(lambda: cluster.get("/readyz").ok)


def test_a_backup_of_a_running_service_restores_elsewhere_and_its_jobs_go_on(cluster, servers, tmp_path):
    other = cluster.client("other")
    job = other.submit(other.upload(chains()), questions={"max": 1})
    [question], before = other.pending(job), other.result(job)
    assert cluster.run("backup", tmp_path / "first.zip").returncode == 0
    assert stat.S_IMODE((tmp_path / "first.zip").stat().st_mode) == 0o600

    with Service(tmp_path / "embedded") as restored:
        (tmp_path / "torn.zip").write_bytes((tmp_path / "first.zip").read_bytes()[:-200])
        assert "not a whole" in restored.run("restore", tmp_path / "torn.zip").stderr
        assert restored.run("restore", tmp_path / "first.zip").returncode == 0
        assert "not empty" in restored.run("restore", tmp_path / "first.zip").stderr
        restored.serve("--concurrency", 1).key = other.key
        assert restored.result(job) == before
        answer = true_answer(question)
        assert restored.post(question["callback_url"].removeprefix(cluster.url), json=answer).ok
        assert (answer["from"], answer["to"]) in arcs(restored.result(job))
        saved = restored.run("backup", tmp_path / "second.zip")

    back = servers.installation(tmp_path / "back")
    assert back.run("restore", tmp_path / "second.zip").stdout.split()[1:5] == saved.stdout.split()[1:5]
    assert servers.s3.keys(f"{back.prefix}/datasets/{cluster.dataset}/")


def test_nothing_is_lost_when_workers_api_redis_and_postgresql_are_killed(cluster, servers):
    assert (
        faults.fault_run(cluster, faults.production_faults(cluster, servers), jobs=20, rounds=1)["answers"]
        >= 20
    )
