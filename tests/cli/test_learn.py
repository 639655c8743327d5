import json
import subprocess
import sys

import networkx
import pytest
from click.testing import CliRunner

from orienteer.cli import MODULES, bakery, main
from orienteer.learning import learn
from orienteer.networks import FORMATS

LEARN = ["learn", "bakery.csv", "--knowledge", "knowledge.json"]


def run(*arguments, keys=None):
    return CliRunner().invoke(main, arguments, input=keys, catch_exceptions=False)


def arcs(output):
    return {(edge["from"], edge["to"]) for edge in json.loads(output)["edges"] if edge["directed"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("example").exit_code == 0
    return tmp_path


def saved_answers(folder):
    return json.loads((folder / "bakery.csv.answers.json").read_text())["answers"]


@pytest.mark.parametrize("command", [[], ["learn"]])
def test_help_loads_no_heavy_library(command):
    code = f"import sys; from orienteer.cli import main; main({[*command, '--help']}, standalone_mode=False)"
    code += "; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Usage:" in done.stdout
    assert not {"numpy", "pandas", "numba", "flask", "requests", "rich"} & set(done.stderr.split())


@pytest.mark.parametrize("command", MODULES)
def test_every_listed_command_exists(command):
    assert f"{command} [OPTIONS]" in run(command, "--help").stdout


def test_json_output_is_the_librarys_result_and_nothing_else():
    printed = json.loads(run(*LEARN, "--json", "--seed", "3").stdout)
    expected = learn(bakery.batches(), bakery.KNOWLEDGE, seed=3).to_dict()
    assert printed | {"timings": None} == expected | {"timings": None}


def test_the_summary_shows_causes_open_directions_and_overruled_statements():
    lines = [" ".join(line.split()) for line in run(*LEARN).stdout.splitlines()]
    assert lines[0].startswith("12 variables, 14 links, 4 of unknown direction")
    for start in ["crust ─┬▶ rejected data", "loaf_volume ─┘ data", "humidity ─?─ season unknown"]:
        assert any(line.startswith(start) for line in lines)
    assert lines[lines.index("Overruled") + 1].startswith(
        "dough_temperature → mixing_time (simulated baker): "
    )


def test_options_reach_the_learner(folder):
    frame = bakery.batches().assign(weight=lambda table: (table.index * 7919 % 1009) / 10)
    frame.to_csv("more.csv", index=False)
    options = [
        "--method",
        "paper",
        "--max-depth",
        "1",
        "--bins",
        "weight=20,60",
        "--kind",
        "shift=categorical",
    ]
    columns = ["--column", "weight", "--column", "shift", "--column", "crust"]
    result = json.loads(run("learn", "more.csv", "--json", *options, *columns).stdout)
    assert (result["method"], result["max_depth"]) == ("paper", 1)
    assert result["variables"] == ["crust", "shift", "weight"]
    assert result["binned"] == {"weight": [20, 60]}


def test_out_writes_each_export_by_its_extension(folder):
    paths = [folder / f"graph{format.suffix}" for format in FORMATS.values()]
    assert run(*LEARN, *(f"--out={path}" for path in paths)).exit_code == 0
    assert all(path.stat().st_size > 200 for path in paths)
    assert (folder / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert networkx.read_graphml(folder / "graph.graphml").has_edge("crust", "rejected")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "does not exist"),
        (["empty.csv"], "empty"),
        (["bakery.csv", "--alpha", "7"], "alpha"),
        (["bakery.csv", "--column", "seasn"], "'season'"),
        (["bakery.csv", "--bins", "season"], "NAME=COUNT|CUTS"),
        (["bakery.csv", "--out", "graph.docx"], "graph.docx"),
        (["bakery.csv", "--out", "nowhere/graph.svg"], "no folder nowhere"),
        (["bakery.csv", "--out", "bakery.csv"], "would overwrite"),
        (["bakery.csv", "--descriptions", "bakery.csv"], "is not JSON"),
        (["bakery.csv", "--ask", "--answers", "knowledge.json"], "not a file of answers"),
        (["bakery.csv", "--answers", "absent.json"], "absent.json"),
    ],
)
def test_bad_input_names_its_cause_and_changes_no_file(folder, arguments, cause):
    (folder / "empty.csv").touch()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = run("learn", *arguments)
    assert done.exit_code != 0
    assert cause in done.stderr
    assert done.stdout == ""
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_end_of_input_keeps_the_answers_so_far(folder):
    done = run(*LEARN, "--ask", keys="x\n1\n200\n\n")
    assert done.exit_code == 0
    assert [answer["probability"] for answer in saved_answers(folder)] == [0.9]


def test_an_answer_that_contradicts_certain_knowledge_is_asked_again(folder):
    statement = {"from": "season", "to": "humidity", "probability": 0.5}
    (folder / "linked.json").write_text(json.dumps({"statements": [statement]}))
    columns = ["--column", "season", "--column", "humidity"]
    done = run("learn", "bakery.csv", "--knowledge", "linked.json", *columns, "--ask", keys="3\n100\n2\n\n")
    assert "That cannot be" in done.stderr
    assert [answer["answer"] for answer in saved_answers(folder)] == ["direction"]


def test_names_cannot_drive_the_terminal_or_its_markup(folder):
    bakery.batches().rename(columns={"season": "[red]a\x9b2J\x1b[0m"}).to_parquet("odd.parquet")
    output = CliRunner().invoke(main, ["learn", "odd.parquet"], color=True).stdout
    assert "[red]a" in output
    assert "\x9b" not in output and "2J\x1b" not in output


def test_the_example_overwrites_nothing(folder):
    (folder / "knowledge.json").write_text("mine")
    assert "holds something else" in run("example").stderr
    assert (folder / "knowledge.json").read_text() == "mine"


def test_the_summary_survives_an_encoding_without_arrows():
    done = CliRunner(charset="cp1252").invoke(main, LEARN, catch_exceptions=False)
    assert "dough_temperature -> mixing_time" in done.stdout
    assert "-+>" in done.stdout and "-?-" in done.stdout and "??" not in done.stdout


def test_reading_flags_and_missing_codes_reach_the_table(folder):
    rows = [f"{at % 2};{at % 2 if at % 9 else 'x'};{at % 3}" for at in range(200)]
    (folder / "bare.txt").write_text("\n".join(rows))
    result = json.loads(
        run("learn", "bare.txt", "--names", "a,b,c", "--missing", "b=x", "--time", "off", "--json").stdout
    )
    assert {each["name"]: each["states"] for each in result["recipe"]["variables"]}["b"] == ["0", "1"]
    assert "all with a column's name" in run("learn", "bare.txt", "--missing", "b=x", "--missing", "y").stderr


def test_the_summary_tells_the_chance_of_a_direction_from_that_of_a_link(folder):
    stated = [{"from": "season", "to": "humidity", "probability": 0.7}]
    stated += [{"from": "shift", "to": "proofing_time", "hidden_cause": True}]
    (folder / "stated.json").write_text(json.dumps({"statements": stated}))
    lines = run("learn", "bakery.csv", "--knowledge", "stated.json").stdout.splitlines()
    rows = {tuple(line.split()[:3]): line.split()[3:] for line in lines}
    assert rows["season", "──▶", "humidity"][2:4] == ["100%", "70%"]
    assert rows["proofing_time", "◀─▶", "shift"][:2] == ["hidden", "cause"]
    assert "Check" in lines
