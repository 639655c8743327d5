import numpy as np
import pytest
from scipy import interpolate, stats

from orienteer.statistics import elementary
from orienteer.statistics.counting import categories_of
from orienteer.statistics.describing import features_of
from orienteer.statistics.expansions import Curves
from orienteer.statistics.features import SAMPLE_ROWS
from orienteer.statistics.independence import criterion_for, independent
from orienteer.statistics.misfit import MISFIT, Misfits
from orienteer.statistics.normal import normal_scores
from orienteer.statistics.observations import new_scratch, observe
from orienteer.statistics.sampling import sampled_rows
from orienteer.statistics.scales import on_best_scale
from orienteer.tables import Column

ROWS = 3000


def columns_of(*values):
    return [
        Column(str(at), "numeric", x)
        if x.dtype == float
        else Column(str(at), "categorical", x.astype(np.uint8), ("s",) * (int(x.max()) + 1))
        for at, x in enumerate(values)
    ]


def observed(*values):
    return observe(columns_of(*values), len(values[0]))


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


def test_the_vector_functions_agree_with_the_libraries():
    for x in np.linspace(-40, 40, 201):
        assert elementary.exp(x) == pytest.approx(np.exp(x), rel=3e-7)
        assert elementary.log(np.exp(x)) == pytest.approx(x, abs=1e-7)
        assert elementary.normal_tail(x / 5) == pytest.approx(
            (stats.norm.pdf(x / 5), stats.norm.sf(abs(x / 5))), abs=2e-7
        )


def test_the_mixed_test_rejects_at_its_level():
    random, rejected = np.random.default_rng(0), 0
    for _ in range(600):
        z = random.normal(size=100)
        x, y = np.digitize(z + random.normal(size=100), [-0.5, 0.5]), z + random.normal(size=100)
        data = observed(x, y, z)
        rejected += not independent(data, new_scratch(data), criterion_for("g2", 0.05), 0, 1, np.array([2]))
    assert 15 <= rejected <= 45


def test_products_and_counts_are_ranked_and_skewed_sums_are_not(random):
    products = columns_of(*np.exp(random.normal(size=(5, ROWS)).cumsum(0)))
    assert on_best_scale(products).scales == dict.fromkeys("01234", "ranks")
    sums = columns_of(*random.exponential(size=(5, ROWS)).cumsum(0), random.poisson(5, ROWS).astype(float))
    assert on_best_scale(sums).scales == {"5": "ranks"}


def test_equal_values_get_the_mean_of_their_normal_scores(random):
    values = random.poisson(2, ROWS).astype(float)
    untied = stats.norm.ppf((stats.rankdata(values, "ordinal") - 0.5) / ROWS)
    for value in range(6):
        assert normal_scores(values)[values == value] == pytest.approx(
            untied[values == value].mean(), abs=0.01
        )


def test_slips_are_missing_while_long_tails_and_explained_extremes_stay(random):
    plain, rare = random.normal(size=ROWS), random.random(ROWS) < 0.01
    plain[[3, 4]] = 80, -1e6
    amounts, heaped = (
        random.lognormal(0, 1.5, ROWS),
        np.where(random.random(ROWS) < 0.9, 0, random.lognormal(size=ROWS)),
    )
    scaled = on_best_scale(columns_of(plain, amounts, heaped, random.normal(size=ROWS) + 500 * rare, rare))
    assert [np.flatnonzero(np.isnan(column.values)).tolist() for column in scaled.columns[:4]] == [
        [3, 4],
        [],
        [],
        [],
    ]
    assert len(scaled.warnings) == 1
    assert "2 cells" in scaled.warnings[0]


