"""A simulated expert, who knows the true arcs and sometimes gets them wrong."""

import networkx as nx
import numpy as np

from benchmarks.networks import Arc
from orienteer.learning import Question


def statements(
    truth: list[Arc], seed: int, share: float = 0.5, right: float = 0.8, probability: float = 0.75
) -> list[dict]:
    """States `share` of the true arcs with one probability; all but `right` of those are backwards."""
    chosen = np.random.default_rng(seed).permutation(len(truth))[: round(share * len(truth))]
    arcs = [truth[at][:: 1 if rank < right * len(chosen) else -1] for rank, at in enumerate(chosen)]
    arcs = without_cycles(sorted(arcs)) if probability == 1 else sorted(arcs)
    return [{"from": cause, "to": effect, "probability": probability} for cause, effect in arcs]


def without_cycles(arcs: list[Arc]) -> list[Arc]:
    """The arcs less any that would close a cycle, for learners that take them as certain."""
    graph = nx.DiGraph()
    for cause, effect in arcs:
        graph.add_nodes_from([cause, effect])
        if not nx.has_path(graph, effect, cause):
            graph.add_edge(cause, effect)
    return list(graph.edges)


def answer(truth: list[Arc], pair: Arc, right: float, random: np.random.Generator) -> dict:
    """The true answer with probability `right`, else one of the two false ones. It claims just as much."""
    options = [pair, pair[::-1], None]
    true = next(option for option in options if option is None or option in truth)
    options.remove(true)
    given = true if random.random() < right else options[random.integers(2)]
    cause, effect = given or pair
    kind = "direction" if given else "unrelated"
    return {"from": cause, "to": effect, "answer": kind, "probability": right}


def reply(truth: list[Arc], question: Question, right: float, random: np.random.Generator) -> dict:
    """An answer to a question of any kind. Each variable is ticked or placed rightly with chance `right`.

    Otherwise its tick is the opposite of the true one, or its place is drawn at random.
    """
    if question.kind == "pair":
        return answer(truth, question.variables, right, random)
    graph = nx.DiGraph(truth)
    graph.add_nodes_from(question.variables)
    depths = {name: depth for depth, names in enumerate(nx.topological_generations(graph)) for name in names}
    slips = dict(zip(question.variables, random.random(len(question.variables)) >= right, strict=True))
    said = {"kind": question.kind, "variables": list(question.variables), "probability": right}
    if question.kind == "fixed":
        return said | {"fixed": [name for name, slip in slips.items() if (depths[name] == 0) != slip]}
    deepest = max(depths[name] for name in slips)
    places = {name: random.uniform(-1, deepest + 1) if slip else depths[name] for name, slip in slips.items()}
    groups = [[name for name in places if places[name] == place] for place in sorted(set(places.values()))]
    return said | {"groups": groups}
