import re

import pytest
from flask import Flask
from playwright.sync_api import expect

from orienteer import pages
from orienteer.cli import bakery
from tests.support.service import Caller
from tests.support.waiting import eventually

MARKUP = "\"'><i id=planted>{{7*7}}&amp;</i>"


def analyst_routes(method):
    app = Flask(__name__)
    app.register_blueprint(pages.blueprint)
    rules = [rule.rule for rule in app.url_map.iter_rules() if method in rule.methods]
    return [rule for rule in rules if rule.startswith("/app/") and "/sign-" not in rule]


def filled(rule, job):
    values = {"job_id": job.id, "dataset_id": job.state["dataset"], "ending": "cancel", "format": "csv"}
    return re.sub(r"<(?:[^>]*:)?(\w+)>", lambda found: values.get(found[1], "other"), rule)


def form_token(visitor, path):
    return re.search(r'name="form_token" value="([^"]+)"', visitor.get(path).text)[1]


def signed_in(service, key):
    visitor = Caller(service.url, None)
    reply = visitor.post("/app/sign-in", data={"key": key, "form_token": form_token(visitor, "/app/sign-in")})
    assert reply.url == f"{service.url}/app/"
    return visitor


def test_markup_in_names_and_comments_stays_text(analyst, client):
    frame = bakery.batches()[["season", "humidity", "shift", "proofing_time"]].map(
        lambda cell: cell[:4] + MARKUP
    )
    frame = frame.add_suffix(MARKUP)
    first, second, *_ = frame
    dataset = client.upload(frame, MARKUP)
    knowledge = {"statements": [{"from": first, "to": second, "probability": 0.5, "expert": MARKUP}]}
    job = client.submit(
        dataset, knowledge, questions=2, name=MARKUP, descriptions=dict.fromkeys(frame, MARKUP)
    )
    [answered] = job.wait().pending()
    answered.answer(*answered.variables, expert=MARKUP, comment=MARKUP)
    [pending] = job.wait().pending()
    clustering = client.submit(dataset, kind="clustering", guess=first, sweeps=20).wait()
    link = job.invite(MARKUP, show_graph=True)["url"]

    page = analyst(phone=True)
    for address in [
        "/app/",
        *(f"/app/tables/{dataset.id}{tab}" for tab in ("", "/cluster", f"/learn?earlier={job.id}")),
        *(f"/app/jobs/{job.id}{tab}" for tab in ("", "?focus=<i id=planted>", "/questions", "/what-if")),
        f"/app/jobs/{clustering.id}",
        answered.callback_url,
        pending.callback_url,
        f"{link}?answered={answered.id}",
    ]:
        assert page.goto(address).ok
        assert MARKUP in page.locator("main").text_content(), address
        assert page.locator("i, #planted").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") == 375, address


def test_every_page_has_a_policy_and_sends_no_referrer(service, job):
    visitor = signed_in(service, service.key)
    addresses = [filled(rule, job) for rule in analyst_routes("GET")]
    addresses += ["/app/sign-in", job.pending()[0].callback_url, job.invite()["url"], "/expert/none"]
    for address in addresses:
        reply = visitor.get(address)
        assert reply.status_code < 500, address
        policy = reply.headers["Content-Security-Policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert reply.headers["Referrer-Policy"] == "no-referrer"
        assert "no-store" in reply.headers["Cache-Control"]


def test_the_browser_and_the_log_keep_a_token_to_themselves(visit, service, job):
    page, referrers = visit("/app/sign-in"), []
    page.on("request", lambda sent: referrers.append(sent.headers.get("referer", "")))
    addresses = [job.invite(show_graph=True)["url"], job.pending()[0].callback_url]
    for address in addresses:
        page.goto(address)
    page.get_by_label("I don't know").check()
    page.get_by_role("button", name="Send my answer").click()
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert len(referrers) > 4 and not any(referrers)
    assert not any(address.rpartition("/")[2] in service.logs() for address in addresses)


@pytest.mark.parametrize("token", [None, "", "forgé"])
def test_no_form_works_without_the_sessions_token(service, job, token):
    visitor = signed_in(service, service.key)
    for path in [*(filled(rule, job) for rule in analyst_routes("POST")), "/app/sign-in", "/app/sign-out"]:
        reply = visitor.post(path, data={"form_token": token, "key": service.key, "expert": ""})
        assert reply.status_code == 403, path
    assert job.wait().status == "waiting"


def test_every_page_needs_a_session_and_shows_only_its_own_tenant(service, job):
    stranger, neighbour = Caller(service.url, None), signed_in(service, service.client("neighbour").key)
    form = {"form_token": form_token(neighbour, "/app/"), "expert": "", "from": "a", "to": "b"}
    for method in ("GET", "POST"):
        for rule in analyst_routes(method):
            assert stranger.request(method, filled(rule, job)).url == f"{service.url}/app/sign-in", rule
            if "<" in rule:
                assert neighbour.request(method, filled(rule, job), data=form).status_code == 404, rule
    assert job.id not in neighbour.get("/app/").text


def test_signing_in_needs_a_live_key_and_leads_to_the_page_wanted(visit, service, job):
    page = visit(f"/app/jobs/{job.id}")
    page.get_by_label("API key").fill("not a key")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.get_by_label("API key").fill(service.key)
    page.keyboard.press("Enter")
    expect(page.locator(".network")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    assert page.goto("/app/").url.endswith("/sign-in")


def test_revoking_a_key_ends_its_sessions(service):
    visitor = signed_in(service, service.client("leaver").key)
    [line] = [line for line in service.run("keys", "list").stdout.splitlines() if "leaver" in line]
    assert service.run("keys", "revoke", line.split()[0]).returncode == 0
    eventually(lambda: visitor.get("/app/").url.endswith("/sign-in"))
