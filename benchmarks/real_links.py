"""On real tables: whether the links keep what the table knows, leave noise alone, and stay put."""

from statistics import fmean

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

from benchmarks.harness import markdown_table
from benchmarks.real import RealTable, blanket, kept, tuning_tables, unseen_tables, with_noise
from orienteer.learning import Result, learn

Link = frozenset[str]


def links_of(result: Result) -> dict[Link, float]:
    """Each with its confidence."""
    return {frozenset((edge["from"], edge["to"])): edge["confidence"]["existence"] for edge in result.edges}


def blankets_of(result: Result) -> dict[str, set[str]]:
    """By column. A hidden cause puts its effects in each other's blankets, and a merged variable is all its
    columns."""
    columns = {
        variable.name: set(variable.members or [variable.name]) for variable in result.recipe.variables
    }
    found = {}
    for name in result.variables:
        near = blanket(result.dag, name) | set(result.graph.confounded[name]) | {name}
        found |= {column: set().union(*(columns[v] for v in near)) - {column} for column in columns[name]}
    return found


def measures(table: RealTable, seed: int) -> tuple[list[float], int, int, int]:
    result, noisy = learn(table.frame), learn(with_noise(table.frame, seed))
    noise = {name for link in links_of(noisy) for name in link if name.startswith("noise")}
    differing = links_of(result).keys() ^ links_of(learn(table.frame, seed=1)).keys()
    return list(kept(table, blankets_of(result)).values()), len(noise), len(differing), len(result.edges)


def renamed(frame: pd.DataFrame, seed: int) -> dict[Link, float]:
    """The links found under other names and another seed, in the old names."""
    names = dict(
        zip(
            (f"c{at:03}" for at in np.random.default_rng(seed).permutation(frame.shape[1])),
            frame,
            strict=True,
        )
    )
    found = links_of(learn(frame.set_axis(list(names), axis=1), seed=seed))
    return {frozenset(names[name] for name in link): chance for link, chance in found.items()}


def run(quick: bool) -> str:
    rows = []
    for title, tables in (
        ("tuning", tuning_tables()[: 1 if quick else None]),
        ("unseen", [] if quick else unseen_tables()),
    ):
        if tables:
            shares, noise, differing, links = zip(
                *(measures(t, at) for at, t in enumerate(tables)), strict=True
            )
            shares = [share for each in shares for share in each]
            halved, stable = (
                f"{sum(share < 0.5 for share in shares)} of {len(shares)}",
                f"{sum(differing)} of {sum(links)}",
            )
            rows.append(
                (
                    f"{title} ({len(tables)})",
                    fmean(shares),
                    halved,
                    f"{sum(noise)} of {4 * len(tables)}",
                    stable,
                )
            )
    header = [
        "tables",
        "share of prediction kept",
        "columns that keep under half",
        "noise columns linked",
        "links that differ by seed",
    ]
    first, *others = (
        renamed(load_breast_cancer(as_frame=True).frame, seed) for seed in range(2 if quick else 4)
    )
    changing = {link for link in first if any(link not in other for other in others)}
    lost, rest = (
        fmean([first[link] for link in links] or [np.nan]) for links in (changing, first.keys() - changing)
    )
    return (
        f"{markdown_table(header, rows)}\n\nOn the breast cancer table, {len(changing)} of {len(first)} "
        "links are lost under at least one of three other seeds and sets of names. "
        f"Their mean confidence is {lost:.2f}, and that of the rest {rest:.2f}."
    )
