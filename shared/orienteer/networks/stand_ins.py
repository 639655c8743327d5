"""A Bayesian network holds neither lags nor hidden causes. These are the arcs that stand in for them."""

import graphlib
from typing import NamedTuple

from orienteer.effects.identification import Node
from orienteer.graphs.extension import Parents
from orienteer.graphs.graph import Arc, EdgeKind
from orienteer.graphs.result import Result
from orienteer.tables.rows.timeline import past_name

_FACTOR_PARENTS = 2


class Skeleton(NamedTuple):
    nodes: dict[str, Node]
    """Each variable of the network. A cause at an earlier step is one of its own, such as "price (t-1)"."""
    parents: Parents
    hidden: set[Arc]
    """The arcs that only keep two variables related, as their hidden cause does."""


def with_stand_ins(result: Result, dag: Parents) -> Skeleton:
    graph = result.graph
    names = {Node(name): name for name in result.variables}
    for edge in graph.edges:
        if (node := Node(edge.source, edge.lag)) not in names:
            name = past_name(edge.source, edge.lag)
            while name in names.values():
                name += "'"
            names[node] = name

    position = {name: at for at, name in enumerate(graphlib.TopologicalSorter(dag).static_order())}
    shared = [list(ends) for ends in graph.ends_of(EdgeKind.HIDDEN_CAUSE)]
    hidden = set()
    for group in [*shared, *(factor["variables"] for factor in result.hidden_factors)]:
        ordered = sorted(group, key=position.__getitem__)
        for at, name in enumerate(ordered):
            hidden |= {(other, name) for other in ordered[:at][:_FACTOR_PARENTS] if other not in dag[name]}
    causes = {name: [Node(parent) for parent in dag[name]] for name in dag}
    for source, target in hidden:
        causes[target].append(Node(source))
    for edge in graph.edges:
        if edge.lag:
            causes[edge.target].append(Node(edge.source, edge.lag))
            if edge.hidden_cause:
                hidden.add((names[Node(edge.source, edge.lag)], edge.target))
    parents = {}
    for node, name in names.items():
        shifted = (Node(cause.name, cause.lag + node.lag) for cause in causes[node.name])
        parents[name] = tuple(sorted(names[cause] for cause in shifted if cause in names))
    return Skeleton({name: node for node, name in names.items()}, parents, hidden)
