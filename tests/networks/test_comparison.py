import json

import pytest

from orienteer.errors import InputError
from orienteer.networks import compare, read_graph
from tests.networks.shapes import parse


def test_each_pair_falls_in_one_group():
    found = compare(
        parse("a -> b, b -> c, c -- d, d -> e, b -- e, a -> x"),
        parse("a -> b, c -> b, c -> d, a -> e, e -- b, y -> a"),
    )
    groups = ("same", "reversed", "undecided", "extra", "missing")
    assert [[edge["from"] + edge["to"] for edge in found[group]] for group in groups] == [
        ["ab", "be"],
        ["bc"],
        ["cd"],
        ["de"],
        ["ae"],
    ]
    assert (found["shd"], found["precision"], found["recall"]) == (4, 0.8, 0.8)
    assert found["structural_errors"] == 2 + 1 + 2 + 2
    assert (found["only_in_result"], found["only_in_reference"]) == (["x"], ["y"])


def test_a_list_of_edges_says_that_other_variables_are_isolated():
    assert compare(parse("a -> b, b -> c"), {"edges": [{"from": "a", "to": "b"}]})["shd"] == 1


def test_graphs_of_different_tables_are_refused():
    with pytest.raises(InputError, match="none of the result's variables"):
        compare(parse("a -> b"), parse("c -> d"))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(parse("a -> b, b -- c")),
        "Source;Target\na;b\nb;c\nc;b\n",
        "From,To,Directed,Hidden Cause,Lag\na,b,yes,no,0.0\nb,c,no,no,\n",
        "from,to,directed\na,b,TRUE\nb,c,no\n",
        "Graph Nodes:\na;b;c\n\nGraph Edges:\n1. b <-- a\n2. b --- c\n",
    ],
)
def test_a_reference_can_be_a_result_a_list_of_edges_or_tetrad_text(content):
    assert len(compare(parse("a -> b, b -- c"), read_graph(content.encode()))["same"]) == 2


def test_a_file_that_is_no_graph_is_refused():
    with pytest.raises(InputError, match=r"not a graph.*edges"):
        read_graph(b'{"variables": ["a"]}')


def test_lags_and_hidden_causes_count():
    found = compare(parse("a -1> a, a -2> b, b <-> c, c <-> d"), parse("a -1> a, a -1> b, b -> c, d <-> c"))
    assert [len(found[group]) for group in ("same", "undecided", "extra", "missing")] == [2, 1, 1, 1]
    assert (found["extra"][0]["lag"], found["missing"][0]["lag"], found["structural_errors"]) == (2, 1, 5)


def test_a_hidden_factor_stands_for_the_links_among_its_variables():
    factor = parse("", variables="abc") | {"hidden_factors": [{"variables": ["a", "b", "c"]}]}
    tetrad = read_graph(b"Graph Nodes:\na;b;c\n\nGraph Edges:\n1. a <-> b\n2. b --> c\n")
    found = compare(factor, tetrad)
    assert [len(found[group]) for group in ("same", "undecided", "missing")] == [1, 1, 0]
    assert compare(tetrad, factor)["shd"] == 1
