"""Routes for tables."""

import json
from typing import Any

from flask import g, request
from flask_smorest import Blueprint
from marshmallow import fields

from orienteer.api.openapi import IDEMPOTENCY_KEY, idempotency_key, replies
from orienteer.api.schemas import CascadeQuery, DatasetSchema, PageQuery, UploadQuery, list_of
from orienteer.errors import InputError
from orienteer.json_types import Json
from orienteer.store import datasets
from orienteer.tables.reading.settings import ReadingSchema
from orienteer.validation import about
from orienteer.web import limits
from orienteer.web.responses import Made, dataset_made

blueprint = Blueprint("datasets", __name__, url_prefix="/v1/datasets", description="Tables to learn from.")

_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {
    "multipart/form-data": {
        "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
    },
    "application/octet-stream": {"schema": _FILE},
}


class ReadingQuery(UploadQuery):
    reading = fields.String(**about('How to read it, as JSON like `{"header_row": 3}`. See `/readings`.'))


@blueprint.post("")
@blueprint.doc(requestBody={"required": True, "content": _UPLOAD}, parameters=[IDEMPOTENCY_KEY])
@blueprint.arguments(ReadingQuery, location="query", as_kwargs=True)
@replies(201, DatasetSchema)
def upload(name: str | None = None, reading: str = "{}") -> Made:
    """Upload a table

    CSV, a workbook, Parquet, JSON Lines, Stata, SPSS, SAS or ARFF, as the body or as the form field `file`.
    """
    try:
        options = {**json.loads(reading)}
    except (ValueError, TypeError, RecursionError):
        raise InputError("reading must be a JSON object.", "reading") from None
    with limits.upload(g.tenant):
        if request.mimetype != "multipart/form-data":
            stream = request.stream
        elif "file" in request.files:
            stream, name = request.files["file"].stream, name or request.files["file"].filename
        else:
            raise InputError("The form has no file in a field named 'file'.", "file")
        dataset = datasets.create(g.tenant, stream, name, idempotency_key(), options)
    return dataset_made(dataset)


@blueprint.post("/<dataset_id>/readings")
@blueprint.doc(parameters=[IDEMPOTENCY_KEY])
@blueprint.arguments(ReadingSchema)
@replies(201, DatasetSchema)
def read_again(options: Json, dataset_id: str) -> Made:
    """Make a new dataset by reading this one's file in another way"""
    return dataset_made(datasets.read_again(g.tenant, dataset_id, options, idempotency_key()))


@blueprint.get("")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@replies(200, list_of(DatasetSchema, paged=True))
def page(**query: Any) -> Json:
    """List datasets, newest first"""
    return datasets.page(g.tenant, **query)


@blueprint.get("/<dataset_id>")
@replies(200, DatasetSchema)
def get(dataset_id: str) -> Json:
    """See how a table was read"""
    return datasets.get(g.tenant, dataset_id)


@blueprint.delete("/<dataset_id>")
@blueprint.arguments(CascadeQuery, location="query", as_kwargs=True)
@blueprint.response(204)
def delete(dataset_id: str, cascade: bool) -> None:
    """Delete a dataset for good"""
    datasets.delete(g.tenant, dataset_id, cascade)
