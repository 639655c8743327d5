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
        rows.append((f"{name}, {size:,}", whole, phase, *peers, min(peers) / whole))
    rows.append(("**geometric mean**", *[""] * 5, geometric_mean(row[-1] for row in rows)))
    header = ["network, rows", "`paper`, seconds", "of which, for the skeleton"]
    header += [*(f"{peer}, seconds" for peer in PCS), "times faster than the fastest"]
    return markdown_table(header, rows)
