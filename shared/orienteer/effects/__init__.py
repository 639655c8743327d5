"""By how much a cause moves an outcome: in the outcome's own units, with an interval.

The graph says which columns to adjust for (`identification`), and the figure comes from the raw columns
(`estimation`), so no bins are involved.
"""

from orienteer.effects.contrasts import effect
from orienteer.effects.ranking import drivers
from orienteer.effects.replies import Drivers, Effect

__all__ = ["Drivers", "Effect", "drivers", "effect"]
