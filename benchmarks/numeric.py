"""Errors on continuous and mixed tables, beside the best peer, and with the numbers binned."""

from benchmarks.generated import NUMERIC
from benchmarks.harness import markdown_table
from benchmarks.scoring import best_peer, own_errors, trials_of


def run(quick: bool) -> str:
    rows = []
    for name in list(NUMERIC)[: 1 if quick else None]:
        blind, informed = trials_of(NUMERIC[name], quick, share=0), trials_of(NUMERIC[name], quick)
        binned = own_errors(blind, numeric="binned")
        rows.append(
            (name, own_errors(blind), binned, *best_peer(blind), own_errors(informed), *best_peer(informed))
        )
    header = [
        "family",
        "`search`",
        "binned",
        "best peer",
        "which",
        "`search`, expert",
        "best peer, expert",
        "which",
    ]
    return markdown_table(header, rows)
