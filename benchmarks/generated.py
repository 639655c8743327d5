"""Families of random networks, each a function from a seed to a table and its true arcs."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng

from benchmarks.networks import Arc, Network, categories

Case = tuple[pd.DataFrame, list[Arc]]
Table = Callable[[Generator, tuple[int, ...]], np.ndarray]


def random_parents(random: Generator, size: int, arcs: int, most: int) -> dict[str, list[str]]:
    """A random DAG with at most `most` parents a variable, listed causes first."""
    names = [f"v{number:03}" for number in random.permutation(size)]
    parents: dict[str, list[str]] = {name: [] for name in names}
    for cause, effect in random.permutation(np.transpose(np.triu_indices(size, 1))):
        if not arcs:
            break
        if len(parents[names[effect]]) < most:
            parents[names[effect]].append(names[cause])
            arcs -= 1
    return parents


def dirichlet(concentration: float) -> Table:
    return lambda random, shape: random.dirichlet(np.full(shape[-1], concentration), shape[:-1])


def sparse_rows(random: Generator, shape: tuple[int, ...]) -> np.ndarray:
    return dirichlet(2 / shape[-1] if len(shape) > 1 else 2)(random, shape)


def ordered_rows(random: Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A noisy weighted mean of the parents, cut into states, as in a binned physical model."""
    *parents, own = np.meshgrid(*(np.linspace(-1, 1, states) for states in shape), indexing="ij")
    weights = random.uniform(0.5, 1, len(parents)) * random.choice([-1, 1], len(parents))
    centre = sum(w * parent for w, parent in zip(weights / np.linalg.norm(weights), parents, strict=True))
    table = np.exp(-0.5 * ((own - centre) / (random.uniform(0.1, 0.4) if parents else 0.6)) ** 2) + 1e-12
    return table / table.sum(-1, keepdims=True)


def nearly_fixed_rows(random: Generator, shape: tuple[int, ...]) -> np.ndarray:
    if len(shape) == 1:
        return dirichlet(3)(random, shape)
    rows, noise = int(np.prod(shape[:-1])), random.uniform(0.005, 0.05)
    outcomes = random.permutation(np.resize(random.permutation(shape[-1]), rows)).reshape(shape[:-1])
    return np.eye(shape[-1])[outcomes] * (1 - noise) + noise / shape[-1]


def categorical(
    seed: int, size: int, arcs: int, most: int, states: tuple[int, int], table: Table, rows: int
) -> Case:
    random = default_rng(seed)
    parents = random_parents(random, size, arcs, most)
    counts = {name: int(np.exp(random.uniform(*np.log([states[0], states[1] + 1])))) for name in parents}
    tables = {name: table(random, tuple(counts[v] for v in [*parents[name], name])) for name in parents}
    network = Network(parents, tables)
    return network.sample(rows, seed), network.arcs


def _family(
    size: int, arcs: int, most: int, states: tuple[int, int], table: Table, rows: int
) -> Callable[..., Case]:
    return partial(categorical, size=size, arcs=arcs, most=most, states=states, table=table, rows=rows)


CATEGORICAL = {
    "5 to 60 states, arbitrary tables": _family(20, 26, 2, (5, 60), sparse_rows, 3000),
    "5 to 60 states, ordered": _family(20, 26, 3, (5, 60), ordered_rows, 3000),
    "near-deterministic": _family(30, 42, 3, (2, 4), nearly_fixed_rows, 2000),
    "dense and small": _family(10, 25, 5, (2, 3), dirichlet(1), 2000),
    "200 rows": _family(30, 42, 3, (2, 4), dirichlet(0.5), 200),
}

CURVES = (lambda x: np.tanh(2 * x), lambda x: np.sin(1.5 * x), lambda x: np.abs(x - 0.5), lambda x: x**2 + x)


def continuous(seed: int, shape: str, size: int = 25, rows: int = 2000) -> Case:
    """Each variable is a weighted sum of its parents' effects and noise, scaled to variance 1."""
    random, noise = default_rng(seed), default_rng([seed, 2])  # the same system at any number of rows
    parents = random_parents(random, size, int(1.6 * size), 4)
    values: dict[str, np.ndarray] = {}
    for name, causes in parents.items():
        total = noise.exponential(size=rows) if shape == "skewed noise" else noise.normal(size=rows)
        for cause in causes if shape == "uneven noise" else ():
            total *= np.exp(_weight(random) * np.tanh(values[cause]))
        for cause in causes:
            effect = CURVES[random.integers(4)](values[cause]) if shape == "non-linear" else values[cause]
            total += _weight(random) * _standard(effect)
        values[name] = _standard(total)
    frame = pd.DataFrame(values).sort_index(axis=1)
    return np.exp(frame) if shape == "log-normal" else frame, Network(parents, {}).arcs


