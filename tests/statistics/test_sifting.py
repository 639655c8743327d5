import numpy as np
import pytest

from orienteer.statistics.independence import criterion_for, independent, prepare_tests
from orienteer.statistics.observations import new_scratch, observe
from orienteer.statistics.sifting import new_sieve, sift
from orienteer.tables import Column


@pytest.mark.parametrize("rows", [70, 512, 3001, 20_000])
def test_sifting_decides_as_whole_tests_do(rows):
    random = np.random.default_rng(rows)
    shared, columns = random.integers(0, 3, rows), [Column("", "numeric", random.normal(size=rows))]
    for states in (1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7, 11, 32, 40):
        drawn = np.where(
            random.random(rows) < random.random() ** 2, shared, random.geometric(2 / (states + 1), rows)
        )
        found, codes = np.unique(drawn % states, return_inverse=True)
        columns.append(Column("", "categorical", codes.astype(np.uint8), ("state",) * len(found)))
    data, decisions = observe(columns, rows), []
    for _ in range(150):
        x, *others = random.permutation(len(columns))
        given, others = np.split(np.array(others), [random.integers(5)])
        criterion, scratch = criterion_for("g2", random.choice([0.001, 0.05, 0.5])), new_scratch(data)
        prepare_tests(data, scratch, x, given)
        expected = [y for y in others.tolist() if independent(data, scratch, criterion, x, y, given)]
        decisions += [y in expected for y in others]
        sieve = new_sieve(data, scratch, criterion)
        assert others[: sift(sieve, x, given, others)].tolist() == expected
    assert 0.02 < np.mean(decisions) < 0.98
