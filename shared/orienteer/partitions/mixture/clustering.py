"""Clusters a table's rows with a Bayesian mixture under the centered prior (section 1 of the paper)."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from orienteer.errors import InputError
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.estimate import least_loss
from orienteer.partitions.metrics import Floats
from orienteer.partitions.mixture.certainty import certainties, without_strays
from orienteer.partitions.mixture.features import model_rows
from orienteer.partitions.mixture.guesses import Guess, guess_from_partition, names_column, read_guess
from orienteer.partitions.mixture.summary import (
    by_falling_size,
    compare_with_guess,
    describe_clusters,
    describe_spread,
)
from orienteer.partitions.neighbourhoods import TOLERANCE
from orienteer.partitions.notation import Labels, Written
from orienteer.partitions.sampler.chain import centered_weights
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.partitions.sampler.sampling import sample_posterior
from orienteer.partitions.schemas import DEFAULT_TRUST, MAX_ITEMS, ClusteringOptionsSchema
from orienteer.progress import Progress, portion, unwatched
from orienteer.tables import Column, Table, from_frame, prepare
from orienteer.tables.names import require_known
from orienteer.validation import load

USUAL_MAX_CLUSTERS = 20


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Labels
    """Each row's cluster. They are numbered from 1 by falling size."""
    certainty: Floats
    summary: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return {**self.summary, "labels": self.labels.tolist(), "certainty": self.certainty.tolist()}


def cluster(
    data: pd.DataFrame | Table, guess: Written = None, *, progress: Progress = unwatched, **options: Any
) -> Clustering:
    """Cluster the rows, near `guess` if there is one. `ClusteringOptionsSchema` describes the options."""
    began = time.perf_counter()
    table = data if isinstance(data, Table) else from_frame(data)
    settings = _settings(table.names, table.rows, guess is not None, options)
    center = None if guess is None else read_guess(guess, table)
    columns, warnings = _columns(table, center.column if center else None, settings)
    metric, loss, seed, psi = settings["metric"], settings["loss"], settings["seed"], _psi(center, settings)
    most = settings.get("max_clusters") or max(USUAL_MAX_CLUSTERS, 2 * len(center.blocks) if center else 0)

    random = np.random.default_rng(seed)
    order = random.permutation(table.rows)
    guessed = center.labels[order] if center else np.full(table.rows, UNPLACED, np.int32)
    weights = centered_weights(Baseline(**settings["baseline"]), guessed, psi, metric, most)
    rows = model_rows(columns, order, random)
    posterior = sample_posterior(
        rows, weights, settings["chains"], settings.get("sweeps"), seed, portion(progress, 0, 0.85)
    )
    sampled = time.perf_counter()

    draws = posterior.draws.reshape(-1, table.rows)
    for draw in draws:
        draw[order] = draw.copy()
    estimate = least_loss(draws, loss, seed, portion(progress, 0.85, 1))
    labels = by_falling_size(without_strays(estimate, draws))
    certainty = certainties(labels, draws).round(3)
    spread = describe_spread(posterior, labels, loss, settings["level"])
    comparison, continued = compare_with_guess(center, labels, certainty, loss) if center else (None, {})
    ball = spread["credible_ball"]
    ball["holds_guess"] = comparison and comparison["distance"] <= ball["radius"] + TOLERANCE
    summary = {
        "rows": table.rows,
        "columns": [column.name for column in columns],
        "clusters": describe_clusters(columns, labels, certainty, continued),
        "guess": comparison and {**comparison, "psi": psi, "metric": metric},
        **spread,
        "warnings": warnings + _cautions(spread, None if "max_clusters" in settings else most),
        "timings": {"sampling": sampled - began, "summary": time.perf_counter() - sampled},
    }
    return Clustering(labels + 1, certainty, summary)


def check_clustering(variables: Sequence[str], rows: int, options: Mapping[str, Any]) -> None:
    """Refuse the options of `cluster`, guess included, where that needs no look at the table's cells."""
    guess = options.get("guess")
    _settings(variables, rows, guess is not None, {key: options[key] for key in options.keys() - {"guess"}})
    if guess is not None and not names_column(guess, variables):
        guess_from_partition(guess, rows)


def _settings(
    variables: Sequence[str], rows: int, guessing: bool, options: Mapping[str, Any]
) -> dict[str, Any]:
    settings = load(
        ClusteringOptionsSchema(), {key: value for key, value in options.items() if value is not None}
    )
    if not 2 <= rows <= MAX_ITEMS:
        raise InputError(f"Clustering takes 2 to {MAX_ITEMS:,} rows, and the table has {rows:,}.", "dataset")
    if "psi" in settings and "trust" in settings:
        raise InputError("Give psi or trust, not both: trust is psi scaled to the number of rows.", "psi")
    for field in ("psi", "trust"):
        if settings.get(field) and not guessing:
            raise InputError(f"{field} weighs a guess, and there is none.", field)
    for field in ("columns", "kinds"):
        for name in settings.get(field, ()):
            require_known(name, variables, field, "column")
    Baseline(**settings["baseline"])
    # VI also rewards having fewer clusters, so it merges overlapping ones that a noisy guess has apart.
    return {"metric": "vi" if "psi" in settings else "binder", **settings}


def _columns(table: Table, guess: str | None, settings: Mapping[str, Any]) -> tuple[list[Column], list[str]]:
    """The columns to cluster by, and the warnings from choosing them. A copy would count twice."""
    names = [name for name in settings.get("columns") or table.names if name != guess]
    prepared = prepare(table, names, settings.get("kinds")) if names else Table((), table.rows)
    columns = [column for column in prepared.columns if column.copy_of is None]
    if not columns:
        raise InputError(" ".join(["No column is left to cluster by.", *prepared.warnings[:5]]), "columns")
    return columns, list(prepared.warnings)


def _psi(guess: Guess | None, settings: Mapping[str, Any]) -> float:
    """Trust is psi scaled so that it pulls on one row alike at any size of table.

    Under Binder's distance, a row's log odds for its own block against another come to about 4 * trust.
    Under VI, its weight for a cluster gains the factor (rows there from its block^2 / rows there)^trust.
    """
    if guess is None or "psi" in settings:
        return settings.get("psi", 0.0)
    sizes = np.bincount(guess.labels[guess.labels != UNPLACED])
    scale = sizes.sum() * math.log(2) if settings["metric"] == "vi" else 2 * sizes.sum() / (sizes**2).sum()
    return settings.get("trust", DEFAULT_TRUST) * float(scale)


def _cautions(spread: Mapping[str, Any], unchosen_limit: int | None) -> list[str]:
    cautions = []
    if spread["credible_ball"]["fewest_clusters"] == unchosen_limit:
        cautions.append(
            f"The rows fill all {unchosen_limit} clusters that were allowed, as large tables often do. "
            "Set max_clusters higher for finer groups, or lower for broader ones."
        )
    if not spread["convergence"]["converged"]:
        cautions.append(
            "The chains have not settled on one distribution. The clusters are their consensus, and the "
            "certainties and the credible ball are rough. More sweeps or a lower max_clusters may help."
        )
    return cautions
