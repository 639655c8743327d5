"""Several experts on one question, corrections, and the revisions that follow them."""

import numpy as np
import pandas as pd
import pytest

from tests.support.panels import race_a_panel
from tests.support.samples import arcs, backwards, true_answer
from tests.support.service import checked, problem
from tests.support.waiting import eventually


def first_question(service, dataset, **questions):
    return service.pending(service.submit(dataset, questions=questions))[0]


def arc_of(answer):
    return answer["from"], answer["to"]


def test_two_who_disagree_are_both_kept_and_the_surer_one_counts_for_more(service, chain_dataset, expert):
    question = first_question(service, chain_dataset)
    url, right = question["callback_url"], true_answer(question)
    checked(expert.post(url, json=backwards(right) | {"probability": 0.6, "expert": "Day", "comment": "Hm."}))
    reply = expert.post(url, json=right | {"probability": 0.95, "expert": "Night"})
    assert "Day" not in reply.text and "Hm." not in reply.text and reply.json()["answer_count"] == 2
    assert arc_of(right) in arcs(service.result(question["job"]))
    stored = service.questions(question["job"])[0]
    assert [(each["expert"], each["comment"]) for each in stored["answers"]] == [
        ("Day", "Hm."),
        ("Night", None),
    ]
    assert stored["disagreement"] is True
    assert "different answer" in problem(expert.post(url, json=right | {"expert": " day"}), 409)


def test_only_its_author_or_the_analyst_withdraws_an_answer(service, chain_dataset, expert):
    question = first_question(service, chain_dataset)
    url, job = question["callback_url"], question["job"]
    checked(expert.post(url, json={"answer": "unknown", "expert": "Day"}))
    for name in ("Night", "Weekend"):
        checked(expert.post(url, json=true_answer(question) | {"expert": name}))
    assert service.questions(job)[0]["disagreement"] is False
    assert "Only its author" in problem(expert.delete(url), 409)
    assert expert.delete(url, params={"expert": "Night"}).json()["status"] == "answered"
    day, weekend = service.questions(job)[0]["answers"]
    assert (day["expert"], weekend["expert"]) == ("Day", "Weekend")
    assert expert.delete(f"/v1/jobs/{job}/answers/{day['id']}").status_code == 401
    assert service.delete(f"/v1/jobs/{job}/answers/{day['id']}").json()["answers"][0]["id"] == weekend["id"]


def test_a_job_waits_for_its_whole_panel(service, chain_dataset, expert):
    question = first_question(service, chain_dataset, experts=2, max=2)
    url, job, answer = question["callback_url"], question["job"], true_answer(question)
    checked(expert.post(url, json=answer | {"expert": "Day"}))
    assert [each["id"] for each in service.pending(job)] == [question["id"]]
    checked(expert.post(url, json=answer | {"expert": "Night"}))
    assert [each["number"] for each in service.pending(job)] == [2]
    assert expert.delete(url, params={"expert": "Day"}).json()["status"] == "pending"


def test_a_deadline_keeps_the_answers_of_half_a_panel(service, chain_dataset, expert):
    question = first_question(service, chain_dataset, experts=2, max=1, deadline=3)
    checked(expert.post(question["callback_url"], json=true_answer(question)))
    eventually(lambda: service.status(question["job"]) == "succeeded")
    assert arc_of(true_answer(question)) in arcs(service.result(question["job"]))


def test_simultaneous_answers_are_all_kept(service, chain_dataset):
    race_a_panel(service, chain_dataset)


def test_answers_sent_together_are_each_credited_with_their_own_changes(service, chain_dataset, expert):
    job = service.submit(chain_dataset, questions={"max": 3, "open": 3})
    for question in service.pending(job):
        checked(expert.post(question["callback_url"], json=true_answer(question)))
    assert service.wait(job)["status"] == "succeeded"
    for question in service.questions(job):
        assert {edge["from"][0] for edge in question["settled"]} == {question["variables"][0][0]}


