import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from orienteer.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = np.arange(60) < 40
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(12 * truth[:, None], size=(60, 2)), columns=["x", "y"]
    )
    frame["hunch"] = np.where(truth, "big", "small")
    frame.loc[6, "hunch"] = "small"
    frame.to_csv("rows.csv", index=False)


def test_distance_prints_a_number_or_a_matrix():
    assert run("distance", "1|234", "[1,1,1,1]").stdout == "0.811278\n"
    assert json.loads(run("distance", "12", "1|2", "12", "--metric", "rank", "--json").stdout) == {
        "distances": [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    }


def test_cluster_tells_what_moved_and_its_files_can_be_measured():
    printed = run(
        "cluster", "rows.csv", "--guess", "hunch", "--out", "labels.csv", "--out", "found.JSON"
    ).stdout
    assert "2 clusters of 60 rows" in printed
    assert "Row 7 went from small to cluster 1" in printed
    assert pd.read_csv("labels.csv").cluster.tolist() == [1] * 40 + [2] * 20
    assert (
        run("distance", "found.JSON", "hunch", "--table", "rows.csv", "--metric", "binder").stdout == "59\n"
    )
    again = json.loads(run("cluster", "rows.csv", "--guess", "found.JSON", "--column", "x", "--json").stdout)
    assert (again["columns"], again["guess"]["moved"]) == (["x"], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["distance", "12|23", "123"], "overlap"),
        (["distance", "[1,", "1"], "is not JSON"),
        (["distance", "hunh", "hunch", "--table", "rows.csv"], "Did you mean 'hunch'"),
        (["cluster", "rows.csv", "--out", "rows.csv"], "would overwrite"),
        (["cluster", "rows.csv", "--baseline", "pitman_yor"], "discount must be given"),
    ],
)
def test_bad_input_exits_with_its_cause(arguments, cause):
    outcome = run(*arguments)
    assert outcome.exit_code == 1
    assert cause in outcome.stderr
