import copy

import numpy as np
import pytest

from orienteer.errors import InputError
from orienteer.learning import check_request, learn
from tests.learning.shapes import drawn, links, noisy_or, said

both_methods = pytest.mark.parametrize("method", ["search", "paper"])


@pytest.mark.parametrize(
    ("knowledge", "cause"),
    [
        ({"statements": [said(("smokng", "age"))]}, "Unknown variable 'smokng'. Did you mean 'smoking'"),
        ({"statements": [said("ab", 1.5)]}, r"statements.0.probability: Must be between 0 and 1, not 1.5"),
        ({"statements": [said("ab", float("nan"))]}, "statements.0.probability"),
        ({"statements": [said("aa")]}, "'a' cannot be linked to itself"),
        ({"statements": [said("ab"), said("bc"), said("ac", 0)]}, "cycle: 'a' -> 'b' -> 'c' -> 'a'"),
        ({"statements": [said("ab"), said("ba")]}, "contradicts itself: 'a' and 'b'"),
        ({"statements": [said("ab")], "forbidden": [{"from": "a", "to": "b"}]}, "'a' -> 'b' is forbidden"),
        ({"statements": [said("ab")], "tiers": [["b"], ["a"]]}, "'b' is in an earlier tier than 'a'"),
        (
            {"statements": [said("bc"), said("ca"), said("ba", 0.7)], "tiers": [["a"], ["b"]]},
            "cycle.*earlier tier",
        ),
        (
            {"statements": [said("ab", 0.8)], "answers": [said("ab", answer="unrelated")]},
            "they are unrelated",
        ),
        ({"tiers": [["a"], ["a"]]}, "'a' is in two tiers"),
        ({"statement": []}, "knowledge.statement: Unknown field"),
        ([], "knowledge: Invalid input type"),
    ],
)
def test_bad_knowledge_is_refused_with_its_cause(knowledge, cause):
    with pytest.raises(InputError, match=cause):
        check_request(["a", "b", "c", "age", "smoking"], knowledge, {})


def test_too_many_possible_causes_are_refused_by_name():
    names = [f"x{at}" for at in range(61)]
    with pytest.raises(InputError, match="'y' has 61 stated links"):
        check_request([*names, "y"], {"statements": [said((name, "y")) for name in names]}, {})


@both_methods
def test_each_edge_says_what_oriented_it(method):
    result = learn(
        noisy_or("ac bc cd ef fg hi"), {"statements": [said("ef", 0.8)]}, method=method, alpha=0.001
    )
    assert {edge["from"] + edge["to"]: edge["oriented_by"] for edge in result.edges} == {
        **{"ac": "data", "bc": "data", "cd": "propagation"},
        **{"ef": "expert", "fg": "propagation", "hi": None},
    }
    assert all(edge["support"] > 50 for edge in result.edges)


@both_methods
def test_strong_data_overrule_an_unsure_statement_and_say_so(method):
    result = learn(noisy_or("ac bc"), {"statements": [said("ca", 0.9, expert="lab")]}, method=method)
    assert drawn(result) == {"a>c", "b>c"}
    reason = "The data point the other way."
    assert result.conflicts == [
        {
            "from": "c",
            "to": "a",
            "source": "statement",
            "expert": "lab",
            "said": "direction",
            "reason": reason,
        }
    ]


@both_methods
def test_the_stronger_of_two_statements_that_cannot_both_hold_wins(method):
    result = learn(
        noisy_or("ab bc"), {"statements": [said("ab", 0.7), said("cb", 0.9)]}, method=method, alpha=0.001
    )
    assert drawn(result) == {"c>b", "b>a"}
    assert [conflict["from"] for conflict in result.conflicts] == ["a"]


@both_methods
@pytest.mark.parametrize(("probability", "edge"), [(0.5, "a-b"), (0.55, "a-b"), (0.6, "a>b"), (0.2, "b>a")])
def test_a_statement_links_its_pair_whatever_the_data_and_directs_it_if_strong(method, probability, edge):
    assert drawn(
        learn(noisy_or("", lone="ab"), {"statements": [said("ab", probability)]}, method=method)
    ) == {edge}


@both_methods
def test_a_cycle_of_unsure_statements_loses_its_weakest(method):
    statements = [said("ab", 0.9), said("bc", 0.8), said("ca", 0.7)]
    assert drawn(learn(noisy_or("", lone="abc"), {"statements": statements}, method=method)) == {
        "a>b",
        "b>c",
        "a>c",
    }


@both_methods
def test_the_callers_knowledge_is_left_alone(method):
    knowledge = {"statements": [said("ab", 0.2)], "tiers": [["b"], ["c"]]}
    before = copy.deepcopy(knowledge)
    learn(noisy_or("ab bc"), knowledge, method=method)
    assert knowledge == before


def test_doubt_about_a_link_yields_to_the_data_either_way():
    statements = [said("ab", 0.5, existence=0.05), said("ac", 0.9, existence=0.7)]
    result = learn(noisy_or("ab", lone="c", rows=20_000), {"statements": statements})
    assert links(result) == {frozenset("ab")}
    assert [conflict["reason"] for conflict in result.conflicts] == [
        "The data show a direct link.",
        "The data do not support a direct link.",
    ]


def test_the_expert_who_agrees_with_the_data_wins_where_the_data_are_silent():
    arcs = ["ac", "bc", "df", "ef", "gi", "hi", "jl", "kl", "yz"]
    statements = [said(arc, 0.7, expert="careful") for arc in arcs]
    statements += [said(arc[::-1], 0.8, expert="hasty") for arc in arcs]
    result = learn(noisy_or(" ".join(arcs)), {"statements": statements})
    reliability = {expert["name"]: expert["reliability"] for expert in result.experts}
    assert reliability["careful"] > 0.75 > 0.55 > reliability["hasty"]
    assert "y>z" in drawn(result)


def test_an_expert_is_judged_by_the_others_too():
    arcs = ["ab", "cd", "ef", "gh", "ij"]
    statements = [said(arc, 0.8, expert=name) for arc in arcs for name in ("one", "two")]
    statements += [said(arc[::-1], 0.8, expert="odd") for arc in arcs]
    reliability = [
        expert["reliability"]
        for expert in learn(noisy_or(" ".join(arcs)), {"statements": statements}).experts
    ]
    assert np.argmin(reliability) == 0
    assert reliability[0] < 0.7 < 0.8 < reliability[1]
