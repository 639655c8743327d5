"""Whether a simulated expert who is right wins on real tables."""

from collections import Counter
from statistics import fmean

from benchmarks.harness import markdown_table
from benchmarks.real import RealTable, tuning_tables, unseen_tables
from orienteer.learning import Result, learn

BELIEF = 0.9


def links_at_fixed(table: RealTable, result: Result) -> list[tuple[str, str]]:
    """Each link between a fixed column and another, the right way round."""
    arcs = (way for edge in result.graph.edges if not edge.lag for way in (edge.ends, edge.ends[::-1]))
    return [(a, b) for a, b in arcs if a in table.fixed and b not in table.fixed]


def run(quick: bool) -> str:
    rows = []
    for group, tables in (("tuning", tuning_tables()), ("unseen", unseen_tables())):
        counts, reliabilities = {"statements": Counter(), "fixed": Counter()}, {"statements": [], "fixed": []}
        for table in [table for table in tables if table.fixed][: 1 if quick else None]:
            alone = learn(table.frame)
            truth = links_at_fixed(table, alone)
            stated = {
                "statements": [{"from": a, "to": b, "probability": BELIEF} for a, b in truth],
                "fixed": [
                    {
                        "variables": [name for name in table.fixed if name in alone.variables],
                        "probability": BELIEF,
                    }
                ],
            }
            for form, said in stated.items():
                result = learn(table.frame, {form: said})
                for a, b in links_at_fixed(table, result):
                    edge = result.graph.between(a, b)
                    counts[form]["right" if edge.directed and edge.source == a else edge.kind] += 1
                reliabilities[form] += [expert["reliability"] for expert in result.experts]
        for form, count in counts.items():
            outcomes = [count[kind] for kind in ("right", "undirected", "hidden_cause", "directed")]
            rated = f"{fmean(reliabilities[form]):.0%}", f"{min(reliabilities[form]):.0%}"
            rows.append((group, f"`{form}`", count.total(), *outcomes, *rated))
    header = ["tables", "stated as", "links", "directed rightly", "undirected", "marked hidden", "backwards"]
    return markdown_table([*header, "mean reliability", "lowest reliability"], rows)
