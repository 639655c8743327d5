import doctest
import inspect

import pytest

from orienteer import changes, networks, partitions

OFFERED = [getattr(package, name) for package in (changes, networks, partitions) for name in package.__all__]
SHOWN = list(filter(callable, OFFERED))


@pytest.mark.parametrize("module", sorted({each.__module__ for each in SHOWN}))
def test_the_examples_in_docstrings_hold(module):
    found = next(inspect.getmodule(each) for each in SHOWN if each.__module__ == module)
    assert doctest.testmod(found).failed == 0
