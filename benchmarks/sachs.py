"""The real protein-signalling table of Sachs and others (2005), against its 20-arc consensus graph."""

import andrey
import pandas as pd

from benchmarks.harness import data_folder, markdown_table
from benchmarks.networks import Arc
from benchmarks.scoring import best_peer
from orienteer.graphs.distance import arcs_of, structural_errors
from orienteer.learning import learn
from orienteer.networks import read_graph

TARGETS = {
    "akt": ["aktinhib", "ly"],
    "pkc": ["g0076", "pma"],
    "pip2": ["psitect"],
    "mek": ["u0126"],
    "pka": ["b2camp"],
}
"""For GIES, which must be told: the reagents that set each protein."""


def run(quick: bool) -> str:
    folder = data_folder() / "real"
    truth = arcs_of(read_graph(folder / "sachs.2005.ground.truth.graph.txt")["edges"])
    proteins, true_links, rows = (
        sorted({name for arc in truth for name in arc}),
        set(map(frozenset, truth)),
        [],
    )

    def add(table: str, learner: str, arcs: list[Arc]) -> None:
        arcs = [arc for arc in arcs if set(arc) <= set(proteins)]
        links = set(map(frozenset, arcs))
        right = sum(arc[::-1] not in arcs for arc in set(arcs) & set(truth))
        rows.append(
            (table, learner, structural_errors(arcs, truth), len(links), len(links & true_links), right)
        )

    for form in ("discrete", "continuous"):
        frame = pd.read_csv(folder / f"sachs.2005.{form}.txt", sep="\t").sample(frac=1, random_state=0)
        frame = frame.map("level{}".format).astype("category") if form == "discrete" else frame
        for method in ("search", "paper"):
            add(form, f"`{method}`", arcs_of(learn(frame, method=method).edges))
        errors, who = best_peer([(frame, truth, [])])
        rows.append((form, f"best peer: {who}", errors, "", "", ""))

    frame = pd.read_csv(
        folder / "sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt.gz", sep="\t"
    )
    frame, conditions = frame.sample(frac=1, random_state=0), [name for name in frame if name not in proteins]
    add("with its conditions", "`search`", arcs_of(learn(frame).edges))
    add(
        "with its conditions",
        "`search`, conditions `fixed`",
        arcs_of(learn(frame, {"fixed": conditions}).edges),
    )
    intervened = pd.DataFrame({name: frame[TARGETS.get(name, [])].any(axis=1) for name in proteins})
    edges = andrey.gies(frame[proteins], intervened.to_numpy()).structure.oriented_edges()
    arcs = [(a, b) for a, b, _ in edges] + [(b, a) for a, b, kind in edges if kind != "directed"]
    add("with its conditions", "andrey GIES, told the targets", arcs)
    return markdown_table(
        ["table", "learner", "errors", "links", "of the 20 links", "of those, directed rightly"], rows
    )
