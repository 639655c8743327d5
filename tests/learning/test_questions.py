"""Which question is asked next."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from benchmarks.expert import reply
from orienteer.cli import bakery
from orienteer.graphs.distance import arcs_of, structural_errors
from orienteer.learning import Asking, Study, conclude, run_phases
from orienteer.learning.questions import KINDS
from orienteer.tables import from_frame
from tests.support.samples import chains, true_arcs


def interviewer(frame, knowledge=None, **options):
    study = Study(from_frame(frame), knowledge, options)
    draft = run_phases(study)
    return lambda answers=(), **asking: conclude(study, draft, answers, Asking(**{"count": 1} | asking))


def unknown(question):
    if question.kind == "pair":
        return dict(zip(("from", "to"), question.variables, strict=True)) | {"answer": "unknown"}
    return {"kind": question.kind, "variables": list(question.variables), "answer": "unknown"}


@pytest.mark.parametrize("method", ["search", "paper"])
def test_one_answer_about_what_is_fixed_directs_every_chain(method):
    ask, truth = interviewer(chains("abcde"), method=method), sorted(true_arcs("abcde"))
    [question] = ask(kinds=KINDS).questions
    assert question.kind == "fixed"
    answer = reply(truth, question, 1, np.random.default_rng(0)) | {"probability": 0.95}
    assert structural_errors(arcs_of(ask([answer]).result.edges), truth) == 0


def test_a_question_keeps_to_its_size():
    ask = interviewer(chains("abcdefghijkl", rows=500))
    sizes = {kind: len(ask(kinds=(kind,)).questions[0].variables) for kind in KINDS}
    assert sizes == {"pair": 2, "fixed": 30, "order": 8}


def test_nothing_is_asked_twice_of_an_expert_who_knows_nothing():
    ask, answers, asked = interviewer(chains("ab")), [], []
    while questions := ask(answers, kinds=KINDS).questions:
        asked.append((questions[0].kind, frozenset(questions[0].variables)))
        answers.append(unknown(questions[0]))
        assert len(set(asked)) == len(asked)
    assert {kind for kind, _ in asked} == set(KINDS)


def test_a_direction_that_an_order_gave_is_not_asked_for_again():
    ask = interviewer(chains("a")[["a1", "a2"]])
    assert "which is the cause" in ask().questions[0].reason
    conclusion = ask([{"groups": [["a1"], ["a2"]], "probability": 0.55}])
    assert not conclusion.result.edges[0]["directed"]
    assert not conclusion.questions


def test_what_is_known_to_be_fixed_is_not_offered():
    [question] = interviewer(chains(), {"fixed": ["a1"]})(kinds=("fixed",)).questions
    assert "a1" not in question.variables


@pytest.mark.parametrize("kind", KINDS)
def test_what_bears_on_the_outcome_comes_first(kind):
    ask = interviewer(chains())
    for chain in "abc":
        [question] = ask(kinds=(kind,), outcome=f"{chain}3").questions
        assert {name[0] for name in question.variables} == {chain}
        assert f"{chain}3" in question.variables or f"{chain}3" not in question.reason


def test_the_rest_follows_once_the_outcome_is_settled():
    ask = interviewer(chains("ab"), {"statements": [{"from": a, "to": b} for a, b in true_arcs("b")]})
    assert ask(outcome="b3").questions[0].variables[0][0] == "a"


def test_open_questions_share_no_variable():
    ask = interviewer(bakery.batches())
    [first] = ask(kinds=("order",)).questions
    names = [
        name
        for each in (first, *ask(count=9, kinds=KINDS, open=(first,)).questions)
        for name in each.variables
    ]
    assert len(names) == len(set(names))


def test_a_weak_link_across_time_is_asked_about_with_its_delay():
    noise = np.random.default_rng(0).normal(size=(2, 402))
    days = pd.date_range("2024-01-01", periods=400).strftime("%Y-%m-%d")
    asked = set()
    for strength in np.linspace(0.05, 0.3, 6):
        rain = lfilter([1], [1, -0.6], noise[0])
        river = lfilter([1], [1, -0.6], strength * rain[1:-1] + noise[1, 2:])
        ask = interviewer(pd.DataFrame({"day": days, "rain": rain[2:], "river": river}))
        asked |= {(question.variables, question.lag) for question in ask().questions}
    assert (("rain", "river"), 1) in asked
    assert all(len(set(variables)) == 2 for variables, _ in asked)


def test_a_link_that_is_put_down_to_a_hidden_cause_is_not_taken_for_a_missing_one():
    said = {"statements": [{"from": "a1", "to": "a2", "hidden_cause": True, "probability": 0.99}]}
    conclusion = interviewer(chains("a")[["a1", "a2"]], said)()
    assert conclusion.result.edges[0]["hidden_cause"] and conclusion.questions == []
