import re
import subprocess
import sys

from tests.support.samples import chains
from tests.support.service import Caller, problem

# Generated jobs get no webhook, since its URL could name any host.
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, **_):
    batch = case.body.get("jobs") if isinstance(case.body, dict) else None
    for job in [case.body, *(batch if isinstance(batch, list) else ())]:
        if isinstance(job, dict):
            job.pop("webhook", None)
            if isinstance(job.get("dataset"), str):
                job["dataset"] = {dataset!r}
"""
CONFORMING = ("status_code", "content_type", "response_headers", "response_schema")
CHECKS = ",".join(["not_a_server_error", *(f"{part}_conformance" for part in CONFORMING)])


def test_schemathesis_finds_no_failure_and_no_departure_from_the_document(service, receiver, tmp_path):
    caller = service.client("fuzzing")
    dataset = caller.upload(chains("ab", rows=300))
    job = caller.submit(dataset, questions={}, webhook=receiver.webhook)
    message = receiver.wait_for("question.created", job)
    known = {
        "dataset_id": dataset,
        "job_id": job,
        "delivery_id": message["id"],
        "token": message["data"]["callback_url"].rpartition("/")[2],
    }
    (tmp_path / "hooks.py").write_text(HOOKS.format(dataset=dataset))
    parameters = "".join(f'"path.{name}" = "{value}"\n' for name, value in known.items())
    (tmp_path / "schemathesis.toml").write_text(f'hooks = "hooks"\n[parameters]\n{parameters}')

    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {caller.key}", "--checks", CHECKS, "--no-color"]
    command += ["--phases=fuzzing", "--max-examples=10", "--seed=1", "--suppress-health-check=all"]
    try:
        # Routes that end the job come last, so that the others meet it alive.
        for choice in ("--exclude-name-regex", "--include-name-regex"):
            run = subprocess.run(
                [*command, choice, "^DELETE|cancel$|finish$"], cwd=tmp_path, capture_output=True, text=True
            )
            assert run.returncode == 0, run.stdout + run.stderr
    finally:
        caller.delete(f"/v1/datasets/{dataset}?cascade=true")


def test_the_docs_load_nothing_from_elsewhere(service):
    visitor = Caller(service.url, None)
    assets = re.findall(r'(?:src|href)="([^"]+)"', visitor.get("/docs").text)
    assert assets
    assert all(asset.startswith("/docs/") and visitor.get(asset).ok for asset in assets)
    assert visitor.fetch("/openapi.json")["openapi"].startswith("3.1")


def test_a_wrong_method_gets_a_problem_that_lists_the_right_ones(service):
    response = service.request("PUT", "/v1/jobs")
    problem(response, 405)
    assert {"GET", "POST"} <= set(response.headers["Allow"].split(", "))


def test_a_client_can_be_generated_for_every_call_and_message(service):
    document = service.fetch("/openapi.json")
    items = [*document["paths"].values(), *document["webhooks"].values()]
    names = [call["operationId"] for item in items for method, call in item.items() if method != "parameters"]
    assert len(set(names)) == len(names) and all(map(str.isidentifier, names))
    assert set(document["webhooks"]) == {"question.created", "job.succeeded", "job.failed", "job.cancelled"}
    assert set(re.findall(r"#/components/schemas/(\w+)", str(document))) <= set(
        document["components"]["schemas"]
    )
