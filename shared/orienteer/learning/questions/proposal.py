"""A question that might be asked, with variables still as numbers."""

from dataclasses import dataclass

from orienteer.learning.questions.asking import Kind


@dataclass(frozen=True)
class Proposal:
    kind: Kind
    variables: tuple[int, ...]
    gain: float
    """The errors that a true answer is expected to remove, across the whole graph."""
    reason: str
