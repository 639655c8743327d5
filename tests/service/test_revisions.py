"""Running a job again, and reading a table again, through the API, the client and the command line."""

import json

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

from orienteer.cli import main
from orienteer.client import ServiceError
from tests.support.samples import week
from tests.support.service import checked

KNOWLEDGE = {
    "statements": [{"from": "wind", "to": "late", "existence": 0.3, "expert": "Dispatch"}],
    "fixed": ["wind"],
}


@pytest.fixture(scope="module")
def job(client):
    job = client.submit(
        week(0), KNOWLEDGE, questions=1, seed=3, descriptions={"wind": "In knots."}, outcome="wind"
    )
    for question in job.questions():
        question.answer(*question.variables, 0.9, expert="Depot")
    return job.wait()


def test_a_revision_carries_everything_and_reports_what_is_gone(service, job):
    revision = job.revise(week(1).drop(columns="wind"), name="Week 2")
    assert (revision.state["parent"], revision.state["name"]) == (job.id, "Week 2")
    assert len(revision.dropped) == 3
    assert "Dispatch's statement" in revision.dropped[0]
    assert revision.knowledge()["answers"] == job.knowledge()["answers"] != []
    assert service.fetch(f"/v1/jobs/{revision.id}/audit")["request"]["seed"] == 3
    report = revision.changes()
    assert (report["lost_variables"], report["dropped"]) == (["wind"], revision.dropped)
    assert not [item for item in report["items"] if item["verdict"] == "real"]
    assert revision.revise().dropped == []


def test_a_planted_change_is_reported_by_the_command_line(service, job, tmp_path):
    week(1, slope=0).to_csv(tmp_path / "week.csv", index=False)

    def run(*arguments):
        environment = {"ORIENTEER_URL": service.url, "ORIENTEER_API_KEY": service.key}
        return CliRunner().invoke(main, ["jobs", *map(str, arguments)], env=environment).stdout

    assert "Real changes: 1 of 2 links." in run(
        "changes", run("revise", job.id, tmp_path / "week.csv").strip()
    )


def test_compare_on_files_and_in_the_client(job, tmp_path):
    later = job.revise(week(1, slope=0), questions=None)
    assert len(later.compare(job)["missing"]) == 1
    assert job.compare({"edges": [{"from": "wind", "to": "rain"}]})["recall"] == 0
    paths = [str(tmp_path / name) for name in ("new.json", "old.json", "new.csv", "old.csv")]
    later.result().save(paths[0])
    job.result().save(paths[1])
    week(1, slope=0).to_csv(paths[2], index=False)
    week(0).to_csv(paths[3], index=False)
    assert "Only in the reference" in CliRunner().invoke(main, ["compare", *paths[:2]]).stdout
    report = CliRunner().invoke(main, ["compare", *paths[:2], "--tables", *paths[2:], "--json"]).stdout
    assert json.loads(report)["items"][0]["verdict"] == "real"
    assert "is not a result" in CliRunner().invoke(main, ["compare", paths[2], paths[1]]).stderr


def test_a_revision_is_made_once_and_keeps_the_webhook(client, receiver):
    first = client.submit(week(0), webhook=receiver.webhook).wait()
    [revision] = {first.revise(seed=1, idempotency_key="again").id for _ in range(2)}
    assert receiver.wait_for("job.succeeded", revision)["data"]["parent"] == first.id
    first.delete()
    with pytest.raises(ServiceError, match="has been deleted"):
        client.job(revision).changes()


@pytest.mark.parametrize(
    ("body", "status"),
    [({"kind": "clustering"}, 422), ({"seed": "x"}, 422), ({"colour": 1}, 422), ({"dataset": "none"}, 404)],
)
def test_a_bad_revision_is_refused(service, job, body, status):
    assert service.post(f"/v1/jobs/{job.id}/revisions", json=body).status_code == status


def test_a_clustering_is_revised_and_places_new_rows(service, client):
    frame = week(0).assign(rain=lambda rows: rows.rain + 12 * (rows.index % 2))
    first = client.submit(frame, kind="clustering", guess=["dry", "wet"] * 300, trust=1, sweeps=8)
    tables = len(service.fetch("/v1/datasets")["items"])
    assert [row["cluster_name"] for row in first.assign(frame.head(2))] == ["dry", "wet"]
    assert len(service.fetch("/v1/datasets")["items"]) == tables
    assert first.labels().startswith(b"row,cluster,certainty,moved,cluster_name,guess")
    revision = first.revise(frame.head(100))
    assert "row by row" in revision.dropped[0]
    assert revision.result_json()["guess"] is None


def test_a_table_is_read_as_told_and_can_be_read_again(service, client, tmp_path):
    (path := tmp_path / "bare.csv").write_text("north,1\nsouth,2\nnorth,9\nsouth,1\n")
    dataset = client.upload(path, names=["site", "shift"])
    assert (dataset.rows, dataset.columns[0]["name"]) == (4, "site")
    again = service.post(
        f"/v1/datasets/{dataset.id}/readings", json={"names": ["a", "b"], "missing": {"b": [9]}}
    )
    assert (checked(again)["columns"][1]["missing"], again.json()["derived_from"]) == (1, dataset.id)
    for reading in ("[", "[1]", '{"header_row": -1}', '{"colour": 1}'):
        assert (
            service.post("/v1/datasets", params={"reading": reading}, data=path.read_bytes()).status_code
            == 422
        )


def test_the_client_uploads_other_kinds_of_table(client, tmp_path):
    frame = week(0)
    frame.assign(wet=frame.rain > 0).to_parquet(tmp_path / "parts", partition_cols=["wet"])
    for table in (pa.table(frame), frame.to_numpy(), tmp_path / "parts"):
        assert client.upload(table).rows == 600
    banded = client.upload(frame.assign(band=pd.cut(frame.rain, [-9, 0, 9])))
    assert banded.columns[-1]["states"] == ["(-9, 0]", "(0, 9]"]


@pytest.mark.parametrize("query", ["", "?since="])
def test_a_first_run_has_no_changes_to_show(service, job, query):
    assert service.get(f"/v1/jobs/{job.id}/changes{query}").status_code == 409
