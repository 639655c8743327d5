"""The `fixed` and `order` questions, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.samples import arcs, chains, true_arcs


@pytest.fixture(scope="module")
def chain(client):
    return client.upload(chains("ab"), "chains.csv")


def send(page):
    page.get_by_role("button", name="Send my answer").click()


def fits_a_phone(page):
    tall_enough = all(choice.bounding_box()["height"] >= 44 for choice in page.locator(".choice").all())
    return tall_enough and page.evaluate("document.documentElement.scrollWidth") == 375


def test_ticking_what_is_fixed_needs_no_script(visit, service, client, chain):
    job = client.submit(chain, questions={"kinds": ["fixed"]}, descriptions={"a1": "The weather."}).wait()
    page = visit(job.pending()[0].callback_url, phone=True, script=False)
    assert fits_a_phone(page)
    send(page)
    expect(page.get_by_role("alert")).to_contain_text("None of these")
    page.get_by_label("The weather.").check()
    page.get_by_label("b1").check()
    send(page)
    expect(page.locator("main")).to_contain_text("Nothing else affects a1 and b1")
    assert arcs(service.result(job.id)) == true_arcs("ab")
    page.get_by_role("link", name="Change").click()
    expect(page.locator("[name=fixed]:checked")).to_have_count(2)


@pytest.mark.parametrize("script", [True, False], ids=["by tapping", "no script"])
def test_an_order_with_a_tie_and_a_gap(visit, service, client, chain, script):
    job = client.submit(chain, questions={"kinds": ["order"], "max": 1}).wait()
    page = visit(job.invite("Day shift")["url"], phone=True, script=script)
    assert fits_a_phone(page)
    if script:
        for name in ("b3", "a1", "a2", "b3", "a3"):  # the second tap on b3 takes it out again
            page.locator(".steps b", has_text=name).click()
        expect(page.locator(".so-far")).to_have_text("a1, then a2, then a3")
    else:
        for name, place in {"a1": "1st", "a2": "2nd", "a3": "5th"}.items():
            page.get_by_label(f"Place of {name}").select_option(label=place)
    page.get_by_label("Place of b1").select_option(label="1st")
    send(page)
    expect(page.get_by_role("heading", name="That was all")).to_be_visible()
    assert service.questions(job.id)[0]["answer"]["groups"] == [["a1", "b1"], ["a2"], ["a3"]]
    assert arcs(service.result(job.id)) == true_arcs("a")


def test_the_analyst_drops_an_answer(analyst, service, client, chain):
    job = client.submit(chain, questions={"kinds": ["fixed"], "max": 1}).wait()
    job.pending()[0].fixed(["a3"], 0.9, expert="Day shift")
    assert job.wait().status == "succeeded"
    page = analyst(f"/app/jobs/{job.id}/questions")
    page.get_by_role("button", name="Revise without it").click()
    expect(page.get_by_text("withdrawn")).to_be_visible()
    [revision] = service.fetch("/v1/jobs", parent=job.id)["items"]
    assert arcs(service.result(revision["id"])) == set() != arcs(service.result(job.id))
