import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from standardwebhooks import Webhook

from orienteer.cli import bakery
from orienteer.client import (
    JobFailed,
    ServiceError,
    WebhookVerificationError,
    new_secret,
    verify_webhook,
)
from orienteer.learning import learn


@pytest.fixture(scope="module")
def dataset(client):
    return client.upload(bakery.batches())


@pytest.fixture(scope="module")
def result(client, dataset):
    return client.submit(dataset, bakery.KNOWLEDGE).result()


def test_using_the_client_loads_neither_numba_nor_flask(service):
    code = f"""
import sys
from orienteer.cli.bakery import batches
from orienteer.client import Client
result = Client({service.url!r}, {service.key!r}).submit(batches()).result()
result.to_networkx(), result.to_pandas(), result.to_pyagrum(), result._repr_svg_()
print(*sys.modules)
"""
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "orienteer.client" in modules.split()
    assert not {"numba", "flask", "sqlalchemy", "celery"} & set(modules.split())


def test_a_frame_and_a_file_give_the_librarys_graph(client, result, tmp_path):
    bakery.batches().to_csv(tmp_path / "bakery.csv", index=False)
    from_file = client.submit(tmp_path / "bakery.csv", bakery.KNOWLEDGE).result()
    assert result.edges == from_file.edges == learn(bakery.batches(), bakery.KNOWLEDGE).to_dict()["edges"]


def test_a_frame_with_numbered_and_mixed_columns_uploads(client):
    frame = pd.DataFrame({0: ["a", 1, None, "a"] * 10, 1: pd.Series([1.5, 2.5] * 20, dtype=object)})
    columns = client.upload(frame).columns
    assert [(column["name"], column["missing"]) for column in columns] == [("0", 10), ("1", 0)]
    assert columns[0]["states"] == ["1", "a"]


def test_a_result_converts_draws_and_answers_what_if(result):
    assert result.to_networkx().edges["crust", "rejected"]["oriented_by"] == "data"
    assert len(result.to_pandas()) == len(result.edges) == 14
    assert result.to_pyagrum().existsArc("crust", "rejected")
    assert result._repr_svg_().startswith("<svg")
    long, short = (
        result.query("rejected", do={"crust": crust})["probabilities"] for crust in ("burnt", "golden")
    )
    assert long["yes"] > short["yes"] + 0.3


def test_answering_every_question_ends_the_job_and_nobody_is_asked_twice(client, dataset):
    job = client.submit(dataset, bakery.KNOWLEDGE, questions=10, descriptions=bakery.DESCRIPTIONS)
    order = list(bakery.DESCRIPTIONS)  # causes come before their effects
    asked = []
    for question in job.questions():
        assert set(question.descriptions) == set(question.variables)
        assert question.callback_url not in repr(question)
        question.answer(*sorted(question.variables, key=order.index), expert="the miller")
        asked.append(question.variables)
    assert len(asked) >= 3 and job.status == "succeeded"
    assert all(order.index(edge["from"]) < order.index(edge["to"]) for edge in job.result().edges)
    assert list(client.submit(dataset, job.knowledge(), questions=10).questions()) == []


def test_a_question_left_unanswered_ends_the_loop_and_stays_open(client, dataset):
    job = client.submit(dataset, questions=5)
    [question] = job.questions()
    assert job.result().provisional
    question.unknown()
    with pytest.raises(ServiceError, match="different answer") as refusal:
        question.unrelated(0.7)
    assert refusal.value.status == 409
    question.withdraw()
    assert question in job.wait().pending()
    job.cancel()
    assert job.id in [one.id for one in client.jobs("cancelled")]


def test_values_out_of_a_frame_and_the_apis_empty_questions_are_taken_as_they_are(client, dataset):
    names = bakery.batches().columns[:4]
    job = client.submit(dataset, {"fixed": {names[0]}}, columns=names, seed=np.int64(3), questions={})
    assert set(job.result().variables) == set(names)
    assert job.revise(knowledge=None).wait().status == "waiting"
    assert job.revise(knowledge=None, questions=np.int64(0)).wait().status == "succeeded"


def test_a_refusal_carries_the_problem_and_a_failure_its_reason(client, dataset):
    with pytest.raises(ServiceError, match="'season'") as refusal:
        client.submit(dataset, {"statements": [{"from": "seasn", "to": "crust"}]})
    assert refusal.value.status == refusal.value.problem["status"] == 422
    with pytest.raises(JobFailed, match="two usable columns"):
        client.submit(dataset, columns=["season"]).result()


def test_a_webhook_is_accepted_only_unaltered_fresh_and_signed_with_the_secret():
    secret = new_secret()
    body = json.dumps({"type": "job.succeeded", "timestamp": "then", "data": {"id": "job_1"}}).encode()

    def headers(secret, age=0):
        sent = datetime.now(UTC) - timedelta(minutes=age)
        signature = Webhook(secret).sign("m1", sent, body)
        return {
            "Webhook-Id": "m1",
            "Webhook-Timestamp": str(int(sent.timestamp())),
            "Webhook-Signature": signature,
        }

    event = verify_webhook(body, headers(secret), secret)
    assert (event.id, event.type, event.data, event.question) == (
        "m1",
        "job.succeeded",
        {"id": "job_1"},
        None,
    )
    for bad in [
        (body + b" ", headers(secret)),
        (body, headers(new_secret())),
        (body, headers(secret, 9)),
        (body, {}),
    ]:
        with pytest.raises(WebhookVerificationError):
            verify_webhook(*bad, secret)


def test_a_long_job_shows_a_progress_bar_and_can_time_out(client, monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    wide = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (5000, 120)).cumsum(axis=1) % 7)
    job = client.submit(wide, resamples=1000)
    with pytest.raises(TimeoutError, match="is still"):
        job.wait(timeout=1.5)
    job.cancel()
    printed = capsys.readouterr()
    assert printed.out == "" and "%" in printed.err
