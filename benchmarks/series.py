"""Links with lags on generated systems, beside PCMCI+ as Tigramite and andrey have it."""

import hashlib
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.harness import CACHE, markdown_table
from orienteer.learning import learn

FAMILIES = ("linear", "curved", "categorical", "mixed", "seasonal", "panel")
VARIABLES, LONGEST_LAG = 8, 3
SEEDS = range(100, 106)
"""Nothing was tuned on these."""

Link = tuple[int, int, int]
"""Cause, effect and lag. An undirected link is two opposite ones."""


@dataclass(frozen=True)
class System:
    cells: np.ndarray
    """By unit, step and variable."""
    categorical: np.ndarray
    links: set[Link]

    @property
    def frame(self) -> pd.DataFrame:
        """With a date, a label for each unit if there are several, and the rows shuffled."""
        units, steps, _ = self.cells.shape
        frame = pd.DataFrame(self.cells.reshape(units * steps, -1)).add_prefix("v")
        for name in frame.columns[self.categorical]:
            frame[name] = "s" + frame[name].astype(int).astype(str)
        frame["when"] = np.tile(pd.date_range("2030-01-01", periods=steps), units)
        if units > 1:
            frame["who"] = np.repeat([f"u{unit}" for unit in range(units)], steps)
        return frame.sample(frac=1, random_state=0)


