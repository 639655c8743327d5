import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from orienteer.learning import learn
from tests.support.samples import ENDLESS, arcs, chains, true_answer, true_arcs
from tests.support.service import problem
from tests.support.waiting import eventually

KNOWLEDGE = {"statements": [{"from": "a1", "to": "a2", "probability": 0.9, "expert": "Maintenance"}]}


def test_a_table_comes_raw_or_in_a_form_or_in_chunks(service):
    content = chains().to_csv(index=False).encode()
    replies = [
        service.post(
            "/v1/datasets?name=plant.csv",
            data=content,
            headers={"Content-Type": "application/x-www-form-urlencoded"},
        ),
        service.post("/v1/datasets", files={"file": ("plant.csv", content)}),
        service.post("/v1/datasets?name=plant.csv", data=iter([content[:999], content[999:]])),
    ]
    for reply in replies:
        dataset = reply.json()
        assert reply.status_code == 201
        assert (dataset["name"], dataset["rows"], len(dataset["columns"])) == ("plant.csv", 2000, 9)
        assert dataset["sha256"] == hashlib.sha256(content).hexdigest()
        assert service.fetch(reply.headers["Location"]) == dataset


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"a,b\n" + b"x,y\n" * 9 + b"x,y,z\n", "11")])
def test_an_empty_or_ragged_file_is_refused_and_leaves_nothing(service, content, cause):
    before = service.fetch("/v1/datasets", limit=1)["items"]
    assert cause in problem(service.post("/v1/datasets", data=content), 422)
    assert service.fetch("/v1/datasets", limit=1)["items"] == before


@pytest.mark.parametrize("options", [{"method": "paper"}, {"method": "search"}, {"resamples": 25, "seed": 3}])
def test_a_job_gives_the_result_of_the_library(service, chain_dataset, options):
    job = service.submit(chain_dataset, knowledge=KNOWLEDGE, **options)
    result = service.result(job)
    assert result["edges"] == learn(chains(), KNOWLEDGE, **options).to_dict()["edges"]
    assert result["provisional"] is False
    assert service.wait(job).items() >= {"status": "succeeded", "progress": 1}.items()
    assert service.questions(job) == []


