from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from orienteer.effects.identification import Node, Structure, Structures
from orienteer.graphs.result import Result
from tests.networks.shapes import graph, parse


def estimand(result, cause="x", outcome="y", steps=0):
    structure, node = Structure(Result.from_dict(result), steps), Node(cause, steps)
    return structure.estimand([node], Node(outcome), structure.likeliest_parents(node))


def adjusted(result):
    found = estimand(result)
    return "".join(sorted(node.name for node in (*found.needed, *found.spare)))


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("c -> x, c -> y, x -> y", "c"),
        ("x -> m, m -> y", ""),
        ("x -> m, m -> y, p -> m, q -> y", "pq"),
        ("x -> y, x -> k, y -> k", ""),
        ("x -> k, y -> k", ""),
        ("x <-> c, c -> y, x -> y", "c"),
        ("x <-> k, k <-> y, x -> y", ""),
    ],
)
def test_confounders_are_adjusted_for_and_mediators_and_colliders_are_not(edges, expected):
    assert adjusted(parse(edges)) == expected


def test_stated_order_keeps_a_confounder_with_no_link_and_bars_a_mediator_with_none():
    result = parse("c -> y, m -> y", variables="exz")
    assert adjusted(result | {"tiers": [["c", "e"], ["x"], ["m"], ["y"], ["z"]]}) == "ce"
    assert adjusted(result | {"fixed": ["e"]}) == "cem"
    assert estimand(result | {"tiers": [["y"], ["x"]]}).kind == "reversed"


def test_a_link_that_was_nearly_drawn_counts():
    nearly = {"from": "c", "to": "x", "confidence": {"existence": 0.2, "direction": 0.5}}
    assert adjusted(parse("x -> y", variables="c") | {"likely_missing": [nearly]}) == "c"


@pytest.mark.parametrize("edges", ["x <-> y", "x -> a, a -> m, x <-> m, m -> y"])
def test_a_hidden_cause_that_no_column_blocks_gives_no_estimand(edges):
    assert estimand(parse(edges)).kind == "hidden"


def test_a_hidden_factor_confounds_any_two_of_its_variables():
    result = parse("x -> a", variables="yz")
    assert estimand(result | {"hidden_factors": [{"variables": ["x", "y", "z"]}]}).kind == "hidden"
    assert estimand(result | {"hidden_factors": [{"variables": ["a", "y", "z"]}]}).kind == "adjusted"


@pytest.mark.parametrize("seed", range(60))
def test_a_set_is_found_whenever_one_closes_every_back_door(seed):
    random = np.random.default_rng(seed)
    names = random.permutation(list("abcdxy")).tolist()
    names = [{"x": "y", "y": "x"}.get(n, n) for n in names] if names.index("x") > names.index("y") else names
    marks = {pair: random.choice(["->", "<->", ""], p=[0.35, 0.25, 0.4]) for pair in combinations(names, 2)}
    dag = nx.DiGraph([pair for pair, mark in marks.items() if mark == "->"])
    dag.add_nodes_from(names)
    allowed = set(names) - nx.descendants(dag, "x") - nx.descendants(dag, "y") - {"x", "y"}
    dag.remove_edges_from(list(dag.out_edges("x")))
    dag.add_edges_from((pair, name) for pair, mark in marks.items() if mark == "<->" for name in pair)
    valid = [
        set(chosen)
        for size in range(5)
        for chosen in combinations(allowed, size)
        if nx.is_d_separator(dag, "x", "y", set(chosen))
    ]
    result = graph(*((a, mark, b) for (a, b), mark in marks.items() if mark), variables=names)
    assert (estimand(result).kind == "hidden") == (not valid)
    assert not valid or set(adjusted(result)) in valid


def test_with_time_only_what_came_no_later_than_the_cause_is_adjusted_for():
    result = parse("x -2> y, y -1> y, y -1> x, c -> x, c -1> y")
    assert Structures(Result.from_dict(result)).first_step("x", "y") == 2
    needed = set(estimand(result, steps=2).needed)
    assert {("c", 2), ("y", 3)} <= needed
    assert min(node.lag for node in needed) == 2
