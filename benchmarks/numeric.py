"""Errors on continuous and mixed tables, beside the best peer, without and with the simulated expert."""

from benchmarks.generated import NUMERIC
from benchmarks.harness import geometric_mean, markdown_table
from benchmarks.scoring import best_peer, own_errors, trials_of

LEAST = 0.25
"""Stands for no errors at all in a ratio."""


def run(quick: bool) -> str:
    rows, ratios = [], ([], [])
    for name in list(NUMERIC)[: 1 if quick else None]:
        row = [name]
        for found, share in zip(ratios, (0, 0.5), strict=True):
            trials = trials_of(NUMERIC[name], quick, share=share)
            own, (peer, who) = own_errors(trials), best_peer(trials)
            found.append(max(own, LEAST) / max(peer, LEAST))
            row += [own, peer, who]
        rows.append(row)
    blind, informed = map(geometric_mean, ratios)
    rows.append(("**share of the best peer's errors, geometric mean**", blind, "", "", informed, "", ""))
    header = ["family", "`search`", "best peer", "that peer"]
    header += ["`search`, with the expert", "best peer, with the expert", "that peer"]
    return markdown_table(header, rows)
