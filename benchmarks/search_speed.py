"""`search` beside the peers, from DataFrame to result."""

from benchmarks.generated import NUMERIC
from benchmarks.harness import geometric_mean, markdown_table, seconds
from benchmarks.networks import SIX, sample
from benchmarks.peers import BOSS, GREEDY, MIIC
from benchmarks.scoring import own_errors, peer_errors, trials_of
from orienteer.learning import learn, warm_up

TUNED = [(name, 5000) for name in SIX]
WIDER = [("child", 1000), ("child", 100_000), ("water", 20_000), ("alarm", 100_000), ("barley", 5000)]
WIDER += [("win95pts", 1000), ("andes", 5000), ("pigs", 1000)]
LIKE_ACCURACY = 1.25
"""A peer is of like accuracy if it has at most this many times the errors of the best one."""


def run(quick: bool) -> str:
    warm_up()
    most = 1 if quick else None
    tables = [_categorical(TUNED[:most], (MIIC, GREEDY, BOSS)), _categorical(WIDER[:most], (MIIC, GREEDY))]
    rows = []
    for name in list(NUMERIC)[:most]:
        trials = trials_of(NUMERIC[name], quick, share=0)
        errors = {peer: count for peer, count in peer_errors(trials).items() if peer.use == "afterwards"}
        alike = [peer for peer in errors if errors[peer] <= LIKE_ACCURACY * min(errors.values())]
        frame = trials[0][0]
        own = seconds(lambda frame=frame: learn(frame).to_dict())
        theirs, who, wrong = min((peer.seconds(frame), str(peer), errors[peer]) for peer in alike)
        rows.append((name, own, own_errors(trials), theirs, wrong, who, theirs / own))
    rows.append(("**geometric mean**", *[""] * 5, geometric_mean(row[-1] for row in rows)))
    tables.append(
        markdown_table(
            ["family", "`search`", "its errors", "peer", "its errors", "which", "times faster"], rows
        )
    )
    return "\n\n".join(tables)


def _categorical(cases: list[tuple[str, int]], peers: tuple) -> str:
    rows = []
    for name, size in cases:
        frame = sample(name, size, 101)
        own = seconds(lambda frame=frame: learn(frame).to_dict())
        rows.append((f"{name} ({frame.shape[1]}), {size:,}", own, *(peer.seconds(frame) for peer in peers)))
    ratios = [geometric_mean(row[2 + at] / row[1] for row in rows) for at in range(len(peers))]
    header = ["network (variables), rows", "`search`", *map(str, peers)]
    return markdown_table(header, [*rows, ("**times faster, geometric mean**", "", *ratios)])