def mixed(seed: int, shape: str, size: int = 25, rows: int = 2000) -> Case:
    """Half the variables are categories.

    "additive": any kind causes any other, through a sum or a softmax. "conditional Gaussian": categories come
    first, with full tables, and each of their combinations has its own intercept and slopes.
    """
    random, noise = default_rng(seed), default_rng([seed, 2])
    parents = random_parents(random, size, int(1.6 * size), 3)
    ranks = random.permutation(size) if shape == "additive" else np.arange(size)
    states = {n: random.integers(2, 5) for n, rank in zip(parents, ranks, strict=True) if rank < size // 2}
    values: dict[str, np.ndarray] = {}
    for name, causes in parents.items():
        width = states.get(name, 1)
        total = (noise.gumbel if name in states else noise.normal)(size=(rows, width))
        factors = [cause for cause in causes if cause in states]
        cell = np.zeros(rows, dtype=int)
        if shape == "additive":
            for cause in factors:
                total += random.normal(size=(states[cause], width))[values[cause]]
        elif factors:
            cell = np.ravel_multi_index([values[f] for f in factors], [states[f] for f in factors])
            total += random.normal(size=(cell.max() + 1, width))[cell]
        for cause in sorted(set(causes) - set(factors)):
            slopes = _weight(random) * random.uniform(0.5, 1.5, (cell.max() + 1, 1))[cell]
            contrast = random.permutation(np.linspace(1, -1, width))
            total += slopes * contrast * values[cause][:, None]
        values[name] = total.argmax(1) if name in states else _standard(total[:, 0])
    columns = {name: categories(values[name]) if name in states else values[name] for name in sorted(values)}
    return pd.DataFrame(columns), Network(parents, {}).arcs


def _weight(random: Generator) -> float:
    return random.uniform(0.2, 1.0) * random.choice([-1, 1])


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


MEASURES: dict[str, Callable[[Generator, np.ndarray], np.ndarray]] = {
    "counts": lambda random, drive: random.poisson(np.exp(random.uniform(0, 2) + 0.7 * drive.clip(-4, 4))),
    "heaps": lambda random, drive: _heaped(
        random.uniform(-0.5, 1), random.random() < 0.6, _latent(random, drive)
    ),
    "heavy tails": lambda random, drive: drive + 0.7 * random.standard_t(2.5, len(drive)),
    "ratings": lambda random, drive: np.searchsorted(
        np.linspace(-1.4, 1.4, random.integers(4, 10)) + random.uniform(-0.4, 0.4), _latent(random, drive)
    ),
}
"""How a column comes from the sum of its parents' effects."""


def measured(seed: int, kinds: list[str], size: int = 25, rows: int = 2000) -> Case:
    """Columns as people have them. Each acts on its children through what the table holds."""
    random = default_rng(seed)
    parents = random_parents(random, size, int(1.6 * size), 4)
    values, effects = {}, {}
    for name, causes in parents.items():
        kind, drive = (
            random.choice(kinds),
            sum((_weight(random) * effects[c] for c in causes), np.zeros(rows)),
        )
        values[name] = MEASURES[kind](default_rng(random.integers(2**32)), drive)
        effects[name] = _standard(np.log1p(values[name]) if kind in ("counts", "heaps") else values[name])
    return pd.DataFrame(values, dtype=float).sort_index(axis=1), Network(parents, {}).arcs


def _latent(random: Generator, drive: np.ndarray) -> np.ndarray:
    return _standard(drive + random.normal(size=len(drive)))


def _heaped(edge: float, at_zero: bool, latent: np.ndarray) -> np.ndarray:
    """An amount that is often zero, or often at its cap."""
    amount = np.exp(3 + latent).round(2)
    if at_zero:
        return np.where(latent < edge, 0, amount)
    return np.minimum(amount, np.exp(3 - edge).round(2))


def with_wild_cells(case: Case, seed: int, share: float = 0.01) -> Case:
    """Some cells become 10 to 1,000 standard deviations off, either way."""
    (frame, truth), random = case, default_rng([seed, 1])
    slips = 10 ** random.uniform(1, 3, frame.shape) * random.choice([-1, 1], frame.shape)
    return frame.mask(random.random(frame.shape) < share, frame + slips), truth


def tangled(seed: int, size: int = 25, rows: int = 2000) -> Case:
    """Mechanisms that no score fits: parents multiply, and the noise goes in before a curve."""
    random, noise = default_rng(seed), default_rng([seed, 1])
    parents = random_parents(random, size, int(1.6 * size), 3)
    values: dict[str, np.ndarray] = {}
    for name, causes in parents.items():
        terms = [_weight(random) * values[cause] for cause in causes]
        total = sum(terms, noise.normal(size=rows))
        for first, second in pairwise(terms):
            total += np.tanh(2 * first) * second
        bend = (np.tanh, np.arcsinh, lambda x: np.logaddexp(0, 2 * x), lambda x: x + np.sin(2 * x) / 3)
        values[name] = _standard(bend[random.integers(4)](_standard(total)))
    return pd.DataFrame(values).sort_index(axis=1), Network(parents, {}).arcs


NUMERIC: dict[str, Callable[..., Case]] = {
    **{
        shape: partial(continuous, shape=shape)
        for shape in ("linear", "non-linear", "skewed noise", "log-normal", "uneven noise")
    },
    **{f"mixed, {shape}": partial(mixed, shape=shape) for shape in ("additive", "conditional Gaussian")},
    **{kind: partial(measured, kinds=[kind]) for kind in MEASURES},
    "those four together": partial(measured, kinds=list(MEASURES)),
    "1% wild cells": lambda seed, **size: with_wild_cells(continuous(seed, "linear", **size), seed),
    "no exact fit": tangled,
}
"""Each takes a seed, and perhaps `rows` and `size`."""
