"""The real protein-signalling table of Sachs and others (2005), against its 20-arc consensus graph."""

import pandas as pd

from benchmarks.harness import data_folder, markdown_table
from benchmarks.scoring import best_peer, errors_in
from orienteer.graphs.distance import arcs_of
from orienteer.learning import learn
from orienteer.networks import read_graph


def run(quick: bool) -> str:
    folder, rows = data_folder() / "real", []
    truth = arcs_of(read_graph(folder / "sachs.2005.ground.truth.graph.txt")["edges"])
    for form in ("discrete", "continuous"):
        frame = pd.read_csv(folder / f"sachs.2005.{form}.txt", sep="\t")
        frame = frame.map("level{}".format).astype("category") if form == "discrete" else frame
        for method in ("search", "paper"):
            result = learn(frame, method=method)
            found = sum(tuple(arc) in truth or tuple(arc[::-1]) in truth for arc in result.dag)
            rows.append((form, f"`{method}`", errors_in(result, truth), len(result.edges), found))
        errors, who = best_peer([(frame, truth, [])])
        rows.append((form, f"best peer: {who}", errors, "", ""))
    return markdown_table(["table", "learner", "errors", "edges", "of the 20 links"], rows)
