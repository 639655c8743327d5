import json

import pytest
from click.testing import CliRunner

from orienteer.cli import main
from tests.effects.tables import in_order, shop
from tests.networks.shapes import parse


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shop(2000).to_csv("shop.csv", index=False)
    (tmp_path / "order.json").write_text(json.dumps(in_order(shop(1))))
    (tmp_path / "open.json").write_text(json.dumps(parse("demand -- price, demand -> sales, price -> sales")))
    return lambda line: CliRunner().invoke(main, line.split())


def test_an_effect_is_learned_and_put_in_a_sentence_or_in_json(run):
    line = "effect shop.csv price sales --values 50 51 --knowledge order.json"
    found = json.loads(run(f"{line} --json").stdout)
    assert found["estimate"] == pytest.approx(-3, abs=0.3)
    assert run(line).stdout.startswith("Changing price from 50 to 51 lowers sales by")


def test_a_saved_graph_with_an_open_link_gives_each_case(run):
    text = run("effect shop.csv price sales --result open.json --curve").stdout
    assert "demand affects price" in text
    assert "price affects demand" in text
    assert "hangs on its link with demand" in run("drivers shop.csv sales --result open.json").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--result open.json --values 50 900", "say nothing about 900"),
        ("--result order.json", "is not a result"),
        ("--result open.json --seed 3", "already learned"),
    ],
)
def test_a_bad_request_ends_with_a_message(run, options, message):
    done = run(f"effect shop.csv price sales {options}")
    assert (done.exit_code, message in done.stderr) == (1, True)


def test_every_command_takes_a_folder_of_parquet_files(run):
    shop(2000).assign(half=[0, 1] * 1000).to_parquet("shop", partition_cols=["half"])
    line = "effect shop price sales --values 50 51 --knowledge order.json --json"
    assert json.loads(run(line).stdout)["estimate"] == pytest.approx(-3, abs=0.3)
    assert "price" in run("drivers shop sales --knowledge order.json").stdout
    assert run("distance half half --table shop").stdout == "0.0\n"
