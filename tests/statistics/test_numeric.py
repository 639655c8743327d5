import numpy as np
import pytest
from scipy import optimize, special

from orienteer.statistics.adaptive_score import additive_score, close_score, prepare_family
from orienteer.statistics.classic_score import classic_score
from orienteer.statistics.counting import NO_VARIABLE
from orienteer.statistics.dirichlet import priors_for, table_gain
from orienteer.statistics.independence import criterion_for, independent
from orienteer.statistics.interactions import interaction_gain
from orienteer.statistics.misfit import temperature_for
from orienteer.statistics.observations import new_scratch, observe
from orienteer.statistics.scales import on_best_scale
from orienteer.tables import Column

ROWS = 3000
PRICE = np.log(ROWS) / 2


def columns_of(*values):
    return [
        Column("", "numeric", x)
        if x.dtype == float
        else Column("", "categorical", x.astype(np.uint8), ("s",) * (int(x.max()) + 1))
        for x in values
    ]


def observed(*values):
    data = observe(columns_of(*values), len(values[0]))
    return data, new_scratch(data)


def least_squares_gain(target, *predictors):
    design = np.column_stack([np.ones(len(target)), *predictors])
    residuals = target - design @ np.linalg.lstsq(design, target)[0]
    return -len(target) / 2 * np.log(residuals.var() / target.var()) - (design.shape[1] - 1) * PRICE


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


def test_the_gaussian_score_is_that_of_least_squares_even_far_from_zero(random):
    x, group = 1e9 + random.normal(size=ROWS), random.integers(0, 3, ROWS)
    y = (x - 1e9) + group**2 + random.normal(size=ROWS)
    expected = least_squares_gain(y, x - 1e9, group == 1, group == 2)
    assert classic_score(*observed(y, x, group), 0, np.array([1, 2])) == pytest.approx(expected)


def test_interactions_are_a_line_for_each_category(random):
    x, group = random.normal(size=ROWS), random.integers(0, 3, ROWS)
    y = x * (group - 1) + random.normal(size=ROWS)
    expected = least_squares_gain(y, group == 1, group == 2, *(x * (group == g) for g in range(3)))
    assert interaction_gain(*observed(y, x, group), 0, np.array([1, 2])) == pytest.approx(expected, abs=0.01)


def test_a_category_scores_as_logistic_regression_would(random):
    x, group = random.normal(size=ROWS), random.integers(0, 2, ROWS)
    y = (x + group + random.logistic(size=ROWS) > 0.5).astype(int)

    def loss(slopes):
        return -special.log_expit((2 * y - 1) * (slopes[0] + slopes[1] * x + slopes[2] * group)).sum()

    gain = loss([special.logit(y.mean()), 0, 0]) - optimize.minimize(loss, np.zeros(3)).fun
    assert close_score(*observed(y, x, group), 0, np.array([1, 2])) == pytest.approx(gain - 2 * PRICE, abs=1)


def test_only_noise_that_is_not_gaussian_earns_a_gain(random):
    data, scratch = observed(random.normal(size=ROWS), random.uniform(size=ROWS))
    no_parents = np.zeros(0, np.int64)
    assert close_score(data, scratch, 0, no_parents) == 0
    assert close_score(data, scratch, 1, no_parents) / ROWS == pytest.approx(
        np.log(np.pi * np.e / 6) / 2, abs=0.04
    )


def test_the_mixed_test_rejects_at_its_level():
    random, rejected = np.random.default_rng(0), 0
    for _ in range(600):
        z = random.normal(size=100)
        x, y = np.digitize(z + random.normal(size=100), [-0.5, 0.5]), z + random.normal(size=100)
        rejected += not independent(*observed(x, y, z), criterion_for("g2", 0.05), 0, 1, np.array([2]))
    assert 15 <= rejected <= 45


def test_products_are_ranked_and_skewed_sums_are_not(random):
    products = columns_of(*np.exp(random.normal(size=(5, ROWS)).cumsum(0)))
    sums = columns_of(*random.exponential(size=(5, ROWS)).cumsum(0))
    assert np.abs(on_best_scale(products)[4].values).max() < 4
    assert on_best_scale(sums)[4] is sums[4]


def test_only_a_misfit_raises_the_temperature(random):
    x, noise = random.normal(size=(2, ROWS))
    parents = np.array([[False, False], [True, False]])
    assert temperature_for(observed(x, x**2 + np.exp(x / 2) * noise)[0], parents) < 2
    skewed_by_parent = x + np.sign(x) * (random.exponential(size=ROWS) - 1)
    assert temperature_for(observed(x, skewed_by_parent)[0], parents) > 10


def test_effects_that_add_up_beat_a_wide_table_and_those_that_interact_do_not(random):
    causes, parents = random.integers(0, 5, (3, ROWS)), np.arange(1, 4)
    adding = np.digitize(causes.sum(0) + 2 * random.logistic(size=ROWS), [4, 8])
    for effect, wins in ((adding, True), (causes.sum(0) % 3, False)):
        data = observe(columns_of(effect, *causes), ROWS, additive=True)
        scratch = new_scratch(data)
        priors = priors_for(data, scratch)
        prepare_family(data, scratch, 0, parents)
        table = table_gain(data, scratch, priors, 0, NO_VARIABLE)
        assert (additive_score(data, scratch, 0, parents, table) > table) == wins
