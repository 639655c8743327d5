import math
from collections import Counter

import numpy as np
import pytest

from orienteer.errors import InputError
from orienteer.partitions import Baseline, CenteredPrior, distances, partition
from tests.partitions import slow

UNIFORM, DIRICHLET = Baseline("uniform"), Baseline()
PITMAN_YOR, SYMMETRIC = Baseline("pitman_yor", 1, 0.5), Baseline("symmetric_dirichlet", 1, parts=3)
BASELINES = [UNIFORM, Baseline(concentration=2.5), PITMAN_YOR, Baseline("pitman_yor", -0.2, 0.3), SYMMETRIC]


@pytest.mark.parametrize("baseline", BASELINES)
def test_each_baseline_follows_its_formula_and_sums_to_one(baseline):
    every = slow.all_partitions(6)
    found = np.exp(baseline.log_probabilities(np.array([partition(blocks).labels for blocks in every])))
    assert found == pytest.approx([slow.baseline_probability(baseline, blocks) for blocks in every])
    assert found.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("baseline", "psi", "at_base", "mean"),
    [
        (UNIFORM, 0, 0.066667, 1.122055),
        (UNIFORM, 3, 0.606861, 0.343191),
        (DIRICHLET, 1, 0.211451, 0.810837),
        (PITMAN_YOR, 3, 0.514694, 0.429273),
        (SYMMETRIC, 1, 0.208563, 0.781520),
    ],
)
def test_known_values_around_the_papers_base(baseline, psi, at_base, mean):
    prior = CenteredPrior("1|234", baseline=baseline)
    assert prior.probability("1|234", psi)["probability"] == pytest.approx(at_base, abs=1e-6)
    assert prior.distribution(psi)["mean"] == pytest.approx(mean, abs=1e-6)


@pytest.mark.parametrize("metric", ["vi", "rank", "binder"])
def test_the_centered_prior_sums_to_one_and_its_draws_follow_it(metric):
    prior, every = CenteredPrior("ab|c|d", metric, PITMAN_YOR), slow.all_partitions(4)
    named = [partition([["abcd"[item - 1] for item in block] for block in blocks]) for blocks in every]
    chances = [prior.probability(each, 0.7)["probability"] for each in named]
    drawn = Counter(prior.draws(0.7, 1000))
    assert sum(chances) == pytest.approx(1)
    assert [drawn[each] / 1000 for each in named] == pytest.approx(chances, abs=0.05)


def test_twelve_items_are_still_exact():
    prior = CenteredPrior(np.arange(12) // 3)
    assert len(prior.distribution(10)["items"]) == 218
    assert prior.probability(prior.base, 15)["probability"] == pytest.approx(0.722131, abs=1e-6)
    solved = prior.solve_psi(within=0, probability=0.842341)
    assert solved["exact"]
    assert solved["psi"] == pytest.approx(17, abs=1e-4)


def test_a_statement_that_the_baseline_already_meets_needs_no_psi():
    solved = CenteredPrior("1|234").solve_psi(within=2, probability=0.9)
    assert (solved["psi"], solved["probability"]) == (0, pytest.approx(1))


@pytest.mark.parametrize(
    ("baseline", "metric", "within"), [(DIRICHLET, "vi", 0.5), (UNIFORM, "binder", 4), (SYMMETRIC, "vi", 0.5)]
)
def test_sampling_agrees_with_enumeration_within_its_stated_error(baseline, metric, within):
    exact, sampled = (CenteredPrior("1234|567|89", metric, baseline, how) for how in ("exact", "sampled"))
    psi = exact.solve_psi(within, 0.8)["psi"]
    for ask, figure in (
        (lambda prior: prior.solve_psi(within, 0.8), "psi"),
        (lambda prior: prior.distribution(psi / 2), "mean"),
        (lambda prior: prior.probability("123|4567|89", psi), "probability"),
    ):
        truth, estimate = ask(exact), ask(sampled)
        assert (truth["exact"], estimate["exact"]) == (True, False)
        assert abs(estimate[figure] - truth[figure]) < 5 * estimate["standard_error"] < 0.3 * truth[figure]
    away = distances(exact.base, sampled.draws(psi, 1000), metric)
    assert np.mean(away <= within) == pytest.approx(0.8, abs=0.05)


def test_sampling_finds_the_exact_normaliser_of_sixty_items():
    # Around singletons the prior is a product over blocks, which a recursion on the first block's size sums.
    n, psi = 60, 60.0
    totals = [1.0]
    for left in range(1, n + 1):
        totals.append(
            sum(
                math.perm(left - 1, size - 1)
                * math.exp(-psi * size * math.log2(size) / n)
                * totals[left - size]
                for size in range(1, left + 1)
            )
        )
    found = CenteredPrior(range(n)).probability(range(n), psi)
    assert not found["exact"]
    assert abs(found["log_probability"] + math.log(totals[n])) < 5 * found["log_standard_error"] < 3


def test_psi_is_found_where_the_prior_jumps_from_a_swarm_of_small_blocks_to_the_base():
    # Past the jump, all that is left is for one of the 300 items to stray, which parts 99 pairs.
    prior = CenteredPrior(np.arange(300) // 100, "binder", UNIFORM)
    psi = prior.solve_psi(within=0, probability=0.9)["psi"]
    assert psi == pytest.approx(math.log(300 * 9) / 99, rel=0.15)
    assert prior.draws(psi, 100).count(prior.base) > 70


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda: Baseline("dirichlet"), "baseline.name"),
        (lambda: Baseline(concentration=0), "baseline.concentration"),
        (lambda: Baseline(concentration=math.nan), "baseline.concentration"),
        (lambda: Baseline("uniform", concentration=1), "baseline.concentration"),
        (lambda: Baseline("pitman_yor"), "baseline.discount"),
        (lambda: Baseline("pitman_yor", discount=1), "baseline.discount"),
        (lambda: Baseline("pitman_yor", -0.5, 0.5), "baseline.concentration"),
        (lambda: Baseline("symmetric_dirichlet", parts=0), "baseline.parts"),
        (lambda: CenteredPrior("1|2|3|4", baseline=SYMMETRIC), "baseline.parts"),
        (lambda: CenteredPrior("1|2").distribution(-1), "psi"),
        (lambda: CenteredPrior("1|2").solve_psi(0.5, 1), "probability"),
        (lambda: CenteredPrior("1|2").solve_psi(-1, 0.5), "within"),
        (lambda: CenteredPrior("1|2").probability("1|3", 1), "partition"),
        (lambda: CenteredPrior(range(13), method="exact"), "base"),
        (lambda: CenteredPrior(range(13), "rank"), "metric"),
        (lambda: CenteredPrior(range(5000)), "base"),
    ],
)
def test_impossible_parameters_are_refused_by_name(call, field):
    with pytest.raises(InputError) as refusal:
        call()
    assert refusal.value.field == field
