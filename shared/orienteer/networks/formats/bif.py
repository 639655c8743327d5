"""Writes a model as BIF and XMLBIF. pyAgrum's own writers lose or break names that are not plain words."""

import re
from collections.abc import Iterator
from itertools import product
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from anyascii import anyascii

from orienteer.arrays import Floats
from orienteer.networks.model import Model

_RESERVED = re.compile(r"(network|variable|probability|property|type|discrete)$|default|table")
"""The keywords. pgmpy takes any word that starts with one of the last two for it."""
_SYMBOLS = {" to <": "_to_", "<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "+": "plus"}


def write_xmlbif(model: Model) -> bytes:
    root = Element("BIF", VERSION="0.3")
    network = SubElement(root, "NETWORK")
    SubElement(network, "NAME").text = "orienteer"
    states, tables = _with_two_states(model)
    for name in model.variables:
        variable = SubElement(network, "VARIABLE", TYPE="nature")
        SubElement(variable, "NAME").text = name
        for state in states[name]:
            SubElement(variable, "OUTCOME").text = state
        for mark, parents in _marked_parents(model, name).items():
            for parent in parents:
                SubElement(variable, "PROPERTY").text = f"{mark} = {parent}"
    for name, table in tables.items():
        definition = SubElement(network, "DEFINITION")
        SubElement(definition, "FOR").text = name
        for parent in model.parents[name]:
            SubElement(definition, "GIVEN").text = parent
        SubElement(definition, "TABLE").text = " ".join(map(repr, table.ravel().tolist()))
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True) + b"\n"


def write_bif(model: Model) -> bytes:
    return "".join(f"{line}\n" for line in _bif_lines(model)).encode()


def _bif_lines(model: Model) -> Iterator[str]:
    """BIF allows only plain words, so a name that is not one is kept, percent-encoded, in a property."""
    states, tables = _with_two_states(model)
    word = _as_words(model.variables, numbers=False)
    state_words = {name: list(_as_words(states[name], numbers=True).values()) for name in model.variables}
    yield "network orienteer {\n}"
    for name in model.variables:
        yield f"variable {word[name]} {{"
        yield f"  type discrete [ {len(states[name])} ] {{ {', '.join(state_words[name])} }};"
        if word[name] != name:
            yield f'  property label = "{quote(name, safe="")}";'
        if state_words[name] != states[name]:
            yield f'  property states = "{" ".join(quote(state, safe="") for state in states[name])}";'
        for mark, marked in _marked_parents(model, name).items():
            yield f'  property {mark} = "{" ".join(word[parent] for parent in marked)}";'
        yield "}"
    for name, table in tables.items():
        parents = model.parents[name]
        condition = " | " + ", ".join(word[parent] for parent in parents) if parents else ""
        yield f"probability ( {word[name]}{condition} ) {{"
        combinations = product(*(state_words[parent] for parent in parents))
        for given, row in zip(combinations, table.reshape(-1, table.shape[-1]).tolist(), strict=True):
            start = f"({', '.join(given)})" if parents else "table"
            yield f"  {start} {', '.join(f'{value:.15f}' for value in row)};"
        yield "}"


def _marked_parents(model: Model, name: str) -> dict[str, list[str]]:
    """Both formats need a DAG, so they mark the arcs that are not plain causes."""
    parents, undecided = model.parents[name], model.result.graph.undecided.get(name, ())
    marked = {
        "undirected": [parent for parent in parents if parent in undecided],
        "hidden_cause": [parent for parent in parents if (parent, name) in model.hidden_arcs],
        "earlier_step": [parent for parent in parents if model.nodes[parent].lag > model.nodes[name].lag],
    }
    return {mark: its for mark, its in marked.items() if its}


def _with_two_states(model: Model) -> tuple[dict[str, list[str]], dict[str, Floats]]:
    """Readers refuse a variable with one state, so it gets a second that never occurs."""
    states, tables = model.states, model.tables()
    single = {name for name in states if len(states[name]) == 1}
    for name in single:
        states[name].append(f"not {states[name][0]}")
    for name, table in tables.items():
        table = np.pad(table, [(0, int(p in single)) for p in model.parents[name]] + [(0, 0)], "edge")
        tables[name] = np.concatenate([table, 0 * table], axis=-1) if name in single else table
    return states, tables


def _as_words(names: list[str], numbers: bool) -> dict[str, str]:
    """A distinct plain word for each name. A name that is one already keeps it."""
    plain = re.compile(r"[A-Za-z][A-Za-z0-9_]*" + ("|0|[1-9][0-9]{0,8}" if numbers else ""))
    taken = {name for name in names if plain.fullmatch(name) and not _RESERVED.match(name)}
    kept = frozenset(taken)
    words = {}
    for name in names:
        words[name] = name if name in kept else _unused(_spelled_out(name), taken)
        taken.add(words[name])
    return words


def _spelled_out(name: str) -> str:
    for symbol, spelling in _SYMBOLS.items():
        name = name.replace(symbol, spelling)
    name = re.sub(r"(?<![A-Za-z0-9])-(?=[0-9]|$)", "minus", anyascii(name))
    word = "_".join(re.findall(r"[A-Za-z0-9]+", name))
    return word if word[:1].isalpha() and not _RESERVED.match(word) else f"x{word}"


def _unused(word: str, taken: set[str]) -> str:
    candidates = (f"{word}_{number}" if number > 1 else word for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)
