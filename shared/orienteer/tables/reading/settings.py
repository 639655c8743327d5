"""What a user can say about how a file is to be read. Each option is declared here alone."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from marshmallow import ValidationError, fields
from marshmallow.validate import Length, OneOf, Range

from orienteer.tables.choices import CorrectionsSchema, Missing, column_name
from orienteer.tables.limits import HEAD_ROWS, MAX_COLUMNS
from orienteer.validation import about


def _require_encoding(name: str) -> None:
    try:
        "text".encode(name)
        codecs.getincrementaldecoder(name)
    except (LookupError, ValueError):
        raise ValidationError("Not a known encoding. Examples are utf-8, cp1250 and shift_jis.") from None


class ReadingSchema(CorrectionsSchema):
    header_row = fields.Integer(
        load_default=None,
        validate=Range(0, HEAD_ROWS // 2),
        **about("The row that holds the names, counted from 1, or 0 if none does. Found by default."),
    )
    names = fields.List(
        column_name(),
        load_default=None,
        validate=Length(1, MAX_COLUMNS),
        **about("Names for the columns of a file with no header. With `header_row`, they replace that row."),
    )
    encoding = fields.String(
        load_default=None,
        validate=_require_encoding,
        **about("The text's encoding, where it is not UTF-8, UTF-16 or Windows-1252."),
    )
    sheet = column_name(load_default=None, **about("The sheet of a workbook. The largest, by default."))
    decimal = fields.String(
        load_default=None, validate=OneOf((".", ",")), **about("The decimal mark. Found by default.")
    )


@dataclass(frozen=True)
class Settings:
    """What ReadingSchema loads."""

    header_row: int | None = None
    names: Sequence[str] | None = None
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    kinds: Mapping[str, str] | None = None
    missing: Missing | None = None
