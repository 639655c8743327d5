import math
from itertools import product

import numpy as np
import pytest

from orienteer.errors import InputError
from orienteer.partitions import (
    distance,
    distance_matrix,
    distances,
    lattice_distance,
    partition,
    point_estimate,
)
from tests.partitions import slow

FUNCTIONS = {"vi": slow.entropy, "rank": slow.rank, "binder": slow.pairs_together}


@pytest.mark.parametrize(("n", "metric"), list(product(range(1, 6), FUNCTIONS)))
def test_distances_are_the_lightest_paths_in_the_hasse_diagram(n, metric):
    every = slow.all_partitions(n)
    paths = slow.lightest_paths(every, FUNCTIONS[metric])
    expected = np.array([[paths[i][j] for j in range(len(every))] for i in range(len(every))])
    np.testing.assert_allclose([[distance(a, b, metric) for b in every] for a in every], expected, atol=1e-12)
    np.testing.assert_allclose(distance_matrix(every, metric), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("function", "order", "modularity", "metric"),
    [
        (slow.pairs_together, "preserving", "supermodular", "binder"),
        (slow.rank, "preserving", "submodular", "rank"),
        (len, "reversing", "supermodular", "rank"),
        (slow.entropy, "reversing", "submodular", "vi"),
    ],
)
def test_proposition_1_holds_in_all_four_cases(function, order, modularity, metric):
    every = slow.all_partitions(5)
    paths = slow.lightest_paths(every, function)
    for (i, a), (j, b) in product(enumerate(every), repeat=2):
        found = lattice_distance(a, b, lambda c: function(c.blocks), order, modularity)
        assert math.isclose(found, paths[i][j], abs_tol=1e-12)
        assert math.isclose(found, distance(a, b, metric), abs_tol=1e-12)


@pytest.mark.parametrize(
    ("order", "modularity"), [("preserving", "supermodular"), ("reversing", "submodular")]
)
def test_a_false_claim_about_the_function_is_refused(order, modularity):
    with pytest.raises(InputError, match="The function is not"):
        lattice_distance("12|34", "13|24", lambda c: slow.rank(c.blocks), order, modularity)


@pytest.mark.parametrize("metric", FUNCTIONS)
@pytest.mark.parametrize("seed", range(20))
def test_metric_laws(seed, metric):
    random = np.random.default_rng(seed)
    n = random.integers(2, 300)
    a, b, c = (random.integers(0, random.choice([2, 6, n]), n) for _ in range(3))
    apart = distance(a, b, metric)
    assert distance(a, random.permutation(n + 6)[a], metric) == 0
    assert (apart > 0) == (partition(a) != partition(b))
    assert apart == pytest.approx(distance(b, a, metric))
    assert apart <= distance(a, c, metric) + distance(c, b, metric) + 1e-9
    assert distances(a, np.array([b, c]), metric) == pytest.approx([apart, distance(a, c, metric)])
    if metric != "rank":
        assert apart == pytest.approx(slow.distance(partition(a).blocks, partition(b).blocks, metric))


def test_many_blocks_need_no_table_of_blocks_by_blocks():
    singletons = np.arange(300_000)
    assert distance(singletons, singletons // 2) == pytest.approx(1)
    assert distance(singletons, singletons * 0, "binder") == math.comb(300_000, 2)
    assert distance(singletons // 2, (singletons + 1) // 2, "rank") == 299_999


@pytest.mark.parametrize("metric", ["vi", "binder"])
@pytest.mark.parametrize("seed", range(8))
def test_the_point_estimate_has_the_least_loss_of_all_partitions(seed, metric):
    random = np.random.default_rng(seed)
    draws = np.where(random.random((25, 6)) < 0.4, random.integers(0, 6, (25, 6)), random.integers(0, 3, 6))
    least = min(distances(blocks, draws, metric).mean() for blocks in slow.all_partitions(6))
    assert distances(point_estimate(draws, metric), draws, metric).mean() == pytest.approx(least)
