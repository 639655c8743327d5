"""Fields for text that is stored in a column of its own. PostgreSQL cannot hold every character."""

from typing import Any

from marshmallow import fields, validate


def line_of_text(longest: int, **options: Any) -> fields.String:
    one_line = validate.Regexp(r"^[^\x00-\x1f]*\Z", error="Must not hold control characters.")
    return fields.String(validate=[validate.Length(max=longest), one_line], **options)
