"""Replies that several routes give: a file to save, and a record that has just been made."""

from io import BytesIO

from flask import Response, request, send_file

from orienteer.json_types import Json

Made = tuple[Json, int, dict[str, str]]


def attachment(content: bytes, media_type: str, name: str) -> Response:
    response = send_file(BytesIO(content), media_type, as_attachment=True, download_name=name)
    response.cache_control.no_store = True
    return response


def dataset_made(dataset: Json) -> Made:
    return dataset, 201, {"Location": f"{request.script_root}/v1/datasets/{dataset['id']}"}


def job_accepted(job: Json) -> Made:
    return job, 202, {"Location": f"{request.script_root}/v1/jobs/{job['id']}"}
