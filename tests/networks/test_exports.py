"""Each export loads in the tool that it is meant for, and odd names stay text."""

import io
import json
import re
import subprocess
import sys
from itertools import pairwise
from urllib.parse import unquote
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum as gum
import pygraphviz
import pytest

from orienteer.errors import InputError
from orienteer.networks import (
    FORMATS,
    compare,
    draw,
    export,
    fit,
    format_for,
    read_graph,
    to_networkx,
    to_pyagrum,
)
from orienteer.tables import from_frame, read_knowledge
from tests.networks.shapes import graph, parse

NAMES = [
    'say "hi", ok',
    "<b>bold</b>",
    "=1+1",
    "温度",
    "Жар",
    "a\\N\\",
    "% fat",
    "&amp;",
    "table",
    "a b",
    "a_b",
    "'t",
]
STATES = ["<7.5", "a/b, c", "高", "低", "-1", "1", "x|y{z}", "&lt;"]
RESULT = graph(
    *((a, "->", b) for a, b in pairwise(NAMES[:-1])),
    (NAMES[0], "->", NAMES[2]),
    (NAMES[0], "--", NAMES[-1]),
    ("constant", "->", NAMES[2]),
    variables=["@alone"],
)
RANDOM = np.random.default_rng(0)
TABLE = from_frame(
    pd.DataFrame(
        {name: RANDOM.choice(STATES[: 2 + at % 7], 500) for at, name in enumerate(NAMES)}
        | {"@alone": RANDOM.normal(size=500), "constant": "same"}
    )
)
MODEL = fit(RESULT, TABLE)
SVG = "{http://www.w3.org/2000/svg}"


def assert_holds_the_model(network, name_of):
    assert sorted(network.names()) == sorted(name_of.values())
    for name, table in MODEL.tables().items():
        cpt = network.cpt(name_of[name])
        axes = list(reversed(cpt.names))
        loaded = cpt.toarray().transpose([axes.index(name_of[each]) for each in (*MODEL.parents[name], name)])
        assert loaded[tuple(map(slice, table.shape))] == pytest.approx(table, abs=1e-6)


def test_the_pyagrum_network_holds_the_fitted_tables():
    assert_holds_the_model(MODEL.network, {name: name for name in RESULT["variables"]})


def test_xmlbif_loads_in_pyagrum_with_every_name_and_state():
    network = to_pyagrum(export(RESULT, "xmlbif", TABLE))
    assert_holds_the_model(network, {name: name for name in RESULT["variables"]})
    for name in [*NAMES, "@alone"]:
        assert list(network.variable(name).labels()) == MODEL.states[name]


def test_bif_loads_in_pyagrum_and_keeps_odd_names_in_properties(tmp_path):
    path = tmp_path / "model.bif"
    path.write_bytes(export(RESULT, "bif", TABLE))
    declared = re.findall(r'variable (\w+) \{\n.*\n(?:  property label = "(.*)";)?', path.read_text())
    word_of = {unquote(label or word): word for word, label in declared}
    assert (word_of["a_b"], word_of["a b"]) == ("a_b", "a_b_2")
    assert_holds_the_model(gum.loadBN(str(path)), word_of)
    assert 'property states = "-1 1 ' in path.read_text()


@pytest.mark.parametrize(
    ("format", "load"),
    [
        ("graphml", nx.parse_graphml),
        ("node-link", lambda content: nx.node_link_graph(json.loads(content), edges="edges")),
    ],
)
def test_graph_formats_load_in_networkx(format, load):
    loaded = load(export(RESULT, format))
    assert list(loaded) == RESULT["variables"]
    assert dict(loaded.edges) == dict(to_networkx(RESULT).edges)
    assert (
        loaded.edges[NAMES[0], NAMES[-1]]
        == loaded.edges[NAMES[-1], NAMES[0]]
        == {"directed": False, "hidden_cause": False, "lag": 0}
    )


