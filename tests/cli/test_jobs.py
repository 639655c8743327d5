import json

import pytest
from click.testing import CliRunner

from orienteer.cli import main
from tests.support.processes import free_port


@pytest.fixture
def run(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = CliRunner(env={"ORIENTEER_URL": service.url, "ORIENTEER_API_KEY": service.key})
    runner.invoke(main, ["example"])

    def run(*arguments, keys=None, **environment):
        return runner.invoke(main, ["jobs", *arguments], input=keys, env=environment, catch_exceptions=False)

    return run


def test_a_job_is_submitted_answered_and_fetched(run, tmp_path):
    job = run("submit", "bakery.csv", "--knowledge", "knowledge.json", "--questions", "3").stdout.strip()
    assert json.loads(run("status", job, "--wait", "--json").stdout)["status"] == "waiting"
    assert job in run("list", "--status", "waiting").stdout
    assert "/expert/" in run("invite", job).stdout
    assert "provisional" in run("result", job).stderr

    assert "Stopped" in run("answer", job, "--expert", "the miller", keys="1\n\n3\n60\nq\n").stderr
    answers = json.loads(run("knowledge", job).stdout)["answers"]
    assert [(one["answer"], one["probability"], one["expert"]) for one in answers] == [
        ("direction", 0.9, "the miller"),
        ("unrelated", 0.6, "the miller"),
    ]

    run("finish", job)
    result = json.loads(run("result", job, "--json", "--out", "graph.dot").stdout)
    assert not result["provisional"]
    assert (tmp_path / "graph.dot").read_text().startswith("digraph")


def test_a_job_can_be_cancelled(run):
    job = run("submit", "bakery.csv", "--questions", "1").stdout.strip()
    run("cancel", job)
    assert "cancelled" in run("status", job, "--wait").stdout


def test_failures_are_messages(run):
    nowhere = f"127.0.0.1:{free_port()}"
    for done, cause in [
        (run("list", ORIENTEER_API_KEY=""), "ORIENTEER_API_KEY"),
        (run("list", ORIENTEER_API_KEY="wrong"), "key"),
        (run("status", "nothing"), "nothing"),
        (run("submit", "bakery.csv", "--column", "seasn"), "'season'"),
        (run("--url", f"http://{nowhere}", "list"), f"No answer from the service at {nowhere}"),
    ]:
        assert done.exit_code == 1
        assert cause in done.stderr