def test_a_correction_after_the_end_makes_a_revision(service, chain_dataset, expert):
    question = first_question(service, chain_dataset, max=1)
    url, job, right = question["callback_url"], question["job"], true_answer(question)
    checked(expert.post(url, json=backwards(right)))
    before = service.result(job), service.questions(job)
    assert expert.request("PUT", url, json=backwards(right)).json()["job"] == job

    revision = expert.request("PUT", url, json=right).json()["job"]
    assert service.wait(revision).items() >= {"status": "succeeded", "parent": job}.items()
    assert arc_of(right) in arcs(service.result(revision))
    assert (service.result(job), service.questions(job)) == before

    without = expert.delete(url, params={"revise": True}).json()["job"]
    assert service.wait(without).items() >= {"status": "succeeded", "parent": revision}.items()
    assert arcs(service.result(without)) == set()
    again = expert.post(url, json=right).json()["job"]
    assert arc_of(right) in arcs(service.result(again))


@pytest.mark.parametrize("questions", [None, {"max": 1}], ids=["ended", "waiting"])
def test_the_analyst_asks_about_a_chosen_link(service, chain_dataset, expert, questions):
    job = service.submit(chain_dataset, questions=questions)
    service.wait(job)
    path = f"/v1/jobs/{job}/questions"
    assert "c9" in problem(service.post(path, json={"variables": ["c2", "c9"]}), 422)
    question = service.post(path, json={"variables": ["c2", "c3"]}).json()
    assert (question["job"] == job) == bool(questions)
    assert service.post(path, json={"variables": ["c3", "c2"]}).json()["id"] == question["id"]
    assert service.wait(question["job"])["status"] == "waiting"
    checked(expert.post(question["callback_url"], json=true_answer(question)))
    assert ("c2", "c3") in arcs(service.result(question["job"]))


def test_a_job_asks_only_about_pairs_unless_told_otherwise(service, chain_dataset):
    assert first_question(service, chain_dataset)["kind"] == "pair"
    assert first_question(service, chain_dataset, kinds=["pair", "fixed", "order"])["kind"] != "pair"


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("fixed", {"fixed": ["weather"]}, "weather"),
        ("fixed", {"from": "a1", "to": "a2"}, "fixed"),
        ("fixed", {"fixed": "a1"}, "fixed"),
        ("order", {"groups": [["a1"], ["a1"]]}, "a1"),
        ("order", {"answer": "unrelated"}, "groups"),
        ("pair", {"fixed": ["a1"]}, "link between"),
        ("pair", {"answer": "unknown", "kind": "order", "variables": ["a1", "a2", "a3"]}, "link between"),
    ],
)
def test_an_answer_must_fit_its_kind_of_question(service, chain_dataset, expert, kind, body, cause):
    question = first_question(service, chain_dataset, kinds=[kind])
    assert cause in problem(expert.post(question["callback_url"], json=body), 422)
    assert service.pending(question["job"]) == [question]


def test_two_certain_answers_that_clash_are_a_disagreement(service, chain_dataset, expert):
    question = first_question(service, chain_dataset, experts=2, max=1)
    for name, answer in {"Day": true_answer(question), "Night": backwards(true_answer(question))}.items():
        checked(expert.post(question["callback_url"], json=answer | {"expert": name}))
    assert service.wait(question["job"])["status"] == "succeeded"
    assert service.questions(question["job"])[0]["disagreement"] is True
    assert arcs(service.result(question["job"])) == set()


def test_a_hidden_cause_can_be_the_answer(service, chain_dataset, expert):
    question = first_question(service, chain_dataset, max=1)
    checked(expert.post(question["callback_url"], json={"answer": "hidden_cause", "probability": 0.95}))
    [edge] = [edge for edge in service.result(question["job"])["edges"] if edge["hidden_cause"]]
    assert set(arc_of(edge)) == set(question["variables"])


def test_a_link_with_a_delay_is_asked_about_with_that_delay(service, expert):
    noise = np.random.default_rng(0).normal(size=(2, 401))
    days = pd.date_range("2024-01-01", periods=400).strftime("%Y-%m-%d")
    frame = pd.DataFrame({"day": days, "rain": noise[0, 1:], "river": noise[0, :-1] + noise[1, 1:]})
    job = service.submit(service.upload(frame))
    service.wait(job)
    question = checked(
        service.post(f"/v1/jobs/{job}/questions", json={"variables": ["rain", "river"], "lag": 1})
    )
    assert question["text"] == "Does rain directly affect river 1 time step later?"
    assert "1 time step later" in expert.get(question["callback_url"]).text
    assert checked(expert.post(question["callback_url"], json={"answer": "unrelated"}))["answer"]["lag"] == 1
    assert service.result(question["job"])["edges"] == []
