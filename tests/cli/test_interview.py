"""`orienteer learn --ask`."""

import json

import pytest
from click.testing import CliRunner

from orienteer.cli import main
from tests.support.samples import arcs, chains, true_arcs


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chains("abcde").to_csv("chains.csv", index=False)
    (tmp_path / "about.json").write_text(json.dumps({"a1": "The weather."}))
    command = ["learn", "chains.csv", "--ask", "--json", "--descriptions", "about.json", "--expert", "Day"]

    def ask(keys, file="answers.json"):
        done = CliRunner().invoke(main, [*command, "--answers", file], input=keys, catch_exceptions=False)
        return (
            done.stderr,
            arcs(json.loads(done.stdout)),
            json.loads((tmp_path / file).read_text())["answers"],
        )

    return ask


def test_asking_can_stop_and_resume_with_the_same_outcome(ask):
    first, rest = "1 4 7 10\n80\n", "?\n" * 30
    said, found, [answer] = ask(first + "q\n")
    assert (answer["fixed"], answer["probability"], answer["expert"]) == (
        ["a1", "b1", "c1", "d1"],
        0.8,
        "Day",
    )
    assert found == true_arcs("abcd")
    assert "a1 → a2: oriented" in said and "The weather." in said

    said, found, answers = ask(rest)
    assert "Resuming" in said and "Nothing more is worth asking" in said and len(answers) > 1
    assert ask(first + rest, "other.json")[1:] == (found, answers)


def test_the_last_answer_can_be_taken_back(ask):
    _, found, [answer] = ask("3\n\nu\n1\n\nq\n")
    assert answer["fixed"] == ["a1"] and found == true_arcs("a")
