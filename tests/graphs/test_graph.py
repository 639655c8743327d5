import subprocess
import sys

import pytest

from orienteer.errors import InputError
from orienteer.graphs import Edge, EdgeKind, Graph
from orienteer.graphs.difference import differences
from orienteer.graphs.extension import extension
from orienteer.graphs.result import Result

KINDS = {">": EdgeKind.DIRECTED, "-": EdgeKind.UNDIRECTED, "~": EdgeKind.HIDDEN_CAUSE}


def graph(text):
    """From text such as "a>b b-c c~d a>a2", where a digit is a lag."""
    return Graph.of(Edge(e[0], e[2], KINDS[e[1]], int(e[3:] or 0)) for e in text.split())


def test_a_graph_survives_its_json():
    original = graph("a>b b-c c~d a>a2 b>a1")
    assert Graph.from_dict(original.to_dict()) == original
    assert (original.parents["a"], original.undecided["c"], original.confounded["d"]) == ((), ("b",), ("c",))


@pytest.mark.parametrize(
    ("build", "problem"),
    [
        (lambda: Graph(("a", "a")), "two variables named 'a'"),
        (lambda: Graph(("a",), (Edge("a", "b"),)), "ends at 'b'"),
        (lambda: Graph(("a", "b"), (Edge("a", "b"), Edge("b", "a"))), "two edges between"),
        (lambda: graph("a>a"), "'a' to itself"),
        (lambda: graph("a-b1"), "a lag but no direction"),
        (lambda: graph("a>b b>c c>a").causal_order(), "cycle: 'a' -> 'b' -> 'c' -> 'a'"),
    ],
)
def test_what_is_no_graph_is_refused_by_name(build, problem):
    with pytest.raises(InputError, match=problem):
        build()


def test_arcs_both_ways_are_one_undirected_edge_unless_they_are_lagged():
    assert graph("a>b b>a a>b a>b1 b>a1") == graph("a-b a>b1 b>a1")


def test_each_kind_of_change_is_named():
    found = differences(graph("a>b b>c c-d d>e e>f f>g a>b1"), graph("a>b c>b d>c d-e e~f a>b2"))
    expected = "same reversed oriented undirected hidden_cause removed removed added"
    assert [difference.change for difference in found] == expected.split()


def test_an_extension_adds_no_collider_unless_it_is_allowed_to():
    chain, square = graph("a-b b-c"), graph("a-b b-c c-d d-a")
    assert extension(chain, [("c", "b")]) == {"a": ("b",), "b": ("c",), "c": ()}
    assert extension(chain, [("c", "b"), ("a", "b")]) is extension(square) is None
    assert extension(square, loose=["c"])["c"] == ("b", "d")


def test_a_result_of_the_first_release_is_read():
    edge = {"from": "a", "to": "b", "directed": False, "oriented_by": None, "support": 7.5}
    confidence = {"existence": 0.9, "direction": 0.5}
    result = Result.from_dict({"variables": ["a", "b"], "edges": [edge | {"confidence": confidence}]})
    unmeasured = {"hidden_cause": False, "lag": 0, "reason": None, "sign": None, "strength": None}
    assert result.edges == [edge | unmeasured | {"confidence": confidence | {"hidden": 0}}]
    assert result.graph == graph("a-b")
    assert Result.from_dict(result.to_dict()) == result


def test_graphs_and_results_load_without_numba():
    modules = ", ".join(f"orienteer.graphs.{name}" for name in ("result", "extension", "difference"))
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'numba' not in sys.modules"], check=True
    )
