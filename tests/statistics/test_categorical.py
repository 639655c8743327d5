"""The kernels against pandas and SciPy, on tables small and large enough to take every way of counting."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from orienteer.scores.classic import classic_score
from orienteer.scores.table import EVEN_COUNTS, SHARED_COUNTS, priors_for, table_gain
from orienteer.statistics.counting import stratify
from orienteer.statistics.independence import criterion_for, independent, prepare_tests, table_statistic
from orienteer.statistics.observations import new_scratch, observe
from orienteer.tables import Column

SHAPES = [
    (2, 2),
    (3, 4, 2),
    (2, 3, 2, 3, 2),
    (5, 6, 7, 4),
    (40, 60),
    (3, 50, 30, 9),
    (2,) * 12,
    (254, 254, 5),
]


@pytest.fixture(params=[(shape, rows) for shape in SHAPES for rows in (70, 512, 3001)], ids=str)
def case(request):
    shape, rows = request.param
    random = np.random.default_rng(rows)
    shared = random.integers(0, 3, rows)
    drawn = [(shared + random.geometric(2 / (states + 1), rows)) % states for states in shape]
    frame = pd.DataFrame({at: np.unique(codes, return_inverse=True)[1] for at, codes in enumerate(drawn)})
    columns = [
        Column(str(at), "categorical", codes.to_numpy(np.uint8), ("state",) * codes.nunique())
        for at, codes in frame.items()
    ]
    data = observe(columns, rows)
    return frame, data, new_scratch(data), np.arange(2, len(shape))


def counts_by_parents(frame, child, parents):
    groups = frame.groupby(list(parents)).ngroup() if len(parents) else np.zeros(len(frame), int)
    table = np.zeros((groups.max() + 1, frame[child].nunique()))
    np.add.at(table, (groups, frame[child]), 1)
    return table


def log_marginal(table, prior):
    cells = special.gammaln(table + prior) - special.gammaln(prior)
    return cells.sum() - (special.gammaln(table.sum(1) + prior.sum()) - special.gammaln(prior.sum())).sum()


@pytest.mark.parametrize("test", ["g2", "chi2-adjusted"])
def test_statistics_degrees_and_decisions(case, test):
    frame, data, scratch, given = case
    statistic = adjusted = 0
    for rows in (frame.groupby(list(given)).indices if len(given) else {0: frame.index}).values():
        table = stats.contingency.crosstab(*frame.to_numpy()[rows, :2].T).count
        expected, seen = stats.contingency.expected_freq(table), table > 0
        likelihood_ratio = 2 * (table[seen] * np.log(table[seen] / expected[seen])).sum()
        statistic += likelihood_ratio if test == "g2" else ((table - expected) ** 2 / expected).sum()
        adjusted += (table.shape[0] - 1) * (table.shape[1] - 1)
    states = frame.nunique().to_numpy()
    degrees = (states[0] - 1) * (states[1] - 1) * states[2:].prod() if test == "g2" else adjusted
    criterion = criterion_for(test, 0.05)
    prepare_tests(data, scratch, 0, given)
    assert table_statistic(data, scratch, criterion, 0, 1, given) == pytest.approx(
        (statistic, degrees), abs=1e-6
    )
    decision = degrees == 0 or stats.chi2.sf(statistic, degrees) > 0.05
    assert independent(data, scratch, criterion, 0, 1, given) == decision
    assert not scratch.strata.table.any()


def test_bdeu(case):
    frame, data, scratch, given = case
    states = frame.nunique().to_numpy()
    prior = np.full(states[0], 1 / states[0] / states[given].prod())
    assert classic_score(data, scratch, 0, given) == pytest.approx(
        log_marginal(counts_by_parents(frame, 0, given), prior)
    )


def test_the_mixture_of_priors(case):
    frame, data, scratch, given = case
    shares = np.bincount(frame[0]) / len(frame)

    def likelihood(parents):
        table = counts_by_parents(frame, 0, parents)
        priors = EVEN_COUNTS[:, None] + SHARED_COUNTS[:, None] * len(shares) * shares
        masses, rows = priors.sum(1), len(table)
        reliance = rows * (masses + len(frame)) / (rows * masses + len(frame))
        prices = (SHARED_COUNTS > 0) * (len(shares) - 1.5) * np.log(reliance) / 2
        return special.logsumexp([log_marginal(table, prior) for prior in priors] - prices)

    priors = priors_for(data, scratch)
    stratify(data.categories, scratch.strata, given, 0)
    gain = table_gain(data, scratch, priors, 0, 1)
    assert gain == pytest.approx(likelihood([1, *given]) - likelihood([]), abs=0.01)
    if len(given):  # threads share scores, so the way of counting must not change even the last bit
        stratify(data.categories, scratch.strata, np.arange(1, frame.shape[1] - 1), 0)
        assert table_gain(data, scratch, priors, 0, frame.shape[1] - 1) == gain


def test_a_table_of_more_than_two_to_the_64_cells_overflows_nothing():
    codes = np.random.default_rng(0).integers(0, 200, (14, 3000)).astype(np.uint8)
    data = observe([Column("", "categorical", column, ("state",) * 200) for column in codes], 3000)
    scratch, given = new_scratch(data), np.arange(2, 14)
    prepare_tests(data, scratch, 0, given)
    assert independent(data, scratch, criterion_for("g2", 0.05), 0, 1, given)
    assert classic_score(data, scratch, 0, given) == pytest.approx(-3000 * np.log(200))


def test_counting_is_right_on_a_generic_cpu(tmp_path):
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "ORIENTEER_KERNEL_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "bdeu"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert f"{3 * len(SHAPES)} passed" in run.stdout
