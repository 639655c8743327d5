"""Joins what was learned within units to what was learned between them, from a row for each."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from orienteer.graphs.result import Ends, Result

Record = TypeVar("Record", bound=Ends)


def with_traits(within: Result, between: Result, traits: Iterable[str]) -> Result:
    """Whatever involves a trait comes from `between`, and the rest from `within`.

    Between units, links among the usual values of other variables may be due to any lasting difference. They
    only serve to tell a trait's direct links from those that run through them.
    """
    lasting = set(traits)

    def joined(inside: list[Record], across: list[Record]) -> list[Record]:
        records = [each for each in inside if lasting.isdisjoint((each["from"], each["to"]))]
        return records + [each for each in across if not lasting.isdisjoint((each["from"], each["to"]))]

    factors = [each for each in between.hidden_factors if lasting.issuperset(each["variables"])]
    return replace(
        within,
        edges=sorted(joined(within.edges, between.edges), key=lambda edge: (edge["from"], edge["to"])),
        dag=sorted(
            [arc for arc in within.dag if lasting.isdisjoint(arc)]
            + [arc for arc in between.dag if not lasting.isdisjoint(arc)]
        ),
        likely_missing=joined(within.likely_missing, between.likely_missing),
        hidden_factors=within.hidden_factors + factors,
        conflicts=joined(within.conflicts, between.conflicts),
        disagreements=joined(within.disagreements, between.disagreements),
        claims=[
            inside if lasting.isdisjoint(inside["variables"]) else across
            for inside, across in zip(within.claims, between.claims, strict=True)
        ],
    )