def system(family: str, seed: int, steps: int = 1000) -> System:
    """Most variables depend on their last value, and there are as many other links as variables."""
    random = np.random.default_rng([seed, FAMILIES.index(family)])
    units, steps = (steps // 10, 12) if family == "panel" else (1, steps)
    categorical = random.random(VARIABLES) < {"categorical": 1, "mixed": 0.5}.get(family, 0)
    order = random.permutation(VARIABLES).tolist()
    while True:
        links = {(at, at, 1): random.uniform(0.3, 0.8) for at in order if random.random() < 0.8}
        for _ in range(VARIABLES):
            pair = random.choice(VARIABLES, 2, replace=False).tolist()
            lag = int(random.choice([0, 1, 1, 2, 3]))
            cause, effect = pair if lag else sorted(pair, key=order.index)
            links[cause, effect, lag] = random.choice([-1, 1]) * random.uniform(0.25, 0.6)
        cells = _simulate(links, order, categorical, family == "curved", (units, steps), random)
        if np.abs(cells).max() < 30:  # or it is not stable
            break
    days = np.arange(steps)[:, None]
    if family == "seasonal":
        cells = cells + random.normal(size=(7, VARIABLES))[days[:, 0] % 7]
        cells = cells + 2 * np.sin(2 * np.pi * (days / 365.25 + random.random(VARIABLES)))
        cells = cells + random.normal(0, 2, VARIABLES) * days / steps
    if family == "panel":
        cells = cells + random.normal(size=(units, 1, 2)) @ random.normal(size=(2, VARIABLES))
    return System(cells, categorical, set(links))


def _simulate(
    links: dict[Link, float],
    order: list[int],
    categorical: np.ndarray,
    curved: bool,
    shape: tuple[int, int],
    random: np.random.Generator,
) -> np.ndarray:
    curves = [lambda x: 2 * np.tanh(x), lambda x: 2.5 * np.sin(x), lambda x: 1.5 * np.abs(x).clip(0, 4)]
    terms: dict[int, list] = {effect: [] for effect in order}
    for (cause, effect, lag), weight in links.items():
        curve = curves[random.integers(3)] if curved and cause != effect else lambda x: x
        worth = np.array([-1.3, 0, 1.3])[random.permutation(3) if cause != effect else slice(None)]
        if categorical[cause]:
            curve = lambda x, worth=worth: worth[x.astype(int)]  # noqa: E731
        terms[effect].append((cause, lag, weight, curve))
    cells = np.zeros((shape[0], 50 + shape[1], VARIABLES))
    for step in range(LONGEST_LAG, cells.shape[1]):
        for effect in order:
            value = random.normal(size=shape[0])
            for cause, lag, weight, curve in terms[effect]:
                value += weight * curve(cells[:, step - lag, cause])
            state = np.digitize(value, [-0.55, 0.55])
            cells[:, step, effect] = state if categorical[effect] else value.clip(-99, 99)
    return cells[:, 50:]


def ours(frame: pd.DataFrame, **options: object) -> set[Link]:
    edges = [e for e in learn(frame, **options).edges if e["from"][0] == e["to"][0] == "v"]
    found = [(int(e["from"][1:]), int(e["to"][1:]), e["lag"], e["directed"]) for e in edges]
    return {link for a, b, lag, directed in found for link in [(a, b, lag), (b, a, lag)][: 2 - directed]}


def _centred(made: System) -> np.ndarray:
    """The peers know no units' levels, so each unit's mean is taken out for them."""
    return made.cells - made.cells.mean(1, keepdims=True) * (len(made.cells) > 1)


def tigramite(made: System) -> set[Link]:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.gsquared import Gsquared
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.independence_tests.regressionCI import RegressionCI
    from tigramite.pcmci import PCMCI

    cells = _centred(made)
    if made.categorical.all():
        data, test = DataFrame(cells[0].astype(int)), Gsquared()
    elif made.categorical.any():
        kinds = np.broadcast_to(made.categorical, cells[0].shape).astype(int)
        data, test = DataFrame(cells[0], data_type=kinds), RegressionCI()
    else:
        data, test = DataFrame(cells, analysis_mode="multiple"), ParCorr()
    graph = PCMCI(data, test).run_pcmciplus(tau_max=LONGEST_LAG, pc_alpha=0.01)["graph"]
    return {tuple(link) for link in np.argwhere(~np.isin(graph, ["", "<--"])).tolist()}


def andrey(made: System) -> set[Link]:
    from andrey import pcmciplus

    structure = pcmciplus(_centred(made).reshape(-1, VARIABLES), tau_max=LONGEST_LAG, pc_alpha=0.01).structure
    edges = [(*edge, lag) for lag in range(LONGEST_LAG + 1) for edge in structure.lag(lag).oriented_edges()]
    both = {(int(b), int(a), lag) for a, b, kind, lag in edges if kind != "directed"}
    return {(int(a), int(b), lag) for a, b, _, lag in edges} | both


def remembered(peer: Callable[[System], set[Link]], made: System) -> set[Link]:
    path = CACHE / f"{peer.__name__}-{hashlib.sha256(made.cells.tobytes()).hexdigest()[:24]}.json"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        with warnings.catch_warnings(action="ignore"):
            path.write_text(json.dumps(sorted(peer(made))))
    return {tuple(link) for link in json.loads(path.read_text())}


def errors(found: set[Link], true: set[Link]) -> float:
    """Missing, false and reversed links count 1 each, and one that is left undirected a half."""

    def pairs(links: set[Link]) -> set[Link]:
        return {(a, b, lag) if lag else (min(a, b), max(a, b), 0) for a, b, lag in links}

    backwards = sum(0.5 if (a, b, 0) in found else 1 for a, b, lag in true if not lag and (b, a, 0) in found)
    return len(pairs(found) ^ pairs(true)) + backwards


def run(quick: bool) -> str:
    rows = []
    for family in FAMILIES:
        systems = [system(family, seed, 300 if quick else 1000) for seed in (range(1) if quick else SEEDS)]
        own = float(np.mean([errors(ours(made.frame), made.links) for made in systems]))
        peers = [
            float(np.mean([errors(remembered(peer, made), made.links) for made in systems]))
            for peer in (tigramite, andrey)
        ]
        rows.append([family, float(np.mean([len(made.links) for made in systems])), own, *peers])
    rows.append(["sum", *np.sum([row[1:] for row in rows], 0).tolist()])
    return markdown_table(
        ["Kind of system", "True links", "Orienteer's errors", "Tigramite's errors", "andrey's errors"], rows
    )
