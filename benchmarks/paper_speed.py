"""`paper` beside the peers' PC, from DataFrame to result."""

from statistics import median

from benchmarks.harness import geometric_mean, markdown_table, seconds
from benchmarks.networks import SIX, sample
from benchmarks.peers import PCS
from orienteer.learning import learn, warm_up


def run(quick: bool) -> str:
    warm_up()
    rows = []
    for name, size in [*((name, 5000) for name in SIX), ("alarm", 100_000)][: 1 if quick else None]:
        frame = sample(name, size, 101)
        whole = seconds(lambda frame=frame: learn(frame, method="paper").to_dict())
        phase = median(learn(frame, method="paper").timings["skeleton"] for _ in range(15))
        peers = [peer.seconds(frame) for peer in PCS]
        rows.append((f"{name}, {size:,}", whole, phase, *peers, min(peers) / whole, min(peers) / phase))
    rows.append(
        ("**geometric mean**", *[""] * 5, *(geometric_mean(row[at] for row in rows) for at in (-2, -1)))
    )
    header = [
        "network, rows",
        "whole",
        "skeleton",
        *map(str, PCS),
        "whole, times faster",
        "skeleton, times faster",
    ]
    return markdown_table(header, rows)
