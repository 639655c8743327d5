"""Which links changed between two runs, and whether the data changed or only the sample."""

from orienteer.changes.verdicts import changes

__all__ = ["changes"]
