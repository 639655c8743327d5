import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from orienteer.cli import bakery

PHONE = {"width": 375, "height": 740}
DESKTOP = {"width": 1280, "height": 860}
PATIENCE_MS = 120_000
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser, service):
    """Opens a fresh profile. A script error, policy violation or outside request fails the test."""
    contexts, faults = [], []

    def visit(address, phone=False, script=True):
        context = browser.new_context(
            base_url=service.url, viewport=PHONE if phone else DESKTOP, java_script_enabled=script
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(service.url) or faults.append(sent.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def analyst(visit, service):
    def analyst(address="/app/", key=service.key, **device):
        page = visit("/", **device)
        page.get_by_label("API key").fill(key)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", name="Workspace")).to_be_visible()
        page.goto(address)
        return page

    return analyst


@pytest.fixture(scope="module")
def dataset(client):
    return client.upload(bakery.batches(), "bakery.csv")


@pytest.fixture
def job(client, dataset):
    """The bundled example, waiting for its first answer."""
    return client.submit(dataset, bakery.KNOWLEDGE, questions=6, descriptions=bakery.DESCRIPTIONS).wait()
