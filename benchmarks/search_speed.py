"""`search` beside the peers on tables of categories, from DataFrame to result."""

from benchmarks.harness import geometric_mean, markdown_table, seconds
from benchmarks.networks import SIX, sample
from benchmarks.peers import BOSS, GREEDY, MIIC
from orienteer.learning import learn, warm_up

TUNED = [(name, 5000) for name in SIX]
WIDER = [("child", 1000), ("child", 100_000), ("water", 20_000), ("alarm", 100_000), ("barley", 5000)]
WIDER += [("win95pts", 1000), ("andes", 5000), ("pigs", 1000)]


def run(quick: bool) -> str:
    warm_up()
    most = 1 if quick else None
    return (
        f"{_categorical(WIDER[:most], (MIIC, GREEDY))}\n\n{_categorical(TUNED[:most], (MIIC, GREEDY, BOSS))}"
    )


def _categorical(cases: list[tuple[str, int]], peers: tuple) -> str:
    rows = []
    for name, size in cases:
        frame = sample(name, size, 101)
        own = seconds(lambda frame=frame: learn(frame).to_dict())
        times = (own, *(peer.seconds(frame) for peer in peers))
        rows.append((name, frame.shape[1], size, *(1000 * each for each in times)))
    ratios = [geometric_mean(row[4 + at] / row[3] for row in rows) for at in range(len(peers))]
    header = ["network", "variables", "rows", "`search`, ms", *(f"{peer}, ms" for peer in peers)]
    return markdown_table(header, [*rows, ("**times as fast as each, geometric mean**", "", "", "", *ratios)])
