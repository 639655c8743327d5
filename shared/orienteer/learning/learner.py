"""What a method of learning must provide."""

from typing import Protocol, TypeVar

from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.study import Study
from orienteer.progress import Progress

Found = TypeVar("Found")


class Learner(Protocol[Found]):
    """Each phase refines the state, which may be stored between phases and taken up by another worker."""

    @property
    def State(self) -> type[Found]:
        """A dataclass of arrays and numbers."""

    def skeleton(self, study: Study, progress: Progress) -> Found:
        """Find the pairs that may be linked."""

    def orientation(self, study: Study, state: Found, progress: Progress) -> Found:
        """Give them first directions."""

    def scoring(self, study: Study, state: Found, progress: Progress) -> Found:
        """Improve the DAG by its score."""

    def find(self, study: Study, state: Found, answered: Knowledge, progress: Progress) -> Finding:
        """Conclude, given the study's knowledge together with the answers so far."""
