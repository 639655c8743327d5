"""Runs the worked study, and checks each thing that its page says."""

import contextlib
import io
from types import SimpleNamespace

import pytest

from orienteer.effects import effect
from orienteer.learning import learn
from tests.docs.test_examples import STUDY, code_of


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    names, printed = {}, io.StringIO()
    with contextlib.chdir(tmp_path_factory.mktemp("study")), contextlib.redirect_stdout(printed):
        exec(code_of(STUDY, "python"), names)
    return SimpleNamespace(**names, printed=printed.getvalue())


def test_it_prints_what_the_page_shows(page):
    printed = [line.rstrip() for line in page.printed.splitlines()]
    assert [line for line in code_of(STUDY, "text").splitlines() if line and line not in printed] == []


def test_the_table_alone_shows_links_and_says_little_of_their_directions(page):
    graph = page.alone.graph
    assert all(
        graph.between(*pair) for pair in (("age", "years_smoked"), ("sex", "weight"), ("quit", "weight_gain"))
    )
    assert sum(not edge.directed for edge in graph.edges) > len(graph.edges) / 4
    assert max(edge["confidence"]["direction"] for edge in page.alone.edges) < 0.9
    assert any(edge.directed and page.period[edge.source] > page.period[edge.target] for edge in graph.edges)
    assert not page.first_try["settled"]
    assert page.first_try["interval"] == pytest.approx([0, 4], abs=0.5)


def test_fixed_columns_do_not_settle_it_and_one_question_about_the_order_does(page):
    assert not effect(learn(page.table, page.knowledge), page.table, "quit", "weight_gain")["settled"]
    assert len(page.answers) == 5
    order = next(answer for answer in page.answers if "groups" in answer)
    assert order["groups"][-2:] == [["quit"], ["weight_gain"]]
    ordered = page.conclude(page.study, page.draft, [order]).result
    assert effect(ordered, page.table, "quit", "weight_gain")["summary"] == page.found["summary"]
    assert set(page.found["adjusted_for"]) == set(page.table.names) - {"quit", "weight_gain"}


def test_the_cautions_hold(page):
    survey = page.survey.assign(quit=page.survey.quit == "yes")
    assert (len(survey), survey.weight_gain.isna().sum(), round(survey.weight_gain.std())) == (1629, 63, 8)
    assert any("outside the table" in warning for warning in page.found["warnings"])
    shares = survey.corr().drop(["quit", "weight_gain"])[["quit", "weight_gain"]] ** 2
    assert shares.prod(axis=1).idxmax() == "age"
    assert shares.loc["age"].round(2).tolist() == [0.02, 0.05]


def test_quitting_age_and_weight_move_the_gain_most(page):
    first, second, third, *others = page.ranking
    assert (first["cause"], {second["cause"], third["cause"]}) == ("quit", {"age", "weight"})
    assert max(abs(one["estimate"]) for one in others) < 1
    for one in (second, third):
        assert (one["values"][1] - one["values"][0], one["estimate"]) == pytest.approx((20, -2), abs=0.5)
