import numpy as np
import pytest

from orienteer.graphs.distance import structural_errors
from orienteer.graphs.equivalence import extend, pattern
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, orient, pairs
from orienteer.graphs.meek import NO_TRIPLES, apply_meek_rules, triple_key
from tests.graphs.slow import colliders, equivalent_dags, is_acyclic, random_dag


def class_of(dag):
    graph = pattern(dag)
    apply_meek_rules(graph, NO_TRIPLES)
    return graph


def marked(lines="", definitive="", temporary=""):
    graph = np.zeros((4, 4), np.uint8)
    for mark, arcs in ((LINE, lines), (LINE, lines[::-1]), (DEFINITIVE, definitive), (TEMPORARY, temporary)):
        for a, b in arcs.split():
            graph["abcd".index(a), "abcd".index(b)] = mark
    return graph


@pytest.mark.parametrize("seed", range(40))
def test_theorem_2_any_edge_can_go_either_way_and_meeks_rules_find_all_that_follows(seed):
    dag, random = random_dag(seed, density=0.5), np.random.default_rng(seed)
    graph, members = class_of(dag), equivalent_dags(dag)
    while True:
        assert members
        assert np.array_equal(graph != NONE, np.any(members, axis=0))
        if not (undirected := pairs(graph == LINE)):
            break
        arc = undirected[random.integers(len(undirected))]
        orient(graph, *arc, DEFINITIVE)
        apply_meek_rules(graph, NO_TRIPLES)
        members = [member for member in members if member[arc]]


def test_the_fourth_rule_is_applied():
    graph = marked(lines="ad bc bd cd", definitive="ac")
    apply_meek_rules(graph, NO_TRIPLES)
    assert np.array_equal(graph, marked(lines="ad cd", definitive="ac cb db"))


@pytest.mark.parametrize("seed", range(30))
def test_an_extension_adds_no_collider(seed):
    dag = random_dag(seed, size=10, density=0.3)
    graph = class_of(dag)
    extend(graph, DEFINITIVE)
    assert is_acyclic(graph != NONE)
    assert colliders(graph != NONE) == colliders(dag)


def test_a_square_has_no_such_extension_but_still_becomes_a_dag():
    graph = marked(lines="ab bc cd da")
    extend(graph, TEMPORARY)
    assert is_acyclic(graph != NONE)
    assert (graph == TEMPORARY).sum() == 4


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (marked(definitive="ab", temporary="cb"), marked(definitive="ab bc")),
        (marked(temporary="ab cb"), marked(temporary="ab cb")),
        (marked(temporary="ab", lines="bc"), marked(temporary="ab bc")),
        (marked(temporary="ab ba", lines="bc"), marked(temporary="ab ba", lines="bc")),
    ],
    ids=["definitive reverses", "temporary does not", "temporary begets temporary", "two-way is no premise"],
)
def test_the_adapted_rules(before, after):
    apply_meek_rules(before, NO_TRIPLES)
    assert np.array_equal(before, after)


def test_an_ambiguous_triple_orients_nothing():
    graph = marked(definitive="ab", lines="bc")
    assert apply_meek_rules(graph, np.array([triple_key(4, 0, 1, 2)])) == 0


@pytest.mark.parametrize(
    ("arcs", "errors"), [(["ab"], 0), (["ba"], 2), ([], 2), (["ab", "ba"], 1), (["ab", "bc"], 2)]
)
def test_errors_count_lines_and_arrowheads(arcs, errors):
    assert structural_errors(map(tuple, arcs), [("a", "b")]) == errors
