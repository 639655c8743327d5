"""What a user can say about how a table's columns are to be used. Each option is declared here alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import fields as fields_of
from typing import Any, Literal, Self

from marshmallow import Schema, ValidationError, fields
from marshmallow.validate import Length, OneOf, Range

from orienteer.tables.limits import MAX_LAG, MAX_MISSING_CODES, MAX_NAME_LENGTH, MAX_STATES
from orienteer.validation import about

Missing = Sequence[str | float] | Mapping[str, Sequence[str | float]]


def column_name(**options: Any) -> fields.String:
    return fields.String(validate=Length(1, MAX_NAME_LENGTH), **options)


class Bins(fields.Field[int | list[float]]):
    """A number of bins, or the values to cut at."""

    def __init__(self) -> None:
        count = {"type": "integer", "minimum": 2, "maximum": MAX_STATES}
        cuts = {"type": "array", "items": {"type": "number"}, "minItems": 1, "maxItems": MAX_STATES - 1}
        super().__init__(metadata={"oneOf": [count, cuts]})

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, list | tuple):
            return fields.List(fields.Float(), validate=Length(1, MAX_STATES - 1)).deserialize(value)
        return fields.Integer(strict=True, validate=Range(2, MAX_STATES)).deserialize(value)


class MissingValues(fields.Field[Missing]):
    """A list of values for all columns, or such a list for each of some columns."""

    def __init__(self) -> None:
        values = {"type": "array", "items": {"oneOf": [{"type": "string"}, {"type": "number"}]}}
        metadata = {
            "oneOf": [values, {"type": "object", "additionalProperties": values}],
            "description": "Values that stand for a missing cell, for all columns or by column. "
            "An empty list keeps even codes such as -999.",
        }
        super().__init__(load_default=None, metadata=metadata)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, Mapping):
            return {column_name().deserialize(name): self._values(each) for name, each in value.items()}
        return self._values(value)

    @staticmethod
    def _values(given: Any) -> list[str | float]:
        values = list(given) if isinstance(given, list | tuple | set) else [given]
        if len(values) > MAX_MISSING_CODES:
            raise ValidationError(f"Give at most {MAX_MISSING_CODES} values.")
        text = fields.String(validate=Length(max=MAX_NAME_LENGTH))
        return [(text if isinstance(each, str) else fields.Float()).deserialize(each) for each in values]


class Role(fields.Field[str | bool]):
    """The column that plays a part, or false for none."""

    def __init__(self, description: str, may_be_true: bool = False) -> None:
        switch = {"type": "boolean"} | ({} if may_be_true else {"enum": [False]})
        text = f"{description} Found by default; false for none."
        super().__init__(
            load_default=None, metadata={"oneOf": [{"type": "string"}, switch], "description": text}
        )
        self.may_be_true = may_be_true

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return (
            value
            if value is False or (value is True and self.may_be_true)
            else column_name().deserialize(value)
        )


class CorrectionsSchema(Schema):
    """Corrections that can be made as a file is read, or for one job."""

    kinds = fields.Dict(
        column_name(),
        fields.String(validate=OneOf(("categorical", "numeric"))),
        load_default=None,
        **about("Overrides how columns were read."),
    )
    missing = MissingValues()


class ChoicesSchema(CorrectionsSchema):
    columns = fields.List(column_name(), load_default=None, **about("The columns to use. All, by default."))
    bins = fields.Dict(
        column_name(), Bins(), load_default=None, **about("Makes numeric columns categorical.")
    )
    count = Role("The column that says how many cases a row stands for.")
    unit = Role("The column that says whose row it is, where each has several.")
    time = Role("The column that orders the rows, or true for their own order.", may_be_true=True)
    max_lag = fields.Integer(
        load_default=None,
        strict=True,
        validate=Range(0, MAX_LAG),
        **about("The longest delay to look for, in steps of time. Found by default."),
    )


@dataclass(frozen=True)
class Choices:
    """What ChoicesSchema loads."""

    columns: Sequence[str] | None = None
    kinds: Mapping[str, str] | None = None
    bins: Mapping[str, int | Sequence[float]] | None = None
    missing: Missing | None = None
    count: str | Literal[False] | None = None
    unit: str | Literal[False] | None = None
    time: str | bool | None = None
    max_lag: int | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """The choices among a job's options."""
        return cls(**{field.name: options[field.name] for field in fields_of(cls) if field.name in options})

    @property
    def roles(self) -> dict[str, str]:
        """The columns that are named as count, unit and time."""
        roles = {"count": self.count, "unit": self.unit, "time": self.time}
        return {option: name for option, name in roles.items() if isinstance(name, str)}

    def named(self) -> list[tuple[str, str]]:
        """Each option that names a column, with that column."""
        by_column = self.missing if isinstance(self.missing, Mapping) else None
        options = {"columns": self.columns, "kinds": self.kinds, "bins": self.bins, "missing": by_column}
        named = [(option, name) for option, names in options.items() for name in names or ()]
        return [*named, *self.roles.items()]
