"""Two experts at once, Back and reload, and corrections, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.samples import arcs, chains


@pytest.fixture(scope="module")
def chain(client):
    return client.upload(chains(), "chains.csv")


def send(page, choice, name=None, comment=None, sure=None):
    page.locator(f"[name=choice][value={choice}]").check()
    if sure:
        page.get_by_label(sure).check()
    if (name or comment) and not page.get_by_label("Comment").is_visible():
        page.get_by_text("a comment").click()
    if name:
        page.get_by_label("Your name").fill(name)
    if comment:
        page.get_by_label("Comment").fill(comment)
    page.get_by_role("button", name="Send my answer").click()


def heading(page, name):
    return page.get_by_role("heading", name=name)


def test_two_experts_on_one_link_keep_their_own_names_and_answers(visit, analyst, service, client, chain):
    job = client.submit(chain, questions=3).wait()
    link = job.invite()["url"]
    day, night = visit(link, phone=True), visit(link, phone=True)
    send(day, "forward", "Day shift", "Seen daily.")
    send(night, "backward", "Night shift", "Not at night.", sure="A hunch")
    job.wait()
    night.goto(link)
    expect(night.get_by_label("Your name")).to_have_value("Night shift")
    expect(night.locator("main")).to_contain_text("Not at night.")
    assert "Day shift" not in night.content() and "Seen daily." not in night.content()

    board = analyst(f"/app/jobs/{job.id}/questions")
    for text in ("experts disagree", "Seen daily.", "Not at night."):
        expect(board.get_by_text(text)).to_be_visible()

    night.get_by_role("button", name="Take this answer back").click()
    expect(night.get_by_text("Somebody has answered this already")).to_be_visible()
    assert [answer["expert"] for answer in service.questions(job.id)[0]["answers"]] == ["Day shift"]


def test_a_panel_answers_blind_and_its_pages_move_on_together(visit, service, client, chain):
    job = client.submit(chain, questions={"max": 2, "experts": 2}).wait()
    first = visit(job.invite("Day shift", show_graph=True)["url"])
    expect(first.locator(".network")).to_be_visible()
    send(first, "forward")
    expect(heading(first, "Waiting for the others")).to_be_visible()
    second = visit(job.invite("Night shift", show_graph=True)["url"])
    expect(second.get_by_text("Question 1")).to_be_visible()
    expect(second.locator(".network")).to_have_count(0)
    send(second, "forward")
    for page in (first, second):
        expect(page.get_by_text("Question 2")).to_be_visible()


def test_two_who_give_no_name_are_two_experts(visit, service, client, chain):
    job = client.submit(chain, questions=2).wait()
    pages = [visit(job.pending()[0].callback_url, script=False) for _ in range(2)]
    for page, choice in zip(pages, ("unknown", "forward"), strict=True):
        send(page, choice)
        expect(heading(page, "Thank you")).to_be_visible()
    assert [answer["answer"] for answer in service.questions(job.id)[0]["answers"]] == [
        "unknown",
        "direction",
    ]


def test_back_and_reload_carry_no_answer_to_the_next_question(visit, service, client, chain):
    job = client.submit(chain, questions=3).wait()
    page = visit(job.invite("Day shift")["url"], phone=True)
    send(page, "forward", comment="About the first.")
    expect(page.get_by_text("Question 2")).to_be_visible()
    page.reload()
    page.go_back()
    expect(page.get_by_text("Question 1, which you have answered")).to_be_visible()
    page.get_by_role("link", name="Go on").click()
    expect(page.get_by_text("Question 2")).to_be_visible()
    expect(page.locator("[name=choice]:checked")).to_have_count(0)
    expect(page.get_by_label("Comment")).to_have_value("")
    assert [len(question["answers"]) for question in service.questions(job.id)] == [1, 0]

    page.goto(job.pending()[0].callback_url.replace("/v1/callbacks/", "/answer/"))
    expect(page.get_by_role("button", name="Send my answer")).to_be_visible()


@pytest.mark.parametrize("script", [True, False], ids=["script", "no script"])
def test_the_last_answer_is_corrected_in_a_revision(visit, service, client, chain, script):
    job = client.submit(chain, questions=1).wait()
    first, second = job.pending()[0].variables
    link = job.invite("Day shift")["url"]
    page = visit(link, phone=True, script=script)
    send(page, "backward", comment="In haste.")
    expect(heading(page, "That was all")).to_be_visible()

    page.goto(link)
    page.get_by_role("link", name="Change").click()
    expect(page.get_by_label(f"{second} affects {first}")).to_be_checked()
    expect(page.get_by_label("Comment")).to_have_value("In haste.")
    send(page, "forward")
    expect(heading(page, "That was all")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text(f"{first} → {second} is settled")
    [revision] = [each for each in service.fetch("/v1/jobs")["items"] if each["parent"] == job.id]
    assert (first, second) in arcs(service.result(revision["id"]))
    assert (second, first) in arcs(service.result(job.id))


def test_an_overruled_answer_is_told_so(visit, client, chain):
    job = client.submit(chain, questions=1).wait()
    page = visit(job.pending()[0].callback_url)
    send(page, "unrelated", sure="A hunch")
    expect(page.locator(".notice.warning")).to_contain_text("The network does not follow this answer")
    expect(page.locator(".notice.good")).to_have_count(0)
