"""Errors on the six public networks, beside the best peer in each cell."""

from benchmarks.harness import geometric_mean, markdown_table
from benchmarks.networks import SIX
from benchmarks.scoring import best_peer, own_errors, public, trials_of


def run(quick: bool) -> str:
    rows, stated, alone, misled = [], [], [], []
    for name in SIX[: 1 if quick else None]:
        for size in (1000, 5000):
            informed, blind = (
                trials_of(public(name, size), quick),
                trials_of(public(name, size), quick, share=0),
            )
            own, (peer, who) = own_errors(informed), best_peer(informed)
            own_blind, peer_blind = own_errors(blind), best_peer(blind)[0]
            own_misled = own_errors(trials_of(public(name, size), quick, right=0.4))
            paper = own_errors(informed, method="paper")
            rows.append((f"{name}, {size:,}", own, paper, peer, who, own_blind, peer_blind, own_misled))
            stated.append(own / peer)
            alone.append(own_blind / peer_blind)
            misled.append(own_misled / own_blind)
    header = ["network, rows", "`search`", "`paper`", "best peer", "that peer"]
    header += ["`search`, no knowledge", "best peer, no knowledge", "`search`, expert 40% right"]
    ratios = [
        ("Errors of `search` as a share of the best peer's", stated),
        ("The same, when neither has any knowledge", alone),
        ("Errors with an expert who is 40% right, as a share of those with none", misled),
    ]
    summary = [(what, geometric_mean(each), max(each)) for what, each in ratios]
    return "\n\n".join(
        [
            markdown_table(header, rows),
            markdown_table(["", "geometric mean", "worst row"], summary),
        ]
    )
