"""The chain's frequencies against posteriors that are enumerated from closed forms."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.special import gammaln, multigammaln
from scipy.stats import norm

from orienteer.partitions import Baseline, partition
from orienteer.partitions.sampler.chain import Chain, centered_weights
from orienteer.partitions.sampler.convergence import trace_figures
from orienteer.partitions.sampler.likelihood import (
    MEAN_WEIGHT,
    SHARE_WEIGHT,
    SPREAD_WEIGHT,
    USUAL_SPREAD,
    make_rows,
)
from orienteer.partitions.sampler.moves import gibbs, split_or_merge
from orienteer.tables import MISSING
from tests.partitions import slow

NAN = math.nan
CODES = np.array([[0, 1], [0, MISSING], [1, 0], [2, 0], [1, 1]], np.uint8)
NUMBERS = np.array(
    [[-1.0, -0.8, 0.3], [-0.7, -1.1, 0.0], [0.2, 0.4, -0.5], [1.0, 0.6, 0.9], [0.8, 1.2, -0.4]]
)
EVERY = slow.all_partitions(5)


def numbers_evidence(points, spread=USUAL_SPREAD):
    """The normal-inverse-Wishart marginal likelihood of [..., row, column] points."""
    n, d = points.shape[-2:]
    freedom, scale, total = SPREAD_WEIGHT + d + 1, SPREAD_WEIGHT * spread, points.sum(axis=-2, keepdims=True)
    scatter = scale * np.eye(d) + points.mT @ points - total.mT @ total / (MEAN_WEIGHT + n)
    return np.exp(
        multigammaln((freedom + n) / 2, d)
        - multigammaln(freedom / 2, d)
        + d / 2 * (freedom * np.log(scale) - n * np.log(np.pi) + np.log(MEAN_WEIGHT / (MEAN_WEIGHT + n)))
        - (freedom + n) / 2 * np.linalg.slogdet(scatter)[1]
    )


def codes_evidence(rows):
    total = 0.0
    for column in CODES.T:
        prior = SHARE_WEIGHT * np.bincount(column[column != MISSING]) / np.sum(column != MISSING)
        counts = np.bincount(column[rows][column[rows] != MISSING], minlength=len(prior))
        total += np.sum(gammaln(prior + counts) - gammaln(prior))
        total -= gammaln(prior.sum() + counts.sum()) - gammaln(prior.sum())
    return np.exp(total)


def posterior(evidence, guess, baseline, metric, psi, most=5):
    center = [[row + 1 for row in range(5) if guess[row] == label] for label in set(guess) - {-1}]
    weights = []
    for blocks in EVERY:
        guessed = [kept for block in blocks if (kept := [item for item in block if guess[item - 1] >= 0])]
        prior = slow.baseline_probability(baseline, blocks) * math.exp(
            -psi * slow.distance(guessed, center, metric)
        )
        weights.append((len(blocks) <= most) * prior * evidence([np.array(block) - 1 for block in blocks]))
    return np.array(weights) / sum(weights)


def new_chain(numbers, widths, guess, baseline, metric, psi, most=5):
    weights = centered_weights(baseline, np.array(guess, np.int32), psi, metric, most)
    return Chain(make_rows(numbers, widths, CODES), weights, np.zeros(5, np.int32), np.random.default_rng(0))


def total_variation(draws, expected):
    seen = Counter()
    for labels, count in zip(*np.unique(draws, axis=0, return_counts=True), strict=True):
        seen[partition(labels)] += count / len(draws)
    return np.abs([seen[partition(blocks)] for blocks in EVERY] - expected).sum() / 2


def draws_of_one_move(move, chain, count):
    draws = np.empty((count, 5), np.int32)
    for draw in draws:
        move(chain.rows, chain.clusters, chain.weights, chain.state, 5, chain.random)
        draw[:] = chain.state.labels
    return draws


@pytest.mark.parametrize(
    "prior",
    [
        ([0, 0, 1, 1, 2], Baseline(), "vi", 2.0),
        ([0, 1, -1, 1, 0], Baseline("pitman_yor", 0.5, 0.4), "vi", 1.5),
        ([0, 0, 0, -1, 1], Baseline("uniform"), "binder", 0.4, 3),
        ([0, 1, 0, 1, 1], Baseline("symmetric_dirichlet", 2, parts=3), "binder", 0.3),
    ],
)
def test_frequencies_match_the_enumerated_posterior_of_a_mixed_table(prior):
    def evidence(blocks):
        logs = np.linspace(-4, 4, 33)  # of the numeric column's spread, which the chain learns
        given = [
            math.prod(numbers_evidence(NUMBERS[rows, :1], USUAL_SPREAD * math.exp(log)) for rows in blocks)
            for log in logs
        ]
        return norm.pdf(logs) @ given * math.prod(map(codes_evidence, blocks))

    draws = new_chain(NUMBERS[:, :1], [1], *prior).run(100_000, proposals=2)
    assert total_variation(draws, posterior(evidence, *prior)) < 0.012


def test_splits_and_merges_alone_reach_the_posterior_of_correlated_columns():
    def evidence(blocks):
        return math.prod(
            numbers_evidence(NUMBERS[rows, :2]) * numbers_evidence(NUMBERS[rows, 2:]) * codes_evidence(rows)
            for rows in blocks
        )

    prior = ([0, 0, 1, -1, 1], Baseline(concentration=3), "vi", 1.0)
    draws = draws_of_one_move(split_or_merge, new_chain(NUMBERS, [2, 1], *prior), 100_000)
    assert total_variation(draws, posterior(evidence, *prior)) < 0.025


def test_gibbs_alone_integrates_out_missing_numbers():
    grid = np.linspace(-8, 8, 65)
    filled = np.tile(NUMBERS, (len(grid), len(grid), 1, 1))
    filled[:, :, 2, 0], filled[:, :, 2, 2] = np.meshgrid(grid, grid)

    def evidence(blocks):
        return math.prod(
            numbers_evidence(filled[:, :, rows]).mean() * codes_evidence(rows) for rows in blocks
        )

    holed = NUMBERS.copy()
    holed[2, [0, 2]] = NAN
    prior = ([0, 0, 1, 1, 1], Baseline(concentration=3), "vi", 1.0)
    draws = draws_of_one_move(gibbs, new_chain(holed, [3], *prior), 50_000)
    assert total_variation(draws, posterior(evidence, *prior)) < 0.015


def test_convergence_figures_tell_mixed_chains_from_sticky_and_separate_ones():
    noise = np.random.default_rng(0).normal(size=(4, 500))
    mixed, sticky = trace_figures("", noise), trace_figures("", np.repeat(noise[:, :50], 10, axis=1))
    assert mixed["r_hat"] < 1.01
    assert mixed["effective_draws"] > 1500
    assert 120 < sticky["effective_draws"] < 300
    assert trace_figures("", noise + np.arange(4)[:, None])["r_hat"] > 1.4
    assert trace_figures("", noise * 0 + np.arange(4)[:, None])["r_hat"] is None
