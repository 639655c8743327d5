"""`search` beside andrey's BOSS on tables of numbers, from DataFrame to result."""

import numpy as np
import pandas as pd

from benchmarks.generated import NUMERIC
from benchmarks.harness import geometric_mean, markdown_table, seconds
from benchmarks.peers import Peer
from benchmarks.real import unseen_tables
from orienteer.learning import learn, warm_up

SEED = 101
LINEAR_SHAPES = [(10, 500), (50, 1000), (100, 1000), (200, 2000), (100, 10_000), (25, 100_000)]
FACTOR = "one factor"
FACTOR_SHAPES = [(30, 1000), (30, 10_000), (100, 1000), (100, 10_000)]
REAL = ("boston", "college", "concrete", "diamonds")


def one_factor(size: int, rows: int, least_loading: float) -> pd.DataFrame:
    """Columns that one hidden factor drives, so that every two are correlated."""
    random = np.random.default_rng(SEED)
    values = random.normal(size=(rows, 1)) * random.uniform(least_loading, 1, size)
    values += 0.6 * random.normal(size=values.shape)
    return pd.DataFrame(values, columns=[f"v{at:03}" for at in range(size)])


def tables() -> list[tuple[str, pd.DataFrame]]:
    families = [(name, make(SEED)[0]) for name, make in NUMERIC.items() if not name.startswith("mixed")]
    real = [table for table in unseen_tables() if table.name in REAL]
    return [
        *families,
        *(("linear", NUMERIC["linear"](SEED, size=size, rows=rows)[0]) for size, rows in LINEAR_SHAPES),
        ("non-linear", NUMERIC["non-linear"](SEED, rows=100_000)[0]),
        *((f"{FACTOR}, uneven loadings", one_factor(*shape, 0.5)) for shape in FACTOR_SHAPES),
        *((f"{FACTOR}, equal loadings", one_factor(*shape, 1)) for shape in FACTOR_SHAPES),
        *((f"real: {table.name}", table.frame.select_dtypes("number").astype(float)) for table in real),
    ]


def run(quick: bool) -> str:
    warm_up()
    rows = []
    for name, frame in tables()[: 1 if quick else None]:
        own = seconds(lambda frame=frame: learn(frame).to_dict())
        boss, pc = (Peer("andrey", learner) for learner in ("boss", "pc"))
        theirs = boss.seconds(frame)
        tested = "not run" if name.startswith(FACTOR) else 1000 * pc.seconds(frame)
        rows.append((name, frame.shape[1], len(frame), 1000 * own, 1000 * theirs, theirs / own, tested))
    others = [row for row in rows if not row[0].startswith(FACTOR)]
    rows += [
        (title, "", "", "", "", geometric_mean(row[5] for row in among), "")
        for title, among in (("**geometric mean**", rows), ("**the same, without the factors**", others))
    ]
    header = ["table", "columns", "rows", "`search`, ms", "BOSS, ms", "times as fast as BOSS", "PC, ms"]
    return markdown_table(header, rows)
