from itertools import product

import numpy as np
import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.partitions import (
    Neighbourhoods,
    bell,
    covers,
    distance,
    enumerate_partitions,
    join,
    meet,
    partition,
    refines,
    stirling_numbers,
)
from tests.partitions import slow


def test_the_papers_meet_and_join():
    assert str(meet("1|234", "3|124")) == "1|24|3"
    assert str(join("1|234", "3|124")) == "1234"


@pytest.mark.parametrize(
    "written",
    [
        "234|1",
        "1 | 2, 3, 4",
        [[4, 2, 3], [1]],
        [{"1"}, {"2", "3", "4"}],
        [7, -1, -1, -1],
        ["a\0b", "a\0c", "a\0c", "a\0c"],
        [1, "1", "1", "1"],
        [10**30, 0.5, 0.5, 0.5],
        np.array([-128, 127, 127, 127], np.int8),
        np.array([2**63, 5, 5, 5], np.uint64),
        np.array([3, 1, 1, 1], np.uint8),
        pd.Series(list("xyyy"), dtype="category"),
        pd.Series([5, 6, 6, 6], index=[9, 8, 7, 6]),
    ],
)
def test_every_notation_gives_the_same_partition(written):
    assert partition(written) == partition("1|234")
    assert distance(written, [1, 2, 2, 2]) == 0


def test_text_with_long_items_reads_back():
    wide = partition([[1, 10], [2], [11]])
    assert str(wide) == "1,10|2|11"
    assert partition(str(wide)) == wide
    singletons = partition([["ab"], ["cd"]])
    assert partition(str(singletons)) == singletons


@pytest.mark.parametrize(
    ("a", "b", "field", "cause"),
    [
        ([["x", "y"], ["y"]], "12", "a", "blocks 1 and 2 overlap: item 'y'"),
        ("12", "11|2", "b", "block 1 repeats"),
        ("12|3", "12|4", "b", "lacks '3' and adds '4'"),
        ([1, 1, 2], [1, 1], "b", "has 2 against 3"),
        ("1||2", "12", "a", "Block 2 of a is empty"),
        ([1, None], "12", "a", "Item 2 of a has no label"),
        ("12", np.array([np.nan, 1]), "b", "Item 1 of b has no label"),
        ([1, [2]], "12", "a", "mixes labels with blocks"),
        ([[1], 2], "12", "a", "mixes labels with blocks"),
        ([], [], "a", "must be a list"),
    ],
)
def test_what_is_no_partition_is_refused_by_name(a, b, field, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        distance(a, b)
    assert refusal.value.field == field


def test_order_and_covering_follow_their_definitions():
    every = slow.all_partitions(4)
    for a, b in product(every, repeat=2):
        between = [c for c in every if slow.is_below(a, c) and slow.is_below(c, b)]
        assert refines(a, b) == slow.is_below(a, b)
        assert covers(b, a) == (len(between) == 2)


@pytest.mark.parametrize("seed", range(30))
def test_lattice_laws(seed):
    random = np.random.default_rng(seed)
    n = random.integers(1, 60)
    a, b, c = (partition(random.integers(0, random.integers(1, 2 * n + 1), n)) for _ in range(3))
    for operation, dual in ((meet, join), (join, meet)):
        assert operation(a, a) == a
        assert operation(a, b) == operation(b, a)
        assert operation(operation(a, b), c) == operation(a, operation(b, c))
        assert operation(a, dual(a, b)) == a
    assert slow.is_below(meet(a, b).blocks, a.blocks)
    assert slow.is_below(a.blocks, join(a, b).blocks)


@pytest.mark.parametrize("n", range(1, 8))
def test_enumeration_and_counts_agree_with_recursion(n):
    every, listed = slow.all_partitions(n), enumerate_partitions(n)
    assert len(listed) == len(every) == bell(n)
    assert set(listed) == set(map(partition, every))
    assert stirling_numbers(n) == tuple(sum(len(blocks) == k for blocks in every) for k in range(n + 1))
    assert enumerate_partitions(n, offset=3, limit=5) == listed[3:8]


def test_large_counts_are_exact():
    assert bell(0) == 1
    assert bell(25) == 4_638_590_332_229_999_353
    assert str(enumerate_partitions(12, offset=bell(12) - 1)[0]).count("|") == 11


def test_shells_around_the_papers_base():
    assert Neighbourhoods("1|234", "rank").sizes.tolist() == [1, 4, 7, 3]
    around = Neighbourhoods("1|234")
    assert around.radii == pytest.approx([0, 0.688721876, 0.811278124, 1.188721876, 1.377443751, 1.688721876])
    assert around.sizes.tolist() == [1, 3, 1, 4, 3, 3]
    assert set(map(str, around.members(1))) == {"1|2|34", "1|23|4", "1|24|3"}
    assert around.members(3, offset=1, limit=2) == around.members(3)[1:3]


@pytest.mark.parametrize("call", [lambda: enumerate_partitions(13), lambda: Neighbourhoods([0] * 500)])
def test_too_many_items_are_refused_with_the_limit_and_the_alternative(call):
    with pytest.raises(InputError, match=r"limit is 12 items.*Sample instead"):
        call()