def shown_names(svg):
    nodes = [group for group in ElementTree.fromstring(svg).iter(f"{SVG}g") if group.get("class") == "node"]
    return sorted(" ".join(text.text for text in node.iter(f"{SVG}text")) for node in nodes)


def test_dot_loads_in_graphviz_and_shows_each_name_as_it_is():
    loaded = pygraphviz.AGraph(string=export(RESULT, "dot").decode())
    assert loaded.number_of_edges() == len(RESULT["edges"])
    assert loaded.get_edge(NAMES[0], NAMES[-1]).attr["dir"] == "none"
    assert shown_names(loaded.draw(format="svg", prog="dot")) == RESULT["variables"]


def test_the_edge_list_holds_no_formula_and_reads_back():
    content = export(RESULT, "csv")
    frame = pd.read_csv(io.BytesIO(content))
    assert {"'=1+1", "'@alone", "温度"} <= set(frame["from"])
    assert not frame[["from", "to"]].stack().dropna().str.match(r"[-=+@]").any()
    assert len(compare(RESULT, read_graph(content))["same"]) == len(RESULT["edges"])


def test_a_picture_shows_names_as_text_and_holds_nothing_that_a_page_must_forbid():
    svg = draw(RESULT)
    assert shown_names(svg) == RESULT["variables"]
    elements = list(ElementTree.fromstring(svg).iter())
    assert {e.tag.removeprefix(SVG) for e in elements} <= {
        "svg",
        "g",
        "title",
        "text",
        "path",
        "polygon",
        "polyline",
    }
    assert not any("style" in element.attrib for element in elements)
    named = {e.get("id"): e.get("data-name") for e in elements if e.get("class") == "node"}
    assert named == {f"node-{index}": name for index, name in enumerate(RESULT["variables"])}
    assert export(RESULT, "png").startswith(b"\x89PNG")


def test_a_picture_shows_direction_origin_confidence_and_conflict():
    result = parse("a -> b, b -> c, c -- d", variables="ef") | {"conflicts": [{"from": "b", "to": "a"}]}
    result["edges"][1]["oriented_by"] = "expert"
    for edge, existence in zip(result["edges"], (0.6, 1.0, 0.8), strict=True):
        edge["confidence"] = {"existence": existence, "direction": 0.95}
    groups = {group.get("id"): group for group in ElementTree.fromstring(draw(result)).iter(f"{SVG}g")}
    edges = [groups[f"edge-{index}"] for index in range(3)]
    lines = [edge.find(f"{SVG}path") for edge in edges]
    assert [edge.get("class") for edge in edges] == [
        "edge by-data conflict",
        "edge by-expert",
        "edge undirected",
    ]
    assert [edge.find(f"{SVG}polygon") is not None for edge in edges] == [True, True, False]
    assert [edge.findtext(f"{SVG}text", "").strip() for edge in edges] == ["60% (!)", "", "80%"]
    assert len({line.get("stroke") for line in lines}) == 3
    assert float(lines[0].get("stroke-width")) < float(lines[1].get("stroke-width"))


def test_a_focus_draws_a_variable_and_its_neighbours():
    result = parse("a -> b, b -- c, c -> d", variables="e")
    assert shown_names(draw(result, focus="b")) == ["a", "b", "c"]
    assert shown_names(draw(result, focus="e")) == ["e"]


def test_thousands_of_unlinked_variables_are_counted_and_not_drawn():
    svg = draw(parse("a -> b", variables=[f"v{at}" for at in range(5000)]))
    assert svg.count(b"data-name") == 202
    assert b"and 4,800 more variables with no edges" in svg


def test_the_extension_picks_the_format():
    names = ["a.BIF", "a.xml", "a.json", "a.node-link.json"]
    assert [format_for(name) for name in names] == ["bif", "xmlbif", "json", "node-link"]
    with pytest.raises(InputError, match=r"'\.graphml'"):
        format_for("a.pdf")


