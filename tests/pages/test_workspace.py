"""Correcting a table, stating knowledge, revising a job and using a clustering, in a browser."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from orienteer.cli import bakery
from orienteer.pages.wording import plainly
from tests.pages.actions import choose, download, edge, follow, press, shown_id, upload
from tests.support.samples import week


def shops():
    random, truth = np.random.default_rng(0), np.arange(450) % 15
    frame = pd.DataFrame(12 * np.eye(15)[truth][:, :14] + random.normal(size=(450, 14))).add_prefix("x")
    codes = 100 + 10 * truth
    codes[0] = 110
    return frame.assign(shop_id=[f"S{number}" for number in range(450)], code=codes, cluster=truth % 2)


def test_a_misread_table_is_corrected_where_it_is_shown(analyst, service):
    tenant = service.client("corrector")
    rows = [f"{['0,5', '1,5', '2,5', '3,5', '4,5'][n % 5]};{'ab'[n % 2]};{n % 3}" for n in range(40)]
    text = "\n".join(["Ratings;by;site", "rating;site;shift", *rows, "unknown;a;9"])
    page = analyst(key=tenant.key)
    upload(page, "ratings.csv", text.encode())
    page.get_by_text("The file").click()
    page.get_by_label("Header row").fill("1")
    press(page, "Apply the corrections")
    expect(page.get_by_label("Kind of Ratings")).to_be_visible()
    page.get_by_label("Header row").fill("2")
    press(page, "Apply the corrections")

    page.get_by_label("Kind of site").select_option("numeric")
    page.get_by_label("Missing values of shift").fill("9")
    press(page, "Apply the corrections")
    expect(page.get_by_role("alert")).to_contain_text("'site' cannot be numeric")
    expect(page.get_by_label("Missing values of shift")).to_have_value("9")
    page.get_by_label("Kind of site").select_option("")
    if "numeric" not in page.get_by_label("Kind of rating").locator(":checked").text_content():
        page.get_by_label("Kind of rating").select_option("numeric")
    press(page, "Apply the corrections")
    expect(page.get_by_role("row", name="rating")).to_contain_text("0.5 to 4.5")
    [table] = tenant.fetch("/v1/datasets")["items"]  # the misreadings are gone
    assert [column["missing"] for column in table["columns"]] == [1, 0, 1]


def test_a_table_that_others_may_know_is_kept_when_it_is_corrected(analyst, service, dataset):
    page = analyst(f"/app/tables/{dataset.id}")
    page.get_by_label("Missing values of crust").fill("burnt")
    press(page, "Continue")  # applies the corrections too
    follow(page, "How it was read")
    expect(page.get_by_label("Missing values of crust")).to_have_value("burnt")
    expect(page.get_by_text("This is a copy of bakery.csv")).to_be_visible()
    assert service.get(f"/v1/datasets/{dataset.id}").ok


def test_each_thing_stated_is_listed_with_what_became_of_it(analyst, client):
    table = client.upload(week(0).assign(site="north"), "week.csv")
    page = analyst(f"/app/tables/{table.id}/learn")
    press(page, "More rows")
    for row, (cause, verb, effect, link) in enumerate(
        [
            ("wind", "affects", "late", "50"),
            ("site", "affects", "late", "100"),
            ("wind", "hidden", "rain", "50"),
        ],
        1,
    ):
        page.get_by_label(f"Cause {row}").select_option(cause)
        page.get_by_label(f"Relation {row}").select_option(verb)
        page.get_by_label(f"Effect {row}").select_option(effect)
        page.get_by_label(f"Sure of link {row}").fill(link)
    page.get_by_label("Nothing affects wind").check()
    page.get_by_label("Order of rain").fill("1")
    page.get_by_label("Order of traffic").fill("2")
    page.get_by_label("Sure of the order").fill("95")
    page.get_by_label("Who vouches for the order").fill("Dispatch")
    page.get_by_label("Questions to ask").fill("0")
    press(page, "Learn the network")

    expect(page.locator("#stated li")).to_have_count(5)
    expect(page.locator("#stated li", has_text="site")).to_contain_text("The data do not show it")
    expect(page.locator('.network .edge.by-data[data-from="site"]')).to_have_count(0)
    edge(page, "rain", "traffic").press("Enter")
    expect(page.locator(".evidence:visible")).to_contain_text("Dispatch")
    expect(page.locator(".evidence:visible")).to_contain_text("They rise together")
    first = client.job(shown_id(page).partition("#")[0])

    follow(page, "Revise")
    expect(page.get_by_label("Nothing affects wind")).to_be_checked()
    press(page, "Learn the network")
    expect(page.locator(".network")).to_be_visible()
    assert client.job(shown_id(page)).knowledge() == first.knowledge()

    edge(page, "rain", "traffic").press("Enter")
    press(page, "Ask an expert about this link")
    expect(page.get_by_text("How are rain and traffic related?").first).to_be_visible()


def test_a_hidden_cause_is_shown_on_its_link_and_beside_its_variables(analyst, client):
    hidden = {"from": "rain", "to": "traffic", "hidden_cause": True}
    page = analyst(f"/app/jobs/{client.submit(week(0), {'statements': [hidden]}).wait().id}?focus=traffic")
    expect(page.locator(".overview div", has_text="Shares a hidden cause with")).to_contain_text("rain")
    expect(page.locator(".legend")).to_contain_text("A hidden cause drives both")
    edge(page, "rain", "traffic").press("Enter")
    expect(page.locator(".evidence:visible .badge")).to_have_text("A hidden cause")


def test_a_chosen_file_outlives_more_rows_and_an_error(analyst, client, dataset):
    page = analyst(f"/app/tables/{dataset.id}/learn")
    choose(
        page, "Or add a file", "known.csv", b"from,to,probability\ncrust,rejected,80%\nseason,humidity,70%"
    )
    press(page, "More rows")
    page.get_by_text("More options").click()
    page.get_by_label("Test level").fill("3")
    press(page, "Learn the network")
    expect(page.get_by_role("alert")).to_contain_text("Test level: Must be")
    page.get_by_label("Test level").fill("")
    page.get_by_label("season affects humidity").uncheck()
    press(page, "Learn the network")
    expect(page.locator(".network")).to_be_visible()
    assert [each["from"] for each in client.job(shown_id(page)).knowledge()["statements"]] == ["crust"]


def test_a_form_that_is_sent_twice_makes_one_job(analyst, client, service):
    table = client.upload(week(0), "twice.csv")
    page = analyst(f"/app/tables/{table.id}/learn")
    send = "form => fetch(form.action, {method: 'POST', body: new FormData(form)}).then(reply => reply.url)"
    urls = page.locator("main form").evaluate(f"form => Promise.all([form, form].map({send}))")
    [job] = service.fetch(f"/v1/jobs?dataset={table.id}")["items"]
    assert [url.rpartition("/")[2] for url in urls] == [job["id"]] * 2
    page.goto("/app/")
    expect(page.get_by_role("listitem").first).to_contain_text("twice.csv")
    page.goto(f"/app/tables/{table.id}")
    expect(page.get_by_role("link", name="Causal network")).to_have_attribute(
        "href", f"/app/jobs/{job['id']}"
    )


def test_a_waiting_job_is_revised_without_one_of_its_answers(analyst, client, job):
    [question] = job.pending()
    question.answer(*question.variables, 0.8, expert="the miller")
    assert job.wait().status == "waiting"
    page = analyst(f"/app/jobs/{job.id}")
    follow(page, "Revise")
    page.get_by_label("by the miller").uncheck()
    press(page, "Learn the network")
    expect(page.get_by_role("link", name="an earlier job")).to_be_visible()
    assert client.job(shown_id(page)).knowledge()["answers"] == []


def test_signing_out_ends_every_copy_of_the_cookie(analyst):
    page = analyst()
    cookies = page.context.cookies()
    press(page, "Sign out")
    expect(page.get_by_label("API key")).to_be_visible()
    page.context.add_cookies(cookies)
    assert page.goto("/app/").url.endswith("/sign-in")


def test_signing_in_keeps_the_query(visit, service, job):
    page = visit(f"/app/jobs/{job.id}?focus=crust")
    page.get_by_label("API key").fill(service.key)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="crust", exact=True)).to_be_visible()


def test_a_job_runs_on_new_data_and_says_what_really_changed(analyst, client, tmp_path):
    (path := tmp_path / "week 1.csv").write_text(week(0).to_csv(index=False))
    table = client.upload(path, missing={"wind": ["calm"], "rain": ["dry"]})
    job = client.submit(table, {"statements": [{"from": "wind", "to": "late", "existence": 0.3}]}).wait()
    page = analyst(f"/app/jobs/{job.id}")
    follow(page, "Run on new data")
    choose(
        page, "A new file", "week 2.csv", week(1, slope=0).drop(columns="wind").to_csv(index=False).encode()
    )
    press(page, "Upload and run")
    expect(page.locator(".network")).to_be_visible()
    expect(page.get_by_text("The table has no column 'wind'")).to_be_visible()
    follow(page, "Changes")
    expect(page.get_by_role("heading", name="1 real change in 2 links")).to_be_visible()
    expect(page.get_by_text("is no longer a link, and the data on it really changed")).to_contain_text("late")


def test_a_clustering_of_numeric_codes_is_named_used_and_revised(analyst, client):
    table = client.upload(shops(), "shops.csv")
    page = analyst(f"/app/tables/{table.id}/cluster")
    page.get_by_label("Name").fill("Formats")
    page.get_by_label("Your guess").select_option("code")
    press(page, "Cluster the rows")
    expect(page.get_by_role("heading", name="15 clusters, with 1 row moved")).to_be_visible()
    for text in ("110 → 100", "x0 is 12"):
        expect(page.get_by_role("row", name="S0")).to_contain_text(text)
    address = page.url
    assert pd.read_csv(download(page, "Download the labels")).shop_id[0] == "S0"

    choose(
        page, "Place new rows", "new.csv", shops().head(3).drop(columns="code").to_csv(index=False).encode()
    )
    with page.expect_download() as saved:
        press(page, "Place them")
    assert saved.value.suggested_filename == "Formats new rows.csv"
    assert pd.read_csv(saved.value.path()).cluster_name.tolist() == [100, 110, 120]

    expect(page.get_by_label("Name of the column")).to_have_value("cluster_2")
    page.get_by_label("Name of the copy").fill("Shops by format")
    page.get_by_label("Name of the column").fill("cluster")
    press(page, "Make the copy")
    expect(page.get_by_role("alert")).to_contain_text("Choose another name")
    page.get_by_label("Name of the column").fill("format")
    press(page, "Make the copy")
    expect(page.get_by_role("heading", name="Shops by format")).to_be_visible()
    follow(page, "shops.csv")
    page.get_by_text("Delete this table").click()
    expect(page.get_by_role("link", name="Shops by format")).to_be_visible()

    page.goto(address)
    follow(page, "Revise")
    expect(page.get_by_label("Your guess")).to_have_value("code")
    page.get_by_label("How far to trust it").select_option("Strongly")
    press(page, "Cluster the rows")
    expect(page.get_by_role("link", name="an earlier job")).to_be_visible()
    assert client.job(shown_id(page)).result_json()["guess"]["psi"] == 12


def test_no_page_runs_off_a_phone_whatever_its_font(analyst, client, dataset, job):
    revision = job.revise(bakery.batches().head(900)).wait()
    clustering = client.submit(shops(), kind="clustering", guess="code").wait()
    page = analyst(phone=True)
    for address in [
        "/app/",
        *(f"/app/tables/{dataset.id}{tab}" for tab in ("", "/cluster", f"/learn?earlier={job.id}")),
        *(f"/app/jobs/{revision.id}{tab}" for tab in ("", "/changes", "/new-data", "/downloads")),
        f"/app/jobs/{clustering.id}",
    ]:
        assert page.goto(address).ok
        page.evaluate("""() => {
            Object.assign(document.documentElement.style, {fontFamily: "monospace", fontSize: "18px"});
            for (const each of document.querySelectorAll("details")) each.open = true;
        }""")
        assert page.evaluate("document.documentElement.scrollWidth") == 375, address
        fields = page.locator("main :is(select, input):visible")
        assert fields.evaluate_all("all => all.every(each => each.getBoundingClientRect().right <= 375)"), (
            address
        )


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        (
            "questions.max: Too many. max_depth: Too deep.",
            "Questions to ask, at most: Too many. Deepest test: Too deep.",
        ),
        ("knowledge.statements.0.to: Unknown.", "What you know: Unknown."),
        ("`header_row` is for CSV files.", "“Header row” is for CSV files."),
        ("If it is not, set `time` to false.", "If it is not, set “Time” to “None”."),
        ("Column 'a_b': read 'x' as missing.", "Column 'a_b': read 'x' as missing."),
    ],
)
def test_messages_use_the_forms_names(message, plain):
    assert plainly(message) == plain


def test_what_was_taken_as_time_is_shown_and_can_be_changed(analyst, client):
    random = np.random.default_rng(0)
    orders = pd.Series(random.normal(size=400)).ewm(alpha=0.3).mean()
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=400), "orders": orders})
    table = client.upload(frame.assign(returns=orders.shift(1) + random.normal(0, 0.2, 400)))
    page = analyst(f"/app/tables/{table.id}")
    expect(page.get_by_role("row", name="day")).to_contain_text("the time")
    press(page, "Continue")
    press(page, "Learn the network")
    page.get_by_text("The links as a table").click()
    expect(page.get_by_role("link", name="orders → returns 1 step later")).to_be_visible()

    expect(page.locator(".legend")).to_contain_text("From an earlier time step")
    follow(page, "orders → orders")
    expect(page.locator(".evidence:visible")).to_contain_text("The order in time")
    expect(page.locator(".evidence:visible button")).to_have_count(0)  # there is no pair to ask about
    page.goto(page.url.partition("#")[0] + "?focus=returns")
    expect(page.locator(".overview")).to_contain_text("orders with a delay of 1 step")

    page.goto(f"/app/tables/{table.id}")
    page.locator("select[name=time]").select_option("None")
    page.get_by_label("Missing values of orders").fill("n.a.")
    press(page, "Apply the corrections")
    press(page, "Continue")  # neither button loses the choice of time
    press(page, "Learn the network")
    expect(page.locator(".network")).to_be_visible()
    assert not any(each["lag"] for each in client.job(shown_id(page)).result().edges)
