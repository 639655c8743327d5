"""Revocable links, each of which leads one expert through a job's questions."""

from marshmallow import Schema, fields
from sqlalchemy import select

from orienteer.jobs import lifecycle
from orienteer.jobs.text_fields import line_of_text
from orienteer.json_types import Json
from orienteer.runtime.errors import NotFound
from orienteer.store import idempotency
from orienteer.store.database import reading, writing
from orienteer.store.lookup import find
from orienteer.store.records import Job, Link, new_id, new_token
from orienteer.store.views import link_view
from orienteer.validation import about


class LinkRequestSchema(Schema):
    expert = line_of_text(200, load_default=None, **about("The name that this link's answers carry."))
    show_graph = fields.Boolean(load_default=False, **about("Whether the expert may see the whole graph."))


def issue(
    tenant: str,
    job_id: str,
    expert: str | None = None,
    show_graph: bool = False,
    idempotency_key: str | None = None,
) -> Json:
    with writing() as db:
        job = find(db, Job, tenant, job_id, lock=True)
        link = Link(id=new_id("invite"), tenant=tenant, job_id=job_id, token=new_token("link"))
        [first_id] = idempotency.claim(db, tenant, idempotency_key, [job_id, expert, show_graph], [link.id])
        if first_id != link.id:
            return link_view(job, find(db, Link, tenant, first_id))
        link.expert, link.show_graph = expert, show_graph
        db.add(link)
        lifecycle.record(db, job, "link.issued", link=link.id, expert=expert)
        db.flush()
        return link_view(job, link)


def of_job(tenant: str, job_id: str) -> list[Json]:
    with reading() as db:
        job = find(db, Job, tenant, job_id)
        return [
            link_view(job, link)
            for link in db.scalars(select(Link).filter_by(job_id=job_id).order_by(Link.id))
        ]


def revoke(tenant: str, job_id: str, link_id: str) -> None:
    with writing() as db:
        job = find(db, Job, tenant, job_id, lock=True)
        link = find(db, Link, tenant, link_id)
        if link.job_id != job_id:
            raise NotFound(f"The job has no link {link_id!r}.")
        db.delete(link)
        lifecycle.record(db, job, "link.revoked", link=link_id, expert=link.expert)
