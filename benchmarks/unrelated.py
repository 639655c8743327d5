"""How often columns that have nothing to do with each other get a link, when rows are not independent."""

import numpy as np
import pandas as pd

from benchmarks.harness import markdown_table
from orienteer.learning import learn

COLUMNS = 8
KINDS = (
    "random walks",
    "random walks with no date",
    "trends and seasons",
    "seasonal categories",
    "traits of customers",
    "levels of customers",
    "habits of customers",
    "short series with levels",
)


def table(kind: str, seed: int) -> pd.DataFrame:
    random = np.random.default_rng([seed, KINDS.index(kind)])
    if "customers" in kind or "levels" in kind:
        who = np.repeat(np.arange(200), 10)
        # The levels go together between customers, and nothing does within one.
        levels = (random.normal(size=(200, 1)) + random.normal(size=(200, COLUMNS)))[who]
        cells = levels + random.normal(size=levels.shape)
        if "traits" in kind:
            cells = random.normal(size=(200, COLUMNS))[who]
        frame = pd.DataFrame(cells).assign(who=[f"c{each}" for each in who])
        if "series" in kind:
            frame["when"] = np.tile(pd.date_range("2030-01-01", periods=10, freq="MS"), 200)
    else:
        days, cells = np.arange(730)[:, None], random.normal(size=(730, COLUMNS))
        seasons = 2 * np.sin(2 * np.pi * (days / 365.25 + random.random(COLUMNS))) + 1.5 * (days % 7 > 4)
        frame = pd.DataFrame(cells.cumsum(0) if "walks" in kind else cells + seasons + days / 300)
        if "no date" not in kind:
            frame["when"] = pd.date_range("2030-01-01", periods=730)
    for at in range(COLUMNS if "categories" in kind or "habits" in kind else 4 * ("traits" in kind)):
        frame[at] = pd.qcut(frame[at], 2 + at % 2, labels=list("xyz")[: 2 + at % 2]).astype(str)
    return frame.rename(columns=str)


def linked_pairs(frame: pd.DataFrame, **options: object) -> int:
    ends = {frozenset((edge["from"], edge["to"])) for edge in learn(frame, **options).edges}
    return sum(len(pair - {"who", "when"}) == 2 for pair in ends)


def run(quick: bool) -> str:
    seeds = range(1) if quick else range(100, 110)
    pairs = len(seeds) * COLUMNS * (COLUMNS - 1) // 2
    rows = [
        [kind]
        + [
            f"{sum(linked_pairs(table(kind, seed), **options) for seed in seeds) / pairs:.1%}"
            for options in ({}, {"time": False, "unit": False})
        ]
        for kind in KINDS
    ]
    return markdown_table(
        ["Unrelated columns", "Pairs falsely linked", "The same with `time` and `unit` off"], rows
    )
