"""The What if page, with nothing but its defaults."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.effects.tables import in_order, shop, trial, ward


@pytest.fixture
def ask(analyst, client):
    def ask(table, cause, outcome, knowledge=None, method="search", **device):
        job = client.submit(table, in_order(table) if knowledge is None else knowledge, method=method)
        result = job.result()
        page = analyst(f"/app/jobs/{job.id}/what-if", **device)
        page.get_by_label("What if we change").select_option(cause)
        page.get_by_label("What happens to").select_option(outcome)
        page.get_by_role("button", name="Work it out").click()
        return page, result

    return ask


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_drug_is_shown_to_help_beside_the_plain_difference_that_says_otherwise(ask):
    page, result = ask(ward()[0], "drug", "died", script=False)
    expect(page.locator(".answer")).to_have_text(result.effect("drug", "died")["summary"])
    expect(page.locator(".answer")).to_contain_text("lowers the chance that died is “yes”")
    expect(page.locator(".forest li", has_text="The plain difference").locator("b")).to_contain_text("+")


def test_a_price_is_typed_as_a_number_gets_a_curve_and_is_refused_outside_the_data(ask):
    page, _ = ask(shop(), "price", "sales", phone=True)
    expect(page.locator(".answer")).to_contain_text("lowers sales")

    def update(before, after):
        page.locator("[name=before]").fill(before)
        page.locator("[name=after]").fill(after)
        page.get_by_role("button", name="Update").click()

    update("50", "50.5")
    expect(page.locator(".answer")).to_contain_text("from 50 to 50.5 lowers sales by 1.")
    expect(page.locator(".curve polyline")).to_be_visible()
    assert fits_the_screen(page)
    update("50", "80000")
    expect(page.get_by_role("alert")).to_contain_text("say nothing about 80000")
    expect(page.locator("[name=after]")).to_have_value("80000")


def test_a_trial_with_no_link_gets_an_interval(ask):
    page, result = ask(trial(), "arm", "score")
    assert not result.edges
    expect(page.locator(".answer")).to_contain_text("95% interval")
    expect(page.locator(".notice.warning")).to_contain_text("no path")


def test_an_answer_that_hangs_on_a_link_shows_each_case_and_asks_about_it(ask):
    known = {"statements": [{"from": name, "to": "sales"} for name in ("demand", "price")]}
    page, _ = ask(shop(), "price", "sales", known, "paper")
    for case in ("demand affects price", "price affects demand"):
        expect(page.locator(".forest li", has_text=case)).to_contain_text("% that")
    page.get_by_role("button", name="Ask an expert").click()
    expect(page.locator("main")).to_contain_text("demand")
    assert "/questions" in page.url


def test_an_outcome_alone_ranks_its_causes_among_120_columns_on_a_phone(ask):
    cells = np.random.default_rng(0).normal(size=(500, 120))
    cells[:, -1] += cells[:, 0] - 2 * cells[:, 1]
    names = [f"<b>a_long_name_of_a_column_from_a_warehouse_table_{at}" for at in range(120)]
    table = pd.DataFrame(cells, columns=names)
    page, _ = ask(table, "", names[-1], {"tiers": [names[:-1], names[-1:]]}, phone=True)
    expect(page.locator(".forest a").first).to_have_text(names[1])
    assert fits_the_screen(page)
    page.locator(".forest a").first.click()
    expect(page.locator(".answer")).to_contain_text(f"lowers {names[-1]}")
    assert fits_the_screen(page)
