"""A job's model over HTTP."""

import numpy as np
import pandas as pd
import pytest

from orienteer.client import Client
from orienteer.networks import FORMATS, to_pyagrum

ARCS = [{"from": "ill", "to": "drug"}, {"from": "ill", "to": "well"}, {"from": "drug", "to": "well"}]


def trial(rows=20_000):
    """The ill get the drug more often, so that it seems to harm although it helps."""
    random = np.random.default_rng(0)
    ill = random.random(rows) < 0.4
    drug = random.random(rows) < np.where(ill, 0.8, 0.2)
    well = random.random(rows) < np.where(ill, 0.3, 0.8) + np.where(ill, 0.2, 0.1) * drug
    frame = pd.DataFrame({"ill": ill, "drug": drug, "well": well}).replace({True: "yes", False: "no"})
    return frame.assign(age=random.normal(50, 10, rows))


def finished(service, dataset, **body):
    job = service.submit(dataset, **body)
    assert service.wait(job)["status"] == "succeeded"
    return job


@pytest.fixture(scope="module")
def dataset(service):
    return service.upload(trial())


@pytest.fixture(scope="module")
def job(service, dataset):
    return finished(service, dataset, knowledge={"statements": ARCS}, bins={"age": [40, 60]})


@pytest.fixture(scope="module")
def unsettled_job(service, dataset):
    return finished(service, dataset, knowledge={"statements": ARCS[1:]})


def ask(service, job, **body):
    return service.post(f"/v1/jobs/{job}/query", json=body)


def test_setting_the_drug_helps_although_seeing_it_bodes_ill(service, job):
    setting = ask(service, job, target="well", do={"drug": "yes"}).json()
    seeing = ask(service, job, target="well", evidence={"drug": "yes", "age": 45}).json()
    assert setting["probabilities"]["yes"] == pytest.approx(0.74, abs=0.02)
    assert seeing["probabilities"]["yes"] == pytest.approx(0.61, abs=0.02)
    assert seeing["evidence"] == {"drug": "yes", "age": "40 to <60"}


def test_an_undirected_edge_gives_a_range_and_what_to_ask(service, unsettled_job):
    answer = ask(service, unsettled_job, target="well", do={"drug": "yes"}).json()
    assert (answer["probabilities"], answer["ask"]) == (None, ["drug", "ill"])
    assert answer["ranges"]["yes"] == pytest.approx([0.61, 0.74], abs=0.02)


def test_an_effect_and_the_drivers_come_over_http_and_through_the_client(service, job, unsettled_job):
    found = service.post(f"/v1/jobs/{job}/effect", json={"cause": "drug", "outcome": "well"}).json()
    assert found["interval"][0] < 0.6 * 0.1 + 0.4 * 0.2 < found["interval"][1]
    assert found["unadjusted"] < 0
    with Client(service.url, service.key) as client:
        result = client.job(job).result()
        assert result.effect("drug", "well", np.array(["no", "yes"]), state="yes") == found
        assert [one["cause"] for one in result.drivers("well")["drivers"]] == ["ill", "drug"]
        assert len(result.effect("age", "well", (np.int64(45), 55.5), curve=True)["curve"]) > 20
        assert len(client.job(unsettled_job).result().effect("drug", "well")["cases"]) == 2
    refusal = service.post(
        f"/v1/jobs/{job}/effect", json={"cause": "age", "outcome": "well", "values": [50, 500]}
    )
    assert refusal.status_code == 422
    assert "say nothing about 500" in refusal.text


def test_a_query_can_choose_its_own_bins(service, job):
    assert list(ask(service, job, target="age", bins={"age": [50]}).json()["probabilities"]) == [
        "<50",
        ">=50",
    ]


def test_the_fitted_model_lists_tables_with_the_jobs_bins(service, job):
    variables = {each["name"]: each for each in service.get(f"/v1/jobs/{job}/model").json()["variables"]}
    assert variables["age"]["cuts"] == [40, 60]
    assert variables["well"]["parents"] == ["drug", "ill"]
    assert [row[1] for row in variables["well"]["probabilities"]] == pytest.approx(
        [0.8, 0.3, 0.9, 0.5], abs=0.04
    )


def test_every_format_downloads_with_its_type(service, job):
    replies = {name: service.get(f"/v1/jobs/{job}/export/{name}") for name in FORMATS}
    for name, reply in replies.items():
        assert reply.status_code == 200
        assert reply.headers["Content-Type"].startswith(FORMATS[name].media_type)
    assert "network-20" in replies["bif"].headers["Content-Disposition"]
    assert to_pyagrum(replies["xmlbif"].content).sizeArcs() == 3
    focused = service.get(f"/v1/jobs/{job}/export/svg?focus=age").text
    assert 'data-name="age"' in focused
    assert 'data-name="well"' not in focused


def test_a_job_compares_with_another_job_or_a_reference(service, job, unsettled_job):
    def compare(**body):
        return service.post(f"/v1/jobs/{job}/compare", json=body).json()

    assert compare(job=unsettled_job)["undecided"] == [
        {"from": "ill", "to": "drug", "directed": True, "hidden_cause": False, "lag": 0}
    ]
    assert compare(reference={"edges": ARCS})["shd"] == 0
    assert compare()["status"] == 422


def test_another_tenants_job_cannot_be_the_reference(service, job):
    other = service.client("model-neighbour")
    own = finished(other, other.upload(trial(200)))
    assert other.post(f"/v1/jobs/{own}/compare", json={"job": job}).status_code == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"target": "wel"}, "Did you mean 'well'"),
        ({"target": "well", "do": {"drug": "maybe"}}, "Choose from 'no', 'yes'"),
        ({"target": "well", "do": {"drug": ["yes"]}}, "name of a state"),
    ],
)
def test_a_bad_query_is_a_problem_that_names_the_cause(service, job, body, cause):
    reply = ask(service, job, **body)
    assert reply.status_code == 422
    assert cause in reply.text