def test_only_a_mechanism_outside_the_model_is_a_misfit(random):
    x, w, noise = random.normal(size=(3, ROWS))
    dag = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
    fitting = Misfits(observed(x, w, x**2 + w + np.exp(x / 2) * noise))
    assert fitting.evidence(2, dag[:, 2]) < MISFIT
    assert not fitting.mostly_misfit(dag)
    for effect in (x + w + x * w + noise, x + np.sign(x) * (random.exponential(size=ROWS) - 1)):
        misfits = Misfits(observed(x, w, effect))
        assert misfits.evidence(2, dag[:, 2]) > 10
        assert misfits.mostly_misfit(dag)


def test_the_order_of_shuffled_labels_is_found_from_a_neighbour_and_none_in_noise(random):
    latent, labels = random.normal(size=ROWS), random.permutation(8)
    graded = [
        np.digitize(latent + 0.5 * random.normal(size=ROWS), np.linspace(-1.5, 1.5, 7)) for _ in range(2)
    ]
    codes = np.array([labels[graded[0]], graded[1], random.integers(0, 8, ROWS)], np.uint8)
    features = features_of(columns_of(*codes), categories_of(codes, np.full(3, 8)))
    orders = features.bounds[:, 0, :8].argsort().tolist()
    assert orders[0] in (labels.tolist(), labels[::-1].tolist())
    assert orders[1] == list(range(8))
    assert features.graded.tolist() == [True, True, False]


def test_curves_are_uncorrelated_and_span_a_heap_and_a_natural_spline(random):
    values = np.where(random.random(ROWS) < 0.2, 0, 1e6 + random.gamma(2, 1e5, ROWS))
    lines = Curves(np.sort(values), 30)(values)
    assert lines @ lines.T / ROWS == pytest.approx(np.eye(7), abs=1e-6)
    rest = np.sort(values[values > 0])
    knots = rest[(np.array([0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]) * len(rest)).astype(int)]
    spline = interpolate.CubicSpline(knots, random.normal(size=7), bc_type="natural")
    inside = values.clip(knots[0], knots[-1])
    target = spline(inside) + spline(inside, 1) * (values - inside) + 3 * (values == 0)
    assert ((lines @ target / ROWS) ** 2).sum() == pytest.approx(target.var(), rel=1e-6)


@pytest.mark.parametrize("rows", [ROWS, 60_000])
def test_the_gram_matrix_of_rows_is_their_correlation_and_is_exact_for_plain_features(random, rows):
    x, group = random.gamma(2, size=rows), random.integers(0, 4, rows)
    y = x + group + 1e-4 * random.normal(size=rows)
    features = observed(x, group, y).features
    picked = sampled_rows(rows, SAMPLE_ROWS)
    curves = [Curves(np.sort(number[picked]), 30)(number) for number in (x, y)]
    lines = np.concatenate([curves[0], features.of_state[features.owner == 1][:, group], curves[1]])
    expected, plain = np.corrcoef(lines), np.r_[0, features.first[1] : features.first[2] + 1]
    assert features.gram[: len(lines)] == pytest.approx(expected, abs=1e-5)
    assert features.gram[np.ix_(plain, plain)] == pytest.approx(expected[np.ix_(plain, plain)], abs=1e-11)
    assert features.sample == pytest.approx(stats.zscore(lines[:, picked], axis=1), abs=1e-3)


def test_the_gram_matrix_from_counts_is_that_of_the_rows(random):
    shared = random.integers(0, 3, ROWS)
    codes = np.array([(shared + random.geometric(0.5, ROWS)) % states for states in (2, 3, 7, 5)], np.uint8)
    features = features_of(columns_of(*codes), categories_of(codes, np.array([2, 3, 7, 5])))
    lines = [features.of_state[at][codes[owner]] for at, owner in enumerate(features.owner)]
    commonest = codes[2] == np.bincount(codes[2]).argmax()
    expected = np.corrcoef([*lines, commonest])[:, :-1]
    assert features.gram[: len(lines)] == pytest.approx(expected[:-1], abs=1e-6)
    assert features.gram[features.first_class[2]] == pytest.approx(expected[-1], abs=1e-6)
