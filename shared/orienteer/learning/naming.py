"""From the names that people use to the numbers of a study's columns, and back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from orienteer.tables import Plan


@dataclass(frozen=True)
class Naming:
    names: Sequence[str]
    """One for each column that is learned from."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """For a column that was merged into a variable, that variable."""
    past: Mapping[int, tuple[str, int]] = field(default_factory=dict)
    """For a column that holds a variable's past, that variable and the lag. Nothing causes these."""
    context: frozenset[int] = frozenset()
    """Columns such as the season, which are allowed for, caused by nothing, and never reported."""
    earliest: frozenset[int] = frozenset()
    """Variables that only each other can cause, such as the traits of a unit."""
    unused: frozenset[str] = frozenset()
    """The table's other columns. What is said of them is no error, and has no effect."""

    @classmethod
    def of(cls, planned: Plan, columns: Collection[str]) -> "Naming":
        names = planned.table.names
        number = {name: at for at, name in enumerate(names)}
        return cls(
            names,
            {member: each.name for each in planned.recipe.variables for member in each.members},
            {number[name]: source for name, source in planned.past.items()},
            frozenset(number[name] for name in planned.calendar),
            frozenset(number[name] for name in planned.earliest),
            frozenset(columns) - set(names),
        )

    @cached_property
    def present(self) -> list[int]:
        """The columns that are variables of the result."""
        return [at for at in range(len(self.names)) if at not in self.past and at not in self.context]

    def variable(self, column: int) -> tuple[str, int]:
        """The name and the lag."""
        return self.past.get(column) or (self.names[column], 0)

    def comes_first(self, cause: int, effect: int) -> bool:
        """Whether the layout of the table, and no expert, rules out the other direction."""
        return cause in self.earliest and effect not in self.earliest

    def lags(self, name: str) -> Mapping[int, int]:
        """The variable's column at each lag. It is empty if the variable is not learned from."""
        return self._columns.get(self.aliases.get(name, name), {})

    def number(self, name: str, lag: int = 0) -> int | None:
        return self.lags(name).get(lag)

    @cached_property
    def _columns(self) -> dict[str, dict[int, int]]:
        columns: dict[str, dict[int, int]] = {}
        for at in [*self.present, *self.past]:
            name, lag = self.variable(at)
            columns.setdefault(name, {})[lag] = at
        return columns