CYCLE = [{"from": cause, "to": effect} for cause, effect in (("a1", "a2"), ("a2", "a3"), ("a3", "a1"))]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"knowledge": {"statements": [{"from": "a1", "to": "a22"}]}}, "a22"),
        ({"knowledge": {"statements": CYCLE}}, "a3"),
        (
            {"knowledge": {"statements": [CYCLE[0] | {"probability": 1.5}]}},
            "knowledge.statements.0.probability",
        ),
        ({"descriptions": {"zz": "Not a column"}}, "zz"),
        ({"method": "guess"}, "method"),
        ({"kind": ["structure"]}, "kind"),
        ({"questons": {}}, "questons"),
        ({"webhook": {"url": "ftp://127.0.0.1/", "secret": "whsec_" + "c2VjcmV0" * 4}}, "http or https"),
        ({"webhook": {"url": "http://127.0.0.1/", "secret": "whsec_"}}, "webhook.secret"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(service, chain_dataset, body, cause):
    assert cause in problem(service.post("/v1/jobs", json={"dataset": chain_dataset} | body), 422)


def test_a_table_that_the_learner_cannot_use_fails_its_job_with_the_cause(service, receiver):
    job = service.submit(service.upload(b"a,b\n" + b"x,y\n" * 20), webhook=receiver.webhook)
    failed = receiver.wait_for("job.failed", job)["data"]
    assert "column" in failed["error"]
    assert failed["error"] in problem(service.get(f"/v1/jobs/{job}/result"), 409)


def test_cancelling_stops_running_work_and_frees_the_worker(service, chain_dataset, receiver):
    job = service.submit(chain_dataset, webhook=receiver.webhook, **ENDLESS)
    eventually(lambda: service.status(job) == "running")
    assert service.fetch(f"/v1/jobs/{job}", wait=0.1)["status"] == "running"
    assert "no result yet" in problem(service.get(f"/v1/jobs/{job}/result"), 409)
    for _ in range(2):
        assert service.post(f"/v1/jobs/{job}/cancel").json()["status"] == "cancelled"
    receiver.wait_for("job.cancelled", job)
    assert "cancelled" in problem(service.post(f"/v1/jobs/{job}/finish"), 409)
    eventually(lambda: any(job in line and "step.ended" in line for line in service.logs().splitlines()))


def test_a_repeated_submission_makes_one_job(service, chain_dataset):
    def submit(seed):
        body = {"dataset": chain_dataset, "seed": seed}
        return service.post("/v1/jobs", json=body, headers={"Idempotency-Key": "monthly run"})

    with ThreadPoolExecutor(6) as pool:
        assert len({reply.json()["id"] for reply in pool.map(submit, [1] * 6)}) == 1
    assert "different request" in problem(submit(2), 409)


def test_a_repeated_upload_makes_one_dataset(service):
    content, headers = chains("a").to_csv(index=False), {"Idempotency-Key": "monthly table"}
    first, second = (service.post("/v1/datasets", data=content, headers=headers).json() for _ in range(2))
    assert first == second


def test_a_batch_is_taken_whole_or_not_at_all_and_is_listed_in_pages(service):
    dataset = service.upload(chains("a"))
    bodies = [{"dataset": dataset, "seed": seed} for seed in range(7)]
    refused = service.post("/v1/jobs/batch", json={"jobs": [*bodies, {"dataset": dataset, "alpha": 7}]})
    assert "jobs.7.alpha" in problem(refused, 422)
    jobs = service.submit_batch(bodies)
    listed, cursor = [], None
    for size in (3, 3, 1):
        page = service.fetch("/v1/jobs", dataset=dataset, limit=3, cursor=cursor)
        assert len(page["items"]) == size
        listed, cursor = listed + [job["id"] for job in page["items"]], page["next"]
    assert (listed, cursor) == (jobs[::-1], None)
    assert {service.wait(job)["status"] for job in jobs} == {"succeeded"}
    assert service.fetch("/v1/jobs", dataset=dataset, status="failed")["items"] == []


def test_the_audit_trail_is_enough_to_reproduce_the_graph(service, chain_dataset):
    job = service.submit(chain_dataset, knowledge=KNOWLEDGE, seed=5, questions={"max": 9})
    while pending := service.pending(job):
        service.post(pending[0]["callback_url"], json=true_answer(pending[0]) | {"expert": "Bo"})
    audit = service.fetch(f"/v1/jobs/{job}/audit")
    assert audit["dataset"]["sha256"] == hashlib.sha256(chains().to_csv(index=False).encode()).hexdigest()
    assert audit["events"][0].keys() >= {"time", "key_id", "request_id", "version"}
    assert {event["answer"]["expert"] for event in service.events(job, "question.answered")} == {"Bo"}

    again = service.submit(
        **audit["request"]
        | {"questions": None, "knowledge": audit["request"]["knowledge"] | {"answers": audit["answers"]}}
    )
    assert arcs(service.result(again)) == arcs(service.result(job)) == true_arcs()


def test_deleting_removes_every_trace_from_the_disk(service):
    marker = "confidential_diagnosis"
    dataset = service.upload(chains("a").rename(columns={"a1": marker}))
    job = service.submit(dataset, questions={"max": 1})
    [question] = service.pending(job)

    def traces():
        files = [
            path for path in service.data_dir.rglob("*") if path.is_file() and path.parent.name != "broker"
        ]
        return [
            path
            for path in files
            if job in str(path)
            or dataset in str(path)
            or (path.name.startswith("records") and marker.encode() in path.read_bytes())
        ]

    assert traces()
    assert job in problem(service.delete(f"/v1/datasets/{dataset}"), 409)
    assert service.delete(f"/v1/datasets/{dataset}?cascade=true").status_code == 204
    assert traces() == []
    problem(service.get(f"/v1/jobs/{job}"), 404)
    problem(service.post(question["callback_url"], json={"answer": "unknown"}), 404)
