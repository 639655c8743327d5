"""What the packages' marshmallow schemas share."""

from collections.abc import Mapping
from typing import Any

from marshmallow import Schema, ValidationError

from orienteer.errors import InputError


def about(description: str) -> dict[str, Any]:
    """A field's keywords for its line in the OpenAPI document."""
    return {"metadata": {"description": description}}


def load(schema: Schema, data: object, *path: str) -> Any:
    """The data with its defaults filled in, or an InputError that names the first bad field."""
    try:
        return schema.load(data)  # type: ignore[arg-type]
    except ValidationError as error:
        problems: Any = error.messages
        while isinstance(problems, Mapping):
            key, problems = next(iter(problems.items()))
            path += () if key == "_schema" else (str(key),)
        raise InputError(f"{'.'.join(path)}: {problems[0]}", ".".join(path)) from None
