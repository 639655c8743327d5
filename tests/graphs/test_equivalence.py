import networkx as nx
import numpy as np
import pytest

from orienteer.graphs.cycles import Paths
from orienteer.graphs.distance import structural_errors
from orienteer.graphs.equivalence import extend
from orienteer.graphs.links import acyclic, links_of
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, ends_of, orient, pairs, triangles
from orienteer.graphs.meek import NO_TRIPLES, apply_meek_rules, triple_keys
from orienteer.learning.settling import SettledGraph
from tests.graphs.slow import colliders, equivalent_dags, is_acyclic, random_dag


def swept(graph, doubtful=NO_TRIPLES):
    apply_meek_rules(graph := graph.copy(), links_of((graph | graph.T) != NONE), doubtful)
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
    graph, members = SettledGraph(dag), equivalent_dags(dag)
    while True:
        assert members
        assert np.array_equal(graph.marks != NONE, np.any(members, axis=0))
        if not (undirected := pairs(graph.marks == LINE)):
            break
        arc = undirected[random.integers(len(undirected))]
        graph.decide(arc, "expert")
        members = [member for member in members if member[arc]]


@pytest.mark.parametrize("seed", range(40))
def test_following_one_arc_finds_what_sweeping_the_whole_graph_does(seed):
    random, dag = np.random.default_rng(seed), np.zeros((12, 12), bool)
    for child in range(1, 12):  # parents that are all linked make no collider, and leave every rule to fire
        last = random.integers(child)
        dag[:, child] = (dag[:, last] & (random.random(12) < 0.8)) | (np.arange(12) == last)
    graph = SettledGraph(dag)
    while lines := pairs(graph.marks == LINE):
        for arc in lines:
            orient(trial := graph.marks.copy(), *arc, DEFINITIVE)
            assert sorted(graph.consequences(arc)) == pairs((swept(trial) == DEFINITIVE) & (trial == LINE))
        graph.decide(lines[random.integers(len(lines))], "expert")


def test_the_fourth_rule_is_applied():
    graph = swept(marked(lines="ad bc bd cd", definitive="ac"))
    assert np.array_equal(graph, marked(lines="ad cd", definitive="ac cb db"))


@pytest.mark.parametrize("seed", range(10))
def test_paths_triangles_and_cycles_agree_with_networkx(seed):
    dag, random = random_dag(seed, size=11, density=0.15), np.random.default_rng(seed)
    offered = [tuple(random.permutation(11)[:2].tolist()) for _ in range(12)]
    paths, graph = Paths(dag), nx.DiGraph(dag)
    for at, arc in enumerate(offered):
        together = offered[at : at + 3]
        assert paths.admits(together) == is_acyclic([*graph.edges, *together])
        backwards = nx.has_path(graph, *arc[::-1])
        assert paths.leads(*arc[::-1]) == backwards
        graph.add_edge(*(arc := arc[::-1] if backwards else arc))
        paths.add(*arc)
    placed = acyclic(offered, np.ones_like(dag), dag)
    assert pairs(placed) == sorted(graph.edges)
    shared = [len(nx.common_neighbors(graph.to_undirected(), *arc)) for arc in pairs(placed)]
    assert triangles(placed, *ends_of(placed)).tolist() == shared


@pytest.mark.parametrize("seed", range(30))
def test_an_extension_adds_no_collider(seed):
    dag = random_dag(seed, size=10, density=0.3)
    graph = SettledGraph(dag).marks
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
    assert np.array_equal(swept(before), after)


def test_an_ambiguous_triple_orients_nothing():
    graph = marked(definitive="ab", lines="bc")
    assert np.array_equal(swept(graph, triple_keys(4, 0, 1, 2)), graph)


@pytest.mark.parametrize(
    ("arcs", "errors"), [(["ab"], 0), (["ba"], 2), ([], 2), (["ab", "ba"], 1), (["ab", "bc"], 2)]
)
def test_errors_count_lines_and_arrowheads(arcs, errors):
    assert structural_errors(map(tuple, arcs), [("a", "b")]) == errors
