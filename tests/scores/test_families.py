"""Each kind of family against a slow, obvious fit."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from orienteer.learning import Study
from orienteer.learning.search.scorers import gains_by_kind
from orienteer.scores import tuning
from orienteer.scores.classic import classic_score
from orienteer.scores.dispatch import FAMILIES
from orienteer.tables import from_frame

ROWS = 3000
PRICE = np.log(ROWS) / 2


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


def study_of(child, *parents):
    return Study(from_frame(pd.DataFrame(dict(zip("abcdefgh", (child, *parents), strict=False)))), None, {})


def gains(child, *parents):
    study = study_of(child, *parents)
    parents_of = np.zeros((len(parents) + 1,) * 2, bool)
    parents_of[0, 1:] = True
    return dict(zip(FAMILIES, gains_by_kind(study, parents_of.T)[0], strict=True))


def winner(*columns):
    found = gains(*columns)
    return max(found, key=found.get)


def least_squares_gain(target, *predictors):
    design = np.column_stack([np.ones(len(target)), *predictors])
    residuals = target - design @ np.linalg.lstsq(design, target)[0]
    return -len(target) / 2 * np.log(residuals.var() / target.var()) - (design.shape[1] - 1) * PRICE


def test_the_gaussian_score_is_that_of_least_squares_even_far_from_zero(random):
    x, group = 1e9 + random.normal(size=ROWS), random.integers(0, 3, ROWS)
    y = (x - 1e9) + (group == 1) + random.normal(size=ROWS)
    expected, study = least_squares_gain(y, x - 1e9, group == 1, group == 2), study_of(y, x, group)
    assert classic_score(study.data, study.scratch(), 0, np.array([1, 2])) == pytest.approx(expected)
    assert gains(y, x, group)["curves"] == pytest.approx(expected, abs=0.1)


def test_grouped_lines_are_a_line_for_each_category(random):
    x, group = random.normal(size=ROWS), random.integers(0, 3, ROWS)
    y = x * (group - 1) / 2 + random.normal(size=ROWS)
    expected = least_squares_gain(y, group == 1, group == 2, *(x * (group == g) for g in range(3)))
    assert gains(y, x, group)["grouped_lines"] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("states", [2, 3])
def test_a_category_gains_what_a_softmax_does_less_a_few_nats_a_slope(random, states):
    inputs = np.column_stack([np.ones(ROWS), random.normal(size=(ROWS, 2))])
    y = (inputs @ random.normal(size=(3, states)) + random.gumbel(size=(ROWS, states))).argmax(1)

    def loss(slopes):
        return -special.log_softmax(inputs @ slopes.reshape(3, states), axis=1)[np.arange(ROWS), y].sum()

    gain = ROWS * stats.entropy(np.bincount(y)) - optimize.minimize(loss, np.zeros(3 * states)).fun
    found = gains(np.array(list("pqr"))[y], inputs[:, 1], inputs[:, 2])["logistic"]
    assert 2 <= (gain - found - tuning.LOGISTIC_HANDICAP) / (2 * (states - 1)) <= 6


@pytest.mark.parametrize("rows", [ROWS, 40_000])
def test_a_heaped_amount_gains_what_a_regression_through_its_cuts_does(random, rows):
    x = random.normal(size=rows)
    y = np.exp(x + random.normal(size=rows)).round(0)
    y[y < 3] = 0
    low, high = stats.norm.ppf([(stats.rankdata(y, "min") - 1) / rows, stats.rankdata(y, "max") / rows]).clip(
        -7, 7
    )

    def loss(fit):
        chance = stats.norm.cdf(fit[0] * high - fit[1] - fit[2] * x) - stats.norm.cdf(
            fit[0] * low - fit[1] - fit[2] * x
        )
        return -np.log(chance + 1e-300).sum()

    gain = loss([1, 0, 0]) - optimize.minimize(loss, [1.3, 0, 0.8], method="Nelder-Mead").fun
    assert gains(y, x)["ordinal"] == pytest.approx(gain - np.log(rows) / 2, rel=0.03)


def test_a_noisy_or_gains_its_likelihood_less_a_few_nats_a_cause(random):
    causes = random.random((5, ROWS)) < 0.2
    y = (causes & (random.random(causes.shape) < 0.7)).any(0) | (random.random(ROWS) < 0.03)

    def loss(logits):
        quiet = special.expit(logits[0]) * np.where(causes, special.expit(logits[1:, None]), 1).prod(0)
        return -np.log(np.where(y, 1 - quiet, quiet)).sum()

    gain = ROWS * stats.entropy(np.bincount(y)) - optimize.minimize(loss, np.zeros(6)).fun
    for effect in (y, ~y):
        assert 2 <= (gain - gains(effect, *causes)["noisy_or"]) / 5 <= 4
        assert winner(effect, *causes) == "noisy_or"


def test_the_kind_of_family_that_made_a_category_wins(random):
    causes = random.integers(0, 4, (3, ROWS))
    assert (
        winner(np.digitize(causes.sum(0) + 2 * random.normal(size=ROWS), [2, 4, 6, 8]), *causes) == "ordinal"
    )
    assert winner(causes.sum(0) + 2 * random.logistic(size=ROWS) > 4, *causes) == "logistic"
    assert winner((causes.sum(0) + (random.random(ROWS) < 0.1)) % 3, *causes) == "table"
    x, differ = random.normal(size=ROWS), causes[0] % 2 != causes[1] % 2
    assert winner(x + 3 * differ + random.logistic(size=ROWS) > 1.5, x, *causes[:2]) == "tilted_table"


@pytest.mark.parametrize("rows", [ROWS, 200_000])
def test_only_noise_that_is_not_gaussian_earns_a_gain(random, rows):
    x = random.normal(size=rows)
    for noise, negentropy in (
        (random.normal(size=rows), 0),
        (random.uniform(-2, 2, rows), np.log(np.pi * np.e / 6) / 2),
    ):
        beyond = (gains(x + noise, x)["curves"] - least_squares_gain(x + noise, x)) / rows
        assert beyond == pytest.approx(negentropy, abs=0.04 if negentropy else 2e-5)
