import doctest
import inspect

import pytest

from orienteer import changes, partitions

SHOWN = [changes.changes, *(getattr(partitions, name) for name in partitions.__all__)]


@pytest.mark.parametrize("module", sorted({each.__module__ for each in SHOWN}))
def test_the_examples_in_docstrings_hold(module):
    found = next(inspect.getmodule(each) for each in SHOWN if each.__module__ == module)
    assert doctest.testmod(found).failed == 0
