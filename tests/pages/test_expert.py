import pytest
from playwright.sync_api import expect

from orienteer.cli import bakery
from tests.support.service import Caller

CAUSAL_ORDER = list(bakery.DESCRIPTIONS)


def answer_truthfully(page):
    cause, effect = sorted(page.locator("h1 b").all_text_contents(), key=CAUSAL_ORDER.index)
    page.get_by_label(f"{cause} affects {effect}").check()
    page.get_by_role("button", name="Send my answer").click()
    expect(page.get_by_role("status")).to_contain_text(f"{cause} → {effect} is settled")


@pytest.mark.parametrize("script", [True, False], ids=["script", "no script"])
def test_an_expert_answers_on_a_phone_by_keyboard_alone(visit, service, job, script):
    [question] = job.pending()
    first, second = question.variables
    page = visit(question.callback_url, phone=True, script=script)
    for text in (question.reason, bakery.DESCRIPTIONS[first], bakery.DESCRIPTIONS[second]):
        expect(page.locator("main")).to_contain_text(text)
    assert page.locator(".heat tbody td").count() >= 4
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert all(choice.bounding_box()["height"] >= 44 for choice in page.locator(".choice").all())

    for key in ["Tab", "ArrowDown", "Tab", "ArrowLeft", "Tab", "Enter", "Tab"]:
        page.keyboard.press(key)
    for text in ("the miller", "Seen it often."):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    expect(page.locator(".notice.good")).to_contain_text(f"{second} → {first} is settled")
    assert service.questions(job.id)[0]["answer"] == {
        "from": second,
        "to": first,
        "answer": "direction",
        "probability": 0.75,
        "expert": "the miller",
        "comment": "Seen it often.",
    }


@pytest.mark.parametrize(
    ("label", "kind"), [("Not directly related", "unrelated"), ("I don't know", "unknown")]
)
def test_an_answer_without_a_direction_is_recorded_and_can_be_taken_back(visit, service, job, label, kind):
    page = visit(job.pending()[0].callback_url)
    page.get_by_label(label).check()
    page.get_by_role("button", name="Send my answer").click()
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert service.questions(job.id)[0]["answer"]["answer"] == kind
    job.wait()
    page.reload()
    page.get_by_role("button", name="Take this answer back").click()
    expect(page.get_by_role("button", name="Send my answer")).to_be_visible()
    assert service.questions(job.id)[0]["status"] == "pending"


def test_opening_a_link_changes_nothing(service, job):
    addresses = [job.pending()[0].callback_url, job.invite()["url"]]
    before = service.fetch(f"/v1/jobs/{job.id}/audit"), service.questions(job.id)
    scanner = Caller(service.url, None)
    for address in addresses:
        for method in ("GET", "HEAD"):
            reply = scanner.request(method, address, params={"choice": "unknown", "withdraw": ""})
            assert reply.status_code == 200 and "Set-Cookie" not in reply.headers
    assert (service.fetch(f"/v1/jobs/{job.id}/audit"), service.questions(job.id)) == before


def test_a_question_reveals_no_other_variable_even_by_what_it_settles(service, client):
    frame = bakery.batches()[["flour_supplier", "flour_protein", "mixing_time"]].set_axis(
        ["xxa", "xxb", "xxc"], axis=1
    )
    job = client.submit(frame, questions=1, name="Secret project").wait()
    [question] = job.pending()
    [other] = set(frame) - set(question.variables)
    link = job.invite()["url"]
    expert = Caller(service.url, None)
    seen = expert.get(question.callback_url).text + expert.get(link).text
    assert question.callback_url.rpartition("/")[2] not in expert.get(link).text

    choice = "forward" if question.variables[1] == "xxb" else "backward"  # into the chain's middle
    sent = expert.post(link, data={"question": question.id, "choice": choice, "probability": "1"})
    job.wait()
    for address in (question.callback_url, f"{link}?answered={question.id}"):
        seen += (text := expert.get(address, cookies=sent.history[0].cookies).text)
        assert "changed 1 other link" in text
    assert other not in seen and "Secret project" not in seen and job.id not in seen


def test_a_link_leads_through_the_questions_while_the_graph_settles(visit, service, job):
    page = visit(job.invite("the miller", show_graph=True)["url"])
    undirected = page.locator(".network .edge.undirected")
    expect(page.get_by_text("The data point the other way")).to_be_visible()
    while left := undirected.count():
        expect(page.locator(".network .node.marked")).to_have_count(2)
        answer_truthfully(page)
        expect(page.locator("[data-live]")).to_have_count(0)
        assert undirected.count() < left
        assert page.locator(".network .edge.fresh").count() >= 1
    expect(page.get_by_role("heading", name="That was all")).to_be_visible()
    assert job.wait().status == "succeeded"
    assert {question["answer"]["expert"] for question in service.questions(job.id)} == {"the miller"}


def test_a_revoked_link_takes_no_answer(visit, job):
    link = job.invite()
    page = visit(link["url"], script=False)
    page.get_by_label("I don't know").check()
    job.revoke(link["id"])
    page.get_by_role("button", name="Send my answer").click()
    expect(page.get_by_role("heading", name="This link does not work")).to_be_visible()
    assert len(job.pending()) == 1 and job.knowledge()["answers"] == []


def test_a_link_cannot_answer_another_jobs_question(service, client, dataset, job):
    link = client.submit(dataset, questions=1).invite()["url"]
    reply = Caller(service.url, None).post(link, data={"question": job.pending()[0].id, "choice": "unknown"})
    assert reply.status_code == 404
    assert job.knowledge()["answers"] == []


def test_a_refused_answer_says_why_and_keeps_what_was_typed(visit, client, dataset):
    linked = {"statements": [{"from": "season", "to": "humidity", "probability": 0.5}]}
    job = client.submit(dataset, linked, columns=["season", "humidity"], questions=1).wait()
    page = visit(job.pending()[0].callback_url)
    page.get_by_label("Not directly related").check()
    page.get_by_label("Certain").check()
    page.get_by_text("Add your name").click()
    page.get_by_label("Comment").fill("A long explanation.")
    page.get_by_role("button", name="Send my answer").click()
    expect(page.get_by_role("alert")).to_contain_text("humidity")
    expect(page.get_by_label("Comment")).to_have_value("A long explanation.")
    expect(page.get_by_label("Certain")).to_be_checked()


def test_a_late_answer_is_told_so(visit, job):
    page = visit(job.pending()[0].callback_url)
    job.cancel()
    page.get_by_label("I don't know").check()
    page.get_by_role("button", name="Send my answer").click()
    expect(page.get_by_role("alert")).to_contain_text("too late")
    expect(page.get_by_role("heading", name="This question is closed")).to_be_visible()
    expect(page.locator("main")).to_contain_text("The analysis was cancelled")
