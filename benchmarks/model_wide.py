"""What each use of a graph costs at the most columns that a table may have."""

import time

import numpy as np
import pandas as pd

from benchmarks.harness import markdown_table
from orienteer import networks
from orienteer.effects import drivers, effect
from orienteer.errors import InputError
from orienteer.graphs.result import Result
from orienteer.tables import Recipe, Table, from_frame, prepare


def wide_system(columns: int, rows: int) -> tuple[Result, Table]:
    random = np.random.default_rng(0)
    cells, edges = random.normal(size=(columns, rows)), []
    for child in range(1, columns):
        for parent in np.unique(random.integers(0, child, random.integers(0, 4))):
            cells[child] += 0.5 * cells[parent]
            confidence = {"existence": 1.0, "direction": float(random.choice([0.7, 0.99]))}
            edges.append({"from": f"v{parent}", "to": f"v{child}", "confidence": confidence})
        cells[child] /= cells[child].std()
    table = from_frame(pd.DataFrame(cells.T).add_prefix("v"))
    recipe = Recipe.of(prepare(table, keep=table.names)).to_dict()
    return Result.from_dict({"variables": list(table.names), "edges": edges, "recipe": recipe}), table


def run(quick: bool) -> str:
    result, table = wide_system(30 if quick else 5000, 1000)
    cause, outcome = result.graph.edges[-1].ends
    tasks = {
        "One effect": lambda: effect(result, table, cause, outcome),
        "The drivers of an outcome": lambda: drivers(result, table, outcome),
        "A query with evidence": lambda: networks.query(networks.fit(result, table), outcome, {cause: 1}),
        "An intervention": lambda: networks.intervene(networks.fit(result, table), outcome, {cause: 1}),
        "The whole network for pyAgrum": lambda: networks.fit(result, table).network,
        "Export as BIF": lambda: networks.export(result, "bif", table),
        "Export as GraphML": lambda: networks.export(result, "graphml"),
        "A picture of one variable's neighbours": lambda: networks.draw(result, focus=outcome),
        "A picture of the whole graph": lambda: networks.draw(result),
        "Compare two graphs": lambda: networks.compare(result, result),
    }
    lines = []
    for name, task in tasks.items():
        start, ending = time.perf_counter(), "done"
        try:
            task()
        except InputError as refusal:
            ending = f"refused: {refusal}"
        lines.append([name, time.perf_counter() - start, ending])
    return markdown_table([f"task, with {len(result.edges):,} edges", "seconds", "outcome"], lines)
