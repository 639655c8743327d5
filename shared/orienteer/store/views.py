"""Records as callers and webhook receivers see them. No view holds a webhook's secret."""

from collections.abc import Sequence
from datetime import UTC, datetime

from orienteer.json_types import Json
from orienteer.runtime.settings import settings
from orienteer.store.records import Answer, Dataset, Delivery, Event, Job, Key, Link, Question


def moment(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds") if seconds else None


def _url(job: Job, path: str) -> str:
    return (settings().public_url or job.origin).rstrip("/") + path


def key_view(key: Key) -> Json:
    return {
        "id": key.id,
        "tenant": key.tenant,
        "name": key.name,
        "created_at": moment(key.created_at),
        "revoked_at": moment(key.revoked_at),
    }


def dataset_view(dataset: Dataset) -> Json:
    return {
        "id": dataset.id,
        "name": dataset.name,
        "created_at": moment(dataset.created_at),
        "sha256": dataset.sha256,
        "derived_from": dataset.derived_from,
        **dataset.description,
    }


def job_view(job: Job) -> Json:
    return {
        "id": job.id,
        "name": job.name,
        "kind": job.kind,
        "dataset": job.dataset_id,
        "parent": job.parent_id,
        "status": job.status,
        "phase": job.phase,
        "phases": list(job.outputs),
        "progress": round(job.progress, 3),
        "retrying": job.retrying,
        "error": job.error,
        "created_at": moment(job.created_at),
        "finished_at": moment(job.finished_at),
        "webhook": {"url": job.webhook_url} if job.webhook_url else None,
    }


def question_view(job: Job, question: Question, shown: Sequence[Answer] | None = None) -> Json:
    """With all its answers, or only those `shown`, since an expert does not see the others'."""
    answers = question.answers if shown is None else shown
    first = answers[0] if answers else None
    return {
        "id": question.id,
        "job": job.id,
        "number": question.number,
        "status": question.status,
        "kind": "pair",
        "lag": 0,
        **question.content,
        "callback_url": _url(job, f"/v1/callbacks/{question.token}"),
        "created_at": moment(question.created_at),
        "deadline": moment(question.deadline),
        "answer": first and first.content,
        "answered_at": first and moment(first.created_at),
        "settled": first and first.settled,
        "answers": [answer_view(answer) for answer in answers],
        "answer_count": len(question.answers),
    }


def answer_view(answer: Answer) -> Json:
    return {
        "id": answer.id,
        **answer.content,
        "answered_at": moment(answer.created_at),
        "settled": answer.settled,
    }


def link_view(job: Job, link: Link) -> Json:
    return {
        "id": link.id,
        "job": job.id,
        "expert": link.expert,
        "show_graph": link.show_graph,
        "url": _url(job, f"/expert/{link.token}"),
        "created_at": moment(link.created_at),
    }


def delivery_view(delivery: Delivery) -> Json:
    return {
        "id": delivery.id,
        "job": delivery.job_id,
        "type": delivery.message["type"],
        "subject": delivery.message["data"]["id"],
        "status": delivery.status,
        "created_at": moment(delivery.created_at),
        "next_attempt_at": moment(delivery.due_at) if delivery.status == "pending" else None,
        "attempts": delivery.log,
    }


def event_view(event: Event) -> Json:
    return {"time": moment(event.created_at), "type": event.type, **event.details}
