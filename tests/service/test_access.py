import json
import re

import pytest

from tests.support.samples import chains, true_answer
from tests.support.service import Caller, problem

OPEN_TO_ALL = {"/healthz", "/readyz", "/metrics", "/v1/callbacks/{token}"}
SOUND_BODIES = {
    "webhook": {"url": "http://127.0.0.1/", "secret": "whsec_" + "c2VjcmV0" * 4},
    "questions": {"variables": ["a1", "a2"]},
    "assign": {"rows": [{"a1": "yes"}]},
    "effect": {"cause": "a1", "outcome": "a2"},
    "drivers": {"outcome": "a2"},
    "query": {"target": "a1"},
    "compare": {"reference": {"edges": []}},
}


@pytest.fixture(scope="module")
def operations(service):
    paths = service.fetch("/openapi.json")["paths"]
    return [(method, path) for path in paths for method in paths[path] if method != "parameters"]


@pytest.fixture
def owned(service, chain_dataset, receiver):
    """A real id for each path parameter."""
    job = service.submit(chain_dataset, questions={"experts": 2}, webhook=receiver.webhook)
    answered = service.post(service.pending(job)[-1]["callback_url"], json={"answer": "unknown"}).json()
    service.wait(job)
    return {
        "answer_id": answered["answers"][0]["id"],
        "dataset_id": chain_dataset,
        "job_id": job,
        "delivery_id": receiver.wait_for("question.created", job)["id"],
        "link_id": service.post(f"/v1/jobs/{job}/links").json()["id"],
        "format": "dot",
    }


@pytest.mark.parametrize("key", [None, "wrong", "ori_" + "0" * 48, "\xff"])
def test_every_route_refuses_a_caller_without_a_key(service, operations, owned, key):
    guarded = [(method, path) for method, path in operations if path not in OPEN_TO_ALL]
    assert len(guarded) > 30
    for method, path in guarded:
        response = Caller(service.url, key).request(method, path.format(**owned))
        assert "key" in problem(response, 401)
        assert response.headers["WWW-Authenticate"].lower() == "bearer"


def test_every_route_hides_one_tenant_from_another(service, stranger, operations, owned):
    for method, path in operations:
        if "_id}" in path:
            body = SOUND_BODIES.get(path.rpartition("/")[2], {})
            problem(stranger.request(method, path.format(**owned), json=body), 404)
    for listing in ("/v1/jobs", "/v1/datasets", f"/v1/jobs?dataset={owned['dataset_id']}"):
        assert owned["dataset_id"] not in stranger.get(listing).text
    problem(stranger.post("/v1/jobs", json={"dataset": owned["dataset_id"]}), 404)
    own_job = stranger.submit(stranger.upload(chains("a")))
    stranger.wait(own_job)
    problem(stranger.post(f"/v1/jobs/{own_job}/compare", json={"job": owned["job_id"]}), 404)
    problem(stranger.post(f"/v1/jobs/{own_job}/deliveries/{owned['delivery_id']}/redeliver"), 404)
    problem(stranger.delete(f"/v1/jobs/{own_job}/links/{owned['link_id']}"), 404)
    problem(stranger.delete(f"/v1/jobs/{own_job}/answers/{owned['answer_id']}"), 404)
    assert service.status(owned["job_id"]) == "waiting"


def test_a_key_is_stored_hashed_and_ends_when_revoked(service):
    caller = service.client("finance")
    assert caller.fetch("/v1/jobs")["items"] == []
    assert all(caller.key.encode() not in path.read_bytes() for path in service.data_dir.glob("records.db*"))
    listing = service.run("keys", "list", "--json").stdout
    assert caller.key not in listing
    [key] = [key for key in json.loads(listing) if key["tenant"] == "finance"]
    assert service.run("keys", "revoke", key["id"]).returncode == 0
    assert "revoked" in problem(caller.get("/v1/jobs"), 401)


def test_no_secret_reaches_a_reply_or_the_log(service, receiver, owned):
    job = f"/v1/jobs/{owned['job_id']}"
    [question], [link] = service.pending(owned["job_id"]), service.fetch(f"{job}/links")["items"]
    token = question["callback_url"].rpartition("/")[2]
    problem(Caller(service.url, token).get(job), 401)
    for url in (question["callback_url"], link["url"], question["callback_url"] + "/mistyped"):
        service.get(url)
    service.post(question["callback_url"], json=true_answer(question))
    service.wait(owned["job_id"])
    for path in ("/v1/jobs", job, f"{job}/audit", f"{job}/deliveries", f"{job}/questions"):
        assert receiver.secret[6:] not in service.get(path).text
    for secret in (token, link["url"].rpartition("/")[2], receiver.secret[6:], service.key):
        assert secret not in service.logs() + service.get("/metrics").text


def test_log_lines_are_json_with_the_ids_of_request_and_job(service, chain_dataset):
    response = service.post("/v1/jobs", json={"dataset": chain_dataset}, headers={"X-Request-Id": "trace-7"})
    job = service.wait(response.json()["id"])["id"]
    assert response.headers["X-Request-Id"] == "trace-7"
    lines = [json.loads(line) for line in service.logs().splitlines() if job in line]
    assert lines[0].keys() >= {"time", "level", "message", "job_id"}
    assert "job.submitted" in {line["message"] for line in lines if line.get("request_id") == "trace-7"}
    assert "skeleton" in {line.get("phase") for line in lines}


def test_metrics_count_requests_jobs_and_workers(service, chain_dataset):
    service.wait(service.submit(chain_dataset))
    metrics = Caller(service.url, None).get("/metrics").text
    assert re.search(
        r'orienteer_requests_total\{method="POST",route="/v1/jobs",status="202"\} [1-9]', metrics
    )
    assert re.search(r'orienteer_jobs\{status="succeeded"\} [1-9]', metrics)
    assert "orienteer_workers 1.0" in metrics
