"""The skeleton of `paper`, with no knowledge, against that of bnlearn's pc.stable(test = "mi")."""

from benchmarks.harness import markdown_table
from benchmarks.networks import SIX, sample
from benchmarks.peers import PC_STABLE
from orienteer.learning import learn


def run(quick: bool) -> str:
    rows = []
    for name in SIX[: 1 if quick else None]:
        frame = sample(name, 5000, 101)
        theirs = set(map(frozenset, PC_STABLE.arcs(frame, [])))
        # Naming a column's kind keeps a copy an ordinary column, as it is to bnlearn.
        ordinary = learn(frame, method="paper", kinds=dict.fromkeys(frame, "categorical"))
        default = learn(frame, method="paper")
        copies = sum("is a copy" in warning for warning in default.warnings)
        differing = [len(theirs ^ set(map(frozenset, result.dag))) for result in (ordinary, default)]
        rows.append((name, len(theirs), differing[0], copies, differing[1]))
    header = ["network", "bnlearn's links", "links that differ", "columns that copy another"]
    header.append("links that differ when copies are recognised")
    return markdown_table(header, rows)
