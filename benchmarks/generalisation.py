"""Errors on fresh generated networks, and on public networks whose variables have many states."""

from benchmarks.generated import CATEGORICAL
from benchmarks.harness import geometric_mean, markdown_table
from benchmarks.scoring import best_peer, own_errors, public, trials_of

MANY_STATES = {f"{name}, 2,000 rows": public(name, 2000) for name in ("water", "mildew", "barley", "sachs")}


def run(quick: bool) -> str:
    rows = []
    for title, families in (("generated", CATEGORICAL), ("many states", MANY_STATES)):
        ratios = []
        for name in list(families)[: 1 if quick else None]:
            samples = 3 if families is MANY_STATES else None  # the peers are slow
            trials = trials_of(families[name], quick)[:samples]
            own, (peer, who) = own_errors(trials), best_peer(trials)
            ratios.append(own / peer)
            rows.append((name, own, peer, who, own / peer))
        rows.append((f"**{title}, geometric mean**", "", "", "", geometric_mean(ratios)))
    return markdown_table(
        [
            "networks",
            "errors of `search`",
            "errors of the best peer",
            "that peer",
            "`search` as a share of it",
        ],
        rows,
    )
