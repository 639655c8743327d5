"""The network's drawing, made interactive: links on its nodes and edges, and marks on what matters now."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from xml.etree import ElementTree

from markupsafe import Markup

from orienteer.graphs.graph import place_of
from orienteer.json_types import Json
from orienteer.networks import draw
from orienteer.networks.libraries import MissingLibrary
from orienteer.runtime.offload import offload

LEAST_HEIGHT = 400
MOST_READABLE = 40


def is_large(result: Json) -> bool:
    """Whether the names are too small to read when the whole graph is shown."""
    return len(result["variables"]) > MOST_READABLE


def picture(
    result: Json,
    focus: str | None = None,
    asked: Sequence[Json] = (),
    fresh: Sequence[Json] | None = None,
    address_of: Callable[[str], str] | None = None,
) -> Markup:
    """Inline SVG that marks the `asked` questions' pairs and the `fresh` edges.

    With `address_of`, a variable links to its address, and an edge to its evidence on the same page.
    """
    try:
        svg = ElementTree.fromstring(_drawing(json.dumps(result), focus))
    except MissingLibrary as error:  # the rest of the page is still of use
        return Markup('<p class="notice warning">{}</p><svg class="network" hidden></svg>').format(error)
    marks = {place_of(edge["from"], edge["to"], edge.get("lag", 0)): "fresh" for edge in fresh or ()}
    marks |= {
        place_of(question["variables"][0], question["variables"][1], question.get("lag") or 0): "asked"
        for question in asked
        if question.get("kind", "pair") == "pair"
    }
    marked = {focus} if focus else {name for question in asked for name in question["variables"]}

    for element in svg.iter():
        element.tag = element.tag.rpartition("}")[2]  # inside HTML, SVG needs no namespace
    for group in list(svg.iter("g")):
        classes, address = group.get("class", "").split(), ""
        if "node" in classes:
            name = group.attrib["data-name"]
            classes += ["marked"] * (name in marked)
            address = address_of(name) if address_of else ""
        elif "edge" in classes:
            place = place_of(
                group.attrib["data-from"], group.attrib["data-to"], int(group.attrib["data-lag"])
            )
            classes.append(marks.get(place, ""))
            address = f"#evidence-{group.attrib['id']}" if address_of else ""
            for line in group.findall("path"):  # a thin line is hard to hit
                ElementTree.SubElement(group, "path", {"class": "reach", "d": line.attrib["d"]})
        group.set("class", " ".join(classes).strip())
        if address:
            group.tag = "a"
            group.set("href", address)
    svg.set("viewBox", _roomy(svg.attrib["viewBox"]))
    svg.attrib |= {"role": "group", "tabindex": "0"}
    return Markup(ElementTree.tostring(svg, encoding="unicode"))


def _roomy(view_box: str) -> str:
    """Add space above and below a small graph, which would otherwise be magnified to fill the canvas."""
    x, y, width, height = map(float, view_box.split())
    space = max(LEAST_HEIGHT - height, 0)
    return f"{x} {y - space / 2} {width} {height + space}"


@lru_cache(maxsize=16)
def _drawing(result: str, focus: str | None) -> bytes:
    """Laying out a large graph takes seconds, and a reader comes back to it after every focus."""
    return offload(draw, json.loads(result), "svg", focus=focus, legend=False)
