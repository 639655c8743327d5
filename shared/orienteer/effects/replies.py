"""What `effect` and `drivers` give back. The keys are those of the JSON."""

from typing import TypedDict

MAX_STEPS = 100

Level = str | float
"""A state's name, or a number."""


class Case(TypedDict):
    """One way that the doubtful links could run."""

    arcs: list[list[str]]
    """What it assumes, as [cause, effect]."""
    hidden_cause: bool
    """Whether something outside the table then makes the effect unknowable."""
    chance: float
    estimate: float | None
    interval: list[float] | None
    adjusted_for: list[str]


class Point(TypedDict):
    value: float
    estimate: float
    """The change in the outcome if the cause goes from the first of `values` to this one."""
    interval: list[float]


class Effect(TypedDict):
    cause: str
    outcome: str
    values: list[Level]
    state: str | None
    """The state whose chance is meant, or None if the outcome is a number."""
    steps: int
    estimate: float | None
    interval: list[float] | None
    means: list[float] | None
    """The outcome's mean, or the state's chance, under each of `values`."""
    unadjusted: float | None
    adjusted_for: list[str]
    rows: int
    narrowed: bool
    """Whether the estimate is only for the rows that could have had either value."""
    robustness: float | None
    """The share of what is unexplained, in both cause and outcome, that a hidden cause needs to undo it."""
    settled: bool
    cases: list[Case]
    ask: list[str] | None
    question: str | None
    curve: list[Point]
    summary: str
    warnings: list[str]


class Drivers(TypedDict):
    outcome: str
    state: str | None
    drivers: list[Effect]
    warnings: list[str]
