import pytest

from tests.support.flows import answer_by_webhook, race_two_answers
from tests.support.samples import arcs, backwards, true_answer, true_arcs
from tests.support.service import problem
from tests.support.waiting import eventually


@pytest.fixture
def question(service, chain_dataset):
    return service.pending(service.submit(chain_dataset, questions={"max": 9}))[0]


@pytest.mark.parametrize("method", ["search", "paper"])
def test_true_answers_to_webhooks_lead_to_the_true_graph(service, chain_dataset, receiver, method):
    job = answer_by_webhook(service, chain_dataset, receiver, method=method)
    assert arcs(service.result(job)) == true_arcs()
    for question in service.questions(job):
        told = {key: question["answer"][key] for key in ("from", "to")}
        assert any(change.items() >= told.items() for change in question["settled"])


def test_a_question_shows_only_its_own_descriptions(service, chain_dataset):
    described = {f"{chain}{place}": f"About {chain}{place}" for chain in "abc" for place in "123"}
    [question] = service.pending(service.submit(chain_dataset, questions={}, descriptions=described))
    assert question["descriptions"] == {name: f"About {name}" for name in question["variables"]}
    assert question["reason"]
    assert service.result(question["job"])["provisional"] is True


def test_the_same_answer_again_is_accepted_and_another_is_not(service, expert, question):
    url, answer = question["callback_url"], true_answer(question)
    assert (
        expert.post(url, json=answer | {"expert": "Maintenance", "comment": "Seen daily."}).status_code == 200
    )
    assert expert.post(url, json=answer).json()["answer"]["comment"] == "Seen daily."
    assert "different answer" in problem(expert.post(url, json=backwards(answer)), 409)
    assert len(service.events(question["job"], "question.answered")) == 1


def test_two_answers_that_race_leave_one_winner(service, chain_dataset):
    race_two_answers(service, chain_dataset)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"probability": 1.2}, "probability"), ({"to": "weather"}, "weather"), ({"answer": "maybe"}, "answer")],
)
def test_a_bad_answer_names_its_cause_and_leaves_the_question_open(service, expert, question, change, cause):
    assert cause in problem(expert.post(question["callback_url"], json=true_answer(question) | change), 422)
    assert service.pending(question["job"]) == [question]


def test_an_answer_against_certain_knowledge_is_refused(service, chain_dataset, expert):
    stated = [{"from": cause, "to": effect, "probability": 0.5} for cause, effect in sorted(true_arcs())]
    [question] = service.pending(
        service.submit(chain_dataset, knowledge={"statements": stated}, questions={})
    )
    detail = problem(expert.post(question["callback_url"], json={"answer": "unrelated"}), 422)
    assert all(name in detail for name in question["variables"])
    assert service.pending(question["job"]) == [question]


@pytest.mark.parametrize(("action", "status"), [("finish", "succeeded"), ("cancel", "cancelled")])
def test_an_answer_after_the_end_is_late(service, expert, question, action, status):
    before = service.result(question["job"])["edges"]
    assert service.post(f"/v1/jobs/{question['job']}/{action}").json()["status"] == status
    assert "too late" in problem(expert.post(question["callback_url"], json=true_answer(question)), 409)
    assert service.result(question["job"])["edges"] == before


def test_finishing_straight_after_an_answer_keeps_that_answer(service, expert, question):
    answer = true_answer(question)
    expert.post(question["callback_url"], json=answer)
    service.post(f"/v1/jobs/{question['job']}/finish")
    assert service.wait(question["job"])["status"] == "succeeded"
    assert (answer["from"], answer["to"]) in arcs(service.result(question["job"]))


def test_several_questions_are_open_at_once_within_the_maximum(service, chain_dataset, expert):
    job = service.submit(chain_dataset, questions={"max": 4, "open": 3})
    first = service.pending(job)
    assert sorted(question["variables"][0][0] for question in first) == ["a", "b", "c"]
    for question in first:
        expert.post(question["callback_url"], json={"answer": "unknown"})
    [last] = service.pending(job)
    expert.post(last["callback_url"], json={"answer": "unknown"})
    assert service.wait(job)["status"] == "succeeded"
    assert len({frozenset(question["variables"]) for question in service.questions(job)}) == 4


def test_a_job_goes_on_when_a_deadline_passes(service, chain_dataset, expert):
    job = service.submit(chain_dataset, questions={"max": 2, "deadline": 0.1})
    eventually(lambda: service.status(job) == "succeeded")
    first, second = service.questions(job)
    assert (first["status"], second["status"]) == ("expired", "expired")
    assert "deadline" in problem(expert.post(first["callback_url"], json=true_answer(first)), 409)
    assert service.fetch(f"/v1/jobs/{job}/knowledge")["answers"] == []  # so the next job may ask again


def test_a_withdrawn_answer_leaves_no_mark_and_can_be_replaced(service, expert, question):
    url, job, answer = question["callback_url"], question["job"], true_answer(question)
    before = service.result(job)["edges"]
    expert.post(url, json=backwards(answer))
    assert service.result(job)["edges"] != before
    assert expert.delete(url).json()["status"] == "pending"
    assert service.result(job)["edges"] == before
    assert expert.post(url, json=answer).status_code == 200
    assert (answer["from"], answer["to"]) in arcs(service.result(job))
    service.post(f"/v1/jobs/{job}/finish")
    assert "ended" in problem(expert.delete(url), 409)


def test_the_next_job_asks_nobody_twice(service, chain_dataset, receiver):
    first = answer_by_webhook(service, chain_dataset, receiver)
    second = service.submit(
        chain_dataset, knowledge=service.fetch(f"/v1/jobs/{first}/knowledge"), questions={}
    )
    assert service.pending(second) == []
    assert arcs(service.result(second)) == true_arcs()


def test_opening_a_callback_changes_nothing(service, expert, question):
    assert expert.get(question["callback_url"]).status_code == 200
    assert service.pending(question["job"]) == [question]


def test_a_revoked_link_opens_nothing(service, expert, question):
    links = f"/v1/jobs/{question['job']}/links"
    link = service.post(links, json={"expert": "Maintenance"}).json()
    assert service.fetch(links)["items"] == [link]
    assert expert.get(link["url"]).status_code == 200
    assert service.delete(f"{links}/{link['id']}").status_code == 204
    assert expert.get(link["url"]).status_code == 404


def test_an_answer_that_closes_a_cycle_is_refused_without_naming_other_variables(
    service, expert, chain_dataset
):
    statements = [{"from": "a1", "to": "b1"}, {"from": "b1", "to": "c1"}]
    statements.append({"from": "a1", "to": "c1", "existence": 0.85, "probability": 0.5})
    request = {"columns": ["a1", "b1", "c1"], "knowledge": {"statements": statements}, "questions": {}}
    [question] = service.pending(job := service.submit(chain_dataset, **request))
    detail = problem(expert.post(question["callback_url"], json={"from": "c1", "to": "a1"}), 422)
    assert "would close a cycle" in detail and "b1" not in detail
    assert service.pending(job) == [question]