def test_drawing_loads_no_numba_and_prints_nothing():
    code = (
        f"import sys; from orienteer import networks as n; n.export({parse('a -> b')}, 'svg'); n.to_pyagrum"
    )
    command = [sys.executable, "-c", f"{code}; print('numba' in sys.modules, file=sys.stderr)"]
    assert subprocess.run(command, capture_output=True, text=True).stderr == "False\n"


TANGLED = parse("a -1> a, a -> b 0.7, a -2> b, b -1> a, b <-> c", variables="de") | {
    "hidden_factors": [{"variables": ["c", "d", "e"]}]
}


def test_a_picture_has_one_node_for_a_column_and_shows_lags_signs_directions_and_hidden_causes():
    result = TANGLED | {"edges": [edge | {"sign": -1, "strength": 0.4} for edge in TANGLED["edges"]]}
    svg = draw(result)
    assert shown_names(svg) == [*"abcde"]
    groups = list(ElementTree.fromstring(svg).iter(f"{SVG}g"))
    edges = {group.get("id"): group for group in groups}
    labels = [{text.text.strip() for text in edges[f"edge-{at}"].iter(f"{SVG}text")} for at in range(5)]
    assert [label - {"\u2212"} for label in labels] == [
        {"lag 1 \u2212"},
        {"dir. 70%"},
        {"lag 2"},
        {"lag 1"},
        set(),
    ]
    assert ["\u2212" in label for label in labels] == [False, True, True, True, False]
    assert edges["edge-4"].get("class") == "edge hidden-cause"
    assert [group.get("class") for group in groups].count("spoke") == 3


def test_graph_formats_keep_lags_hidden_causes_and_factors():
    loaded = nx.parse_graphml(export(TANGLED, "graphml"))
    assert sorted(lag for *_, lag in loaded.edges("a", data="lag")) == [0, 1, 2]
    assert loaded.edges["c", "b", 0]["hidden_cause"]
    assert loaded.nodes["d"] == {"hidden_factors": "1"}
    for format in ("csv", "json"):
        read = read_graph(export(TANGLED, format))
        assert (compare(TANGLED, read)["shd"], read["hidden_factors"]) == (0, TANGLED["hidden_factors"])


def test_bif_spells_out_other_scripts_and_starts_no_word_with_a_keyword():
    table = pd.DataFrame({"Größe": ["groß", "klein"] * 9, "default_rate": ["tables", "chairs"] * 9})
    bif = export(parse("Größe -> default_rate"), "bif", table).decode()
    assert "probability ( xdefault_rate | Grosse )" in bif
    assert "{ chairs, xtables }" in bif


def test_the_xmlbif_download_has_the_suffix_that_pyagrum_reads(tmp_path):
    path = tmp_path / f"network{FORMATS['xmlbif'].suffix}"
    path.write_bytes(export(RESULT, "xmlbif", TABLE))
    assert gum.loadBN(str(path)).size() == len(RESULT["variables"])


@pytest.mark.parametrize(
    ("library", "lost"), [("pygraphviz", "draw(result)"), ("pyagrum", "query(model, 'a')")]
)
def test_a_library_that_cannot_load_costs_only_its_feature(library, lost):
    code = f"""
import sys; sys.modules[{library!r}] = None
import pandas; from orienteer.networks import draw, export, fit, query; from orienteer.effects import effect
result, table = {parse("a -> b")}, pandas.DataFrame({{"a": [0, 1] * 20, "b": [0, 0, 0, 1] * 10}})
model = fit(result, table)
print(len(export(result, "bif", table) + export(result, "dot")) > 0, effect(result, table, "a", "b")["rows"])
{lost}"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "True 40\n"
    assert re.search(f"MissingLibrary: .* need {library}.* install lib", done.stderr)


def test_a_file_of_links_can_be_named_by_text(tmp_path):
    (path := tmp_path / "links.csv").write_text("from,to\nrain,wet\n")
    assert read_graph(str(path))["edges"][0]["to"] == "wet"
    assert read_knowledge(str(path))["statements"][0]["to"] == "wet"
