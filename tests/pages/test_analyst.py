import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from orienteer.cli import bakery
from tests.pages.actions import download, edge, follow, press, shown_id, upload


@pytest.mark.parametrize("script", [True, False], ids=["script", "no script"])
def test_from_upload_to_download(analyst, service, script):
    page = analyst(script=script)
    upload(page, "plant.csv", bakery.batches().assign(site="north").to_csv(index=False, sep=";").encode())
    expect(page.get_by_role("row", name="crust")).to_contain_text("burnt · golden · pale")
    expect(page.get_by_role("row", name="site")).to_contain_text("set aside")

    press(page, "Continue")
    page.get_by_label("Cause 1").select_option("dough_temperature")
    page.get_by_label("Effect 1").select_option("mixing_time")
    page.get_by_label("How sure 1").fill("70")
    page.get_by_label("Who says 1").fill("the miller")
    press(page, "More rows")
    page.get_by_label("Cause 4").select_option("humidity")
    page.get_by_label("Relation 4").select_option("is not a direct cause of")
    page.get_by_label("How sure 4").fill("55")
    page.get_by_label("Who says 4").fill("the baker")
    page.get_by_label("Effect 4").select_option("season")
    page.get_by_label("Order of flour_supplier").fill("1")
    page.get_by_label("Order of flour_protein").fill("2")
    page.get_by_label("Description of shift").fill("The crew on duty.")
    knowledge = {
        "name": "known.csv",
        "mimeType": "text/csv",
        "buffer": b"from,to,probability\ncrust,rejected,80%",
    }
    page.get_by_label("Or add a file").set_input_files(knowledge)
    page.get_by_text("More options").click()
    page.get_by_label("Seed").fill("7")
    page.get_by_label("Seed").press("Enter")

    expect(page.locator(".network .node")).to_have_count(12)
    known = service.fetch(f"/v1/jobs/{page.url.rpartition('/')[2]}/knowledge")
    assert [(one["from"], one["probability"], one["expert"]) for one in known["statements"]] == [
        ("dough_temperature", 0.7, "the miller"),
        ("crust", 0.8, None),
    ]
    [ban] = known["forbidden"]
    assert (
        ban.items()
        >= {"from": "humidity", "to": "season", "probability": 0.55, "expert": "the baker"}.items()
    )
    assert known["tiers"] == [["flour_supplier"], ["flour_protein"]]

    edge(page, "mixing_time", "dough_temperature").press("Enter")
    evidence = page.locator(".evidence:visible")
    for text in ("The data", "Strong", "the miller said", "70% sure", "Overruled"):
        expect(evidence).to_contain_text(text)
    follow(page, "Close")
    expect(page.locator(".overview")).to_contain_text("dough_temperature → mixing_time")

    job = shown_id(page).partition("#")[0]
    asked = service.post(f"/v1/jobs/{job}/questions", json={"variables": ["shift", "proofing_time"]}).json()
    page.goto(f"/app/jobs/{job}")
    page.locator(f'a[href="{asked["callback_url"]}"]', has_text="Answer it").click()
    expect(page.get_by_text("The crew on duty.")).to_be_visible()
    page.get_by_label("shift affects").check()
    press(page, "Send my answer")
    follow(page, "Back to the job")
    expect(
        page.locator('.network .edge.by-expert[data-from="shift"][data-to="proofing_time"]')
    ).to_have_count(1)
    press(page, "Stop asking, keep this graph")
    expect(page.locator(".badge.succeeded")).to_be_visible()

    follow(page, "Downloads")
    assert json.loads(download(page, "Full result").read_text())["edges"] == service.result(job)["edges"]
    assert download(page, "PNG").read_bytes().startswith(b"\x89PNG")
    assert "probability" in download(page, "BIF").read_text()


def test_a_revised_job_starts_from_the_earlier_knowledge_and_answers(analyst, client, job):
    job.pending()[0].unknown()
    job.wait().finish()
    job.wait()
    page = analyst(f"/app/jobs/{job.id}")
    follow(page, "Revise")
    press(page, "Learn the network")
    expect(page.locator(".network")).to_be_visible()
    revised = client.job(page.url.rpartition("/")[2])
    assert revised.state["parent"] == job.id
    assert revised.knowledge() == job.knowledge()


def test_a_job_shows_its_phases_and_can_be_cancelled_then_deleted(analyst, client, service):
    page = analyst()
    wide = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (5000, 120)).cumsum(axis=1) % 7)
    job = client.submit(wide, resamples=1000)
    page.goto(f"/app/jobs/{job.id}")
    expect(page.locator(".phases [aria-current]")).to_have_text("Resampling")
    press(page, "Cancel the job")
    expect(page.get_by_role("heading", name="The job was cancelled")).to_be_visible()
    page.get_by_text("Delete this job").click()
    press(page, "Delete for good")
    expect(page.get_by_role("heading", name="Workspace")).to_be_visible()
    assert service.get(f"/v1/jobs/{job.id}").status_code == 404


