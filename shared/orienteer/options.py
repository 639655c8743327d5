"""The options of learning, each declared once.

A declaration gives the library its keyword, the API its field and its line in the OpenAPI document, and the
command line its flag. Forms read `OptionsSchema().fields`.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

from marshmallow import fields
from marshmallow.validate import OneOf, Range

from orienteer.tables.choices import Choices, ChoicesSchema
from orienteer.validation import load

METHODS = ("search", "paper")
TESTS = ("g2", "chi2", "g2-adjusted", "chi2-adjusted")
MAX_RESAMPLES = 1000


def option(check: fields.Field[Any], default: Any, description: str) -> Any:
    check.load_default, check.allow_none = default, default is None
    check.metadata = {"description": description}
    return dataclasses.field(default=default, metadata={"check": check})


def _whole(most: int) -> fields.Integer:
    return fields.Integer(strict=True, validate=Range(0, most))


def _one_of(*choices: str) -> fields.String:
    return fields.String(validate=OneOf(choices))


@dataclasses.dataclass(frozen=True)
class Options:
    method: str = option(_one_of(*METHODS), "search", "The learner.")
    alpha: float | None = option(
        fields.Float(validate=Range(1e-12, 0.5)),
        None,
        "The level of the independence tests. By default it is 0.05, or 10 / columns if that is less.",
    )
    test: str = option(_one_of(*TESTS), "g2", "The independence test for categories.")
    max_depth: int | None = option(
        _whole(100), None, "The most variables that an independence test may condition on."
    )
    seed: int = option(_whole(2**53), 0, "The same seed gives the same graph.")
    resamples: int = option(
        _whole(MAX_RESAMPLES),
        0,
        "How many times to learn again from a part of the rows, to measure confidence.",
    )
    threshold: float = option(
        fields.Float(validate=Range(0, 1, error="Must be between 0 and 1, not {input}.")),
        0.6,
        "The least belief that orients an edge which the data leave undirected.",
    )
    numeric: str = option(
        _one_of("continuous", "binned"),
        "continuous",
        "Whether numeric columns are used as they are, or cut into three bins by quantile.",
    )
    choices: Choices = dataclasses.field(default_factory=Choices)
    """The options about the table's columns, which `tables.choices` declares."""

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "Options":
        """Raises InputError, naming the option, if one is unknown or out of range."""
        loaded = load(_SCHEMA, given)
        return cls(**{name: loaded[name] for name in _OWN}, choices=Choices.of(loaded))


_OWN = {part.name: part.metadata["check"] for part in dataclasses.fields(Options) if part.metadata}


class OptionsSchema(ChoicesSchema):
    class Meta:
        include = _OWN


_SCHEMA = OptionsSchema()
