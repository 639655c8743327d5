"""Clusters a table's rows: checks the options, chooses the model, and sums up what it found."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from orienteer.arrays import Floats
from orienteer.errors import InputError
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.clusters.fates import Fates
from orienteer.partitions.clusters.guesses import Guess, guess_from_partition, names_column, read_guess
from orienteer.partitions.clusters.result import Clustering, keys_of
from orienteer.partitions.clusters.summary import by_falling_size, describe_clusters, describe_spread
from orienteer.partitions.mixture.fitting import Grain, Prior, fit_mixture, psi_for
from orienteer.partitions.neighbourhoods import TOLERANCE
from orienteer.partitions.notation import Labels, Written
from orienteer.partitions.sampler.moves import UNPLACED
from orienteer.partitions.sampler.sampling import Posterior
from orienteer.partitions.schemas import DEFAULT_TRUST, MAX_ITEMS, ClusteringOptionsSchema
from orienteer.progress import Progress, portion, unwatched
from orienteer.tables import Column, Table, Tabular, as_table, prepare
from orienteer.tables.names import require_known
from orienteer.threads import serial_blas
from orienteer.validation import load

USUAL_MAX_CLUSTERS = 20
LEAST_TO_CORRECT = 30
"""With fewer guessed rows, or fewer than 3 a block, there is too little to learn the groups from."""
_SPARE_CLUSTERS, _EVENNESS = 2, 30
"""A guess that is not followed still hints at about so many clusters, none of them tiny."""
_AT_ODDS, _NOTABLE_SHARE = 0.75, 0.05
_UNFOLLOWED = (
    "The guess fits these columns no better than chance, so it was not followed, and gave only the rough "
    "number of clusters. To follow it anyway, say how far to trust it."
)


@dataclass(frozen=True)
class _Fit:
    model: str
    labels: Labels
    certainty: Floats
    posterior: Posterior
    psi: float
    metric: str
    followed: bool = True
    wrong: float | None = None
    disputed: float = 0.0
    """The share of the rows that one chain holds in their cluster and another does not."""


def cluster(
    data: Tabular, guess: Written = None, *, progress: Progress = unwatched, **options: Any
) -> Clustering:
    """Group a table's rows. With a guess, correct it: move rows, and split or join its groups.

    Args:
        data: A DataFrame, or a table in another form that Orienteer reads.
        guess: A column's name, a label for each row (None if unassigned), or blocks of row numbers from 1.
        progress: Called with the share that is done. What it raises ends the work.
        **options: `trust`, `max_clusters`, `columns`, `seed` and the rest of `ClusteringOptionsSchema`.
            `psi`, `metric` or `baseline` selects the paper's mixture, which is also used without a guess.

    Raises:
        InputError: An option or the guess does not fit the table, or no column is left to cluster by.

    Example:
        >>> import pandas as pd
        >>> shops = pd.DataFrame({"sales": [11, 12.5, 9, 10.5, 52, 48.5, 50, 55]})
        >>> cluster(shops, ["small"] * 5 + ["large"] * 3).to_frame()["moved"].sum().item()
        1
    """
    began = time.perf_counter()
    table = as_table(data)
    settings = _settings(table.names, table.rows, guess is not None, options)
    center = None if guess is None else read_guess(guess, table)
    key, keys = keys_of(table)
    columns, warnings = _columns(table, center.column if center else None, key, settings)
    most = settings.get("max_clusters") or max(USUAL_MAX_CLUSTERS, 2 * len(center.blocks) if center else 0)
    with serial_blas():
        fit = _fit(columns, center, most, settings, progress)
    sampled = time.perf_counter()

    labels, certainty = by_falling_size(fit.labels), fit.certainty.round(3)
    spread = describe_spread(fit.posterior, labels, settings["loss"], settings["level"])
    fates = Fates(center, labels, fit.followed) if center else None
    comparison = fates and {
        **fates.describe(columns, certainty, keys, settings["loss"]),
        "psi": fit.psi,
        "metric": fit.metric,
        "wrong": fit.wrong,
    }
    ball = spread["credible_ball"]
    ball["holds_guess"] = comparison and comparison["distance"] <= ball["radius"] + TOLERANCE
    unchosen_limit = most if fit.model == "mixture" and "max_clusters" not in settings else None
    summary = {
        "rows": table.rows,
        "key": key,
        "model": fit.model,
        "columns": [column.name for column in columns],
        "clusters": describe_clusters(columns, labels, certainty, fates),
        "guess": comparison,
        **spread,
        "warnings": warnings + [_UNFOLLOWED] * (not fit.followed) + _cautions(fit, unchosen_limit),
        "timings": {"sampling": sampled - began, "summary": time.perf_counter() - sampled},
    }
    return Clustering(labels + 1, certainty, summary, table, {**settings, "guess": guess})


def _fit(
    columns: list[Column], guess: Guess | None, most: int, settings: Mapping[str, Any], progress: Progress
) -> _Fit:
    baseline, trust, seed = Baseline(**settings["baseline"]), settings.get("trust"), settings["seed"]
    # VI also rewards having fewer clusters, so it merges overlapping ones that a noisy guess has apart.
    metric = settings.get("metric", "vi" if "psi" in settings else "binder")

    def mixture(prior: Prior, progress: Progress, followed: bool = True) -> _Fit:
        effort = settings["chains"], settings.get("sweeps")
        labels, by_chain, posterior = fit_mixture(columns, prior, *effort, settings["loss"], seed, progress)
        disputed = float(np.mean(np.ptp(by_chain, axis=0) > _AT_ODDS))
        certainty = by_chain.mean(axis=0)
        return _Fit("mixture", labels, certainty, posterior, prior.psi, metric, followed, disputed=disputed)

    nobody = np.full(len(columns[0].values), UNPLACED, np.int32)
    papers = "psi" in settings or "metric" in settings or baseline != Baseline()
    if guess is None or (trust == 0 and not papers):
        grain: Grain = None if papers else "fine" if "max_clusters" in settings else "broad"
        return mixture(Prior(baseline, most, nobody, 0.0, metric, grain), progress)
    placed = guess.labels[guess.labels != UNPLACED]
    blocks = len(np.unique(placed))
    if papers or not 2 <= blocks <= most or len(placed) < max(LEAST_TO_CORRECT, 3 * blocks):
        psi = settings.get("psi", psi_for(DEFAULT_TRUST if trust is None else trust, guess.labels, metric))
        return mixture(Prior(baseline, most, guess.labels, psi, metric), progress)

    from orienteer.partitions.groups.correction import corrected  # slow to import

    if found := corrected(columns, guess.labels, trust, most, seed, portion(progress, 0, 0.95)):
        posterior = Posterior(found.draws[None], None, sweeps=0, acceptance=0)
        return _Fit("groups", found.labels, found.certainty, posterior, found.psi, "moves", True, found.wrong)
    parts = min(most, blocks + _SPARE_CLUSTERS)
    even = Baseline("symmetric_dirichlet", concentration=_EVENNESS * parts, parts=parts)
    return mixture(Prior(even, most, nobody, 0.0, metric), portion(progress, 0.3, 1), followed=False)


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
    return settings


def _columns(
    table: Table, guess: str | None, key: str | None, settings: Mapping[str, Any]
) -> tuple[list[Column], list[str]]:
    """The columns to cluster by, and the warnings from choosing them. A copy would count twice."""
    usual = [name for name in table.names if name != key or name in settings.get("kinds", ())]
    names = [name for name in settings.get("columns") or usual if name != guess]
    prepared = prepare(table, names, settings.get("kinds")) if names else Table((), table.rows)
    columns = [column for column in prepared.columns if column.copy_of is None]
    if not columns:
        raise InputError(" ".join(["No column is left to cluster by.", *prepared.warnings[:5]]), "columns")
    return columns, list(prepared.warnings)


def _cautions(fit: _Fit, unchosen_limit: int | None) -> list[str]:
    cautions = []
    if len(np.unique(fit.labels)) == unchosen_limit:
        cautions.append(
            f"The rows fill all {unchosen_limit} clusters that were allowed. "
            "Set max_clusters higher for finer groups, or lower for broader ones."
        )
    if fit.disputed > _NOTABLE_SHARE:
        cautions.append(
            f"The table can be clustered in more than one way: the chains disagree on {fit.disputed:.0%} "
            "of the rows. The clusters are their consensus, and those rows have a lower certainty."
        )
    return cautions