def test_two_hundred_variables_stay_readable_by_zoom_search_and_focus(analyst, client):
    random = np.random.default_rng(0)
    columns = [random.integers(0, 2, 1000)]
    for index in range(1, 200):
        columns.append(columns[(index - 1) // 2] ^ (random.random(1000) < 0.15))
    job = client.submit(
        pd.DataFrame({f"gauge {index:03}": cells for index, cells in enumerate(columns)})
    ).wait()
    page = analyst(f"/app/jobs/{job.id}")
    expect(page.locator(".network .node")).to_have_count(200)
    node = page.locator('.node[data-name="gauge 042"]')
    whole = node.bounding_box()

    press(page, "Zoom in")
    zoomed = node.bounding_box()
    assert zoomed["height"] > 1.3 * whole["height"]
    page.locator(".network").hover()
    page.mouse.down()
    canvas = page.locator(".network").bounding_box()
    page.mouse.move(canvas["x"] + canvas["width"] / 2 + 60, canvas["y"] + canvas["height"] / 2, steps=3)
    page.mouse.up()
    assert node.bounding_box()["x"] == pytest.approx(zoomed["x"] + 60, abs=2)
    press(page, "Fit")
    assert node.bounding_box()["height"] == pytest.approx(whole["height"], abs=0.1)

    page.get_by_label("Find a variable").fill("042")
    expect(page.locator(".node.found")).to_have_count(1)
    expect(node).to_be_in_viewport()
    assert node.bounding_box()["height"] > 25
    node.click()
    expect(page.get_by_role("heading", name="gauge 042", exact=True)).to_be_visible()
    shown = {one.get_attribute("data-name") for one in page.locator(".network .node").all()}
    assert {"gauge 020", "gauge 042", "gauge 085", "gauge 086"} <= shown and len(shown) < 10


def test_a_clustering_is_shown_beside_its_guess(analyst, client):
    truth = np.repeat([0, 1], 60)
    guess = np.where(truth == 0, "small", "large")
    guess[:3] = "large"
    sizes = np.random.default_rng(0).normal(size=(120, 3)) + 9 * truth[:, None]
    dataset = client.upload(pd.DataFrame(sizes, columns=["x", "y", "z"]).assign(hunch=guess))
    page = analyst(f"/app/tables/{dataset.id}/cluster")
    page.get_by_label("Your guess").select_option("hunch")
    press(page, "Cluster the rows")
    expect(page.get_by_role("heading", name="2 clusters, with 3 rows moved")).to_be_visible()
    assert sorted(page.locator(".heat tbody td").all_text_contents()) == ["0", "3", "57", "60"]
    assert len(pd.read_csv(download(page, "Download the labels"))) == 120
    press(page, "Make the copy")
    expect(page.get_by_role("row", name="cluster")).to_contain_text("small")


def test_mistakes_are_explained_and_lose_nothing(analyst, client, dataset):
    page = analyst()
    upload(page, "blank.csv", b"")
    expect(page.get_by_role("alert")).to_contain_text("empty")

    page.goto(f"/app/tables/{dataset.id}/learn")
    page.get_by_label("Cause 1").select_option("shift")
    page.get_by_label("Description of crust").fill("Its colour.")
    press(page, "Learn the network")
    expect(page.get_by_role("alert")).to_contain_text("Statement 1 needs both")
    expect(page.get_by_label("Cause 1")).to_have_value("shift")
    expect(page.get_by_label("Description of crust")).to_have_value("Its colour.")

    page.goto(f"/app/jobs/{client.submit(dataset, columns=['season']).id}")
    expect(page.get_by_role("alert")).to_contain_text("two usable columns")
    page.goto("/app/no/such/page")
    expect(page.get_by_role("heading", name="Not Found")).to_be_visible()


def test_an_expert_is_invited_and_the_link_revoked(analyst, service, job):
    page = analyst(f"/app/jobs/{job.id}/questions")
    page.get_by_label("Their name").fill("the miller")
    press(page, "Make a link")
    link = page.locator(".address").text_content()
    assert "Send my answer" in service.get(link).text
    press(page, "Revoke")
    expect(page.locator(".address")).to_have_count(0)
    assert service.get(link).status_code == 404


def test_older_tables_are_a_page_away_and_a_table_can_be_deleted(analyst, service):
    tenant = service.client("collector")
    oldest, *_ = [tenant.upload(f"a,b\n1,{number}\n2,0\n".encode()) for number in range(21)]
    page = analyst(key=tenant.key)
    expect(page.get_by_text("No jobs yet")).to_be_visible()
    follow(page, "Older tables")
    expect(page.get_by_role("link", name="Unnamed table")).to_have_count(1)
    follow(page, "Unnamed table")
    page.get_by_text("Delete this table").click()
    press(page, "Delete for good")
    expect(page.get_by_role("link", name="Unnamed table")).to_have_count(20)
    assert tenant.get(f"/v1/datasets/{oldest}").status_code == 404


def test_the_papers_method_on_numbers_gets_the_same_pages(analyst, client):
    cause = np.random.default_rng(0).normal(size=500)
    frame = pd.DataFrame({"dose": cause, "response": cause + np.random.default_rng(1).normal(size=500)})
    job = client.submit(frame, method="paper", bins={"dose": [0]}, questions=1).wait()
    page = analyst(f"/app/jobs/{job.id}")
    edge(page, "dose", "response").press("Enter")
    expect(page.locator(".evidence:visible")).to_contain_text("Unknown")
    page.goto(job.pending()[0].callback_url)
    assert page.locator(".heat tbody th").all_text_contents() == ["<0", ">=0"]
