"""Clustering jobs on a real service."""

import io

import numpy as np
import pandas as pd
import pytest

from orienteer.partitions import cluster
from orienteer.tables import read_table
from tests.support.service import checked
from tests.support.waiting import eventually


def customers(rows=200):
    random = np.random.default_rng(0)
    trade = np.arange(rows) % 2 == 0
    frame = pd.DataFrame(
        {"spend": random.normal(50 + 40 * trade, 5), "visits": random.normal(20 - 9 * trade, 1)}
    )
    frame["segment"] = np.where(trade, "trade", "retail")
    frame.loc[0, "segment"], frame.loc[1, "segment"], frame.loc[2, "spend"] = "retail", None, None
    return frame


@pytest.fixture(scope="module")
def dataset(service):
    return service.upload(customers())


@pytest.fixture(scope="module")
def job(service, dataset):
    job = service.submit(dataset, kind="clustering", guess="segment")
    assert service.wait(job)["status"] == "succeeded"
    return job


def test_a_job_gives_the_librarys_result(service, job):
    result = service.result(job)
    local = cluster(read_table(customers().to_csv(index=False).encode()), "segment").to_dict()
    assert result == local | {"timings": result["timings"], "provisional": False}
    assert [(row["row"], row["from"]) for row in result["guess"]["moved"]] == [(1, "retail")]


def test_a_job_with_a_partition_for_a_guess_ends_with_a_webhook(service, dataset, receiver):
    job = service.submit(
        dataset, kind="clustering", guess=[[1, 3], [2, 4]], sweeps=20, webhook=receiver.webhook
    )
    assert receiver.wait_for("job.succeeded", job)["data"]["kind"] == "clustering"
    assert service.result(job)["guess"]["unassigned"] == 196


def test_a_long_job_shows_progress_and_can_be_cancelled(service):
    job = service.submit(service.upload(customers(5000)), kind="clustering", sweeps=100_000)
    eventually(lambda: service.fetch(f"/v1/jobs/{job}")["progress"] > 0)
    checked(service.post(f"/v1/jobs/{job}/cancel"))
    assert service.wait(job)["status"] == "cancelled"


def test_the_labels_make_a_dataset_that_a_structure_job_can_use(service, dataset, job):
    labelled = checked(service.post(f"/v1/jobs/{job}/labels"))
    assert labelled["derived_from"] == dataset
    assert labelled["columns"][-1].items() >= {"name": "cluster", "kind": "categorical"}.items()
    edges = service.result(service.submit(labelled["id"], columns=["cluster", "spend", "visits"]))["edges"]
    assert {frozenset((edge["from"], edge["to"])) for edge in edges} >= {
        frozenset(("cluster", "spend")),
        frozenset(("cluster", "visits")),
    }
    assert service.post(f"/v1/jobs/{job}/labels", json={"column": "spend"}).status_code == 409


def test_the_labels_download_as_csv(service, job):
    frame = pd.read_csv(io.BytesIO(service.get(f"/v1/jobs/{job}/labels").content))
    assert frame.cluster.tolist() == service.result(job)["labels"]
    assert frame.row[frame.moved].tolist() == [1]


def test_a_structure_job_has_no_labels(service, dataset):
    assert service.post(f"/v1/jobs/{service.submit(dataset)}/labels").status_code == 409


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"guess": "segmnet"}, "guess"),
        ({"guess": [1, 2]}, "guess"),
        ({"trust": 1}, "trust"),
        ({"questions": {}}, "questions"),
    ],
)
def test_a_bad_job_is_refused_at_submission(service, dataset, body, field):
    response = service.post("/v1/jobs", json={"dataset": dataset, "kind": "clustering", **body})
    assert response.status_code == 422
    assert response.json()["errors"][0]["field"] == field


def test_a_guess_that_only_the_cells_rule_out_fails_the_job_with_its_cause(service, dataset):
    ended = service.wait(service.submit(dataset, kind="clustering", guess="visits"))
    assert ended["status"] == "failed"
    assert "limit is 100" in ended["error"]


def test_a_copy_with_the_labels_can_be_named_and_finds_a_free_column(service, job):
    body = {"name": "Segments", "values": "names"}
    first = checked(service.post(f"/v1/jobs/{job}/labels", json=body))
    assert (first["name"], set(first["columns"][-1]["states"])) == ("Segments", {"retail", "trade"})
    path, once = f"/v1/jobs/{job}/labels", {"Idempotency-Key": "one copy"}
    assert len({service.post(path, headers=once).headers["Location"] for _ in range(2)}) == 1
    again = service.submit(first["id"], kind="clustering", guess="segment", columns=["spend", "visits"])
    service.wait(again)
    assert checked(service.post(f"/v1/jobs/{again}/labels"))["columns"][-1]["name"] == "cluster_2"


def test_blank_lines_put_no_record_beside_the_wrong_cluster(service):
    frame = customers().assign(customer_id=[f"C{number}" for number in range(200)])
    lines = frame.to_csv(index=False).splitlines()
    text = "\n".join([*lines[:4], "", *lines[4:90], "", *lines[90:]])
    job = service.submit(service.upload(text.encode()), kind="clustering", guess="segment")
    assert service.result(job)["guess"]["moved"][0]["id"] == "C0"
    labels = pd.read_csv(io.BytesIO(service.get(f"/v1/jobs/{job}/labels").content))
    assert frame.merge(labels, on="customer_id").cluster_name.tolist() == ["trade", "retail"] * 100


def test_new_rows_are_assigned_from_json_or_from_a_dataset(service, dataset, job):
    def assigned(**body):
        return service.post(f"/v1/jobs/{job}/assign", json=body)

    rows = [{"spend": 91, "visits": 11.5}, {"spend": "48.5", "visits": None}]
    assert [each["cluster_name"] for each in checked(assigned(rows=rows))["items"]] == ["trade", "retail"]
    assert [each["cluster"] for each in checked(assigned(dataset=dataset))["items"]] == service.result(job)[
        "labels"
    ]
    assert "visits" in assigned(rows=[{"spend": 3}]).json()["detail"]
    assert assigned(rows=[{"spend": [1], "visits": {"a": 1}}]).status_code == 422
    assert assigned().status_code == 422
    assert assigned(dataset=service.client("stranger").upload(customers())).status_code == 404
