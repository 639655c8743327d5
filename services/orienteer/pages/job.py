"""A job as the analyst sees it: its phases, its graph or clusters, and its questions."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from orienteer.graphs.result import scales_in
from orienteer.jobs import jobs, labels, revisions
from orienteer.jobs.experts import links, questions
from orienteer.jobs.queueing import presence
from orienteer.json_types import Json
from orienteer.networks.formats.drawing import MAX_EDGES
from orienteer.pages.picture import is_large, picture
from orienteer.partitions.clusters.result import name_of
from orienteer.runtime.errors import Conflict, NotFound
from orienteer.store import datasets

blueprint = Blueprint("job", __name__, url_prefix="/app/jobs/<job_id>")

MOST_MATCHES = 30
MOST_HUBS = 6

_CAUSES, _EFFECTS = "Affected by", "Affects"
_UNDIRECTED, _HIDDEN = "Linked, direction unknown", "Shares a hidden cause with"


def job_page(template: str, job_id: str, **context: Any) -> str:
    """A page under the job's heading and tabs."""
    job, parent = jobs.get(g.tenant, job_id), None
    if job["parent"]:
        with suppress(NotFound):  # it was deleted
            parent = jobs.get(g.tenant, job["parent"])
    return render_template(
        template,
        job=job,
        parent=parent,
        revised_as=next(iter(jobs.page(g.tenant, limit=1, parent=job_id)["items"]), None),
        in_force=revisions.in_force(g.tenant, job_id),
        dropped=jobs.request(g.tenant, job_id).get("dropped") if job["parent"] else None,
        dataset=datasets.get(g.tenant, job["dataset"]),
        questions=questions.of_job(g.tenant, job_id),
        **context,
    )


@blueprint.get("")
def show(job_id: str, problem: str | None = None) -> str:
    job = jobs.get(g.tenant, job_id)
    result = None
    if job["status"] not in ("queued", "running"):
        with suppress(Conflict):  # it ended before it had one
            result = jobs.result(g.tenant, job_id)
    if result is None:
        return job_page("phases.html", job_id, has_worker=presence.any_with_slots())
    if job["kind"] == "clustering":
        dataset = datasets.get(g.tenant, job["dataset"])
        return job_page(
            "clusters.html",
            job_id,
            result=result,
            names=[name_of(cluster) for cluster in result["clusters"]],
            copy_name=labels.copy_name(dataset),
            free_column=labels.free_column(dataset),
            problem=problem,
        )
    return _graph_page(job_id, result)


def _graph_page(job_id: str, result: Json) -> str:
    sought = request.args.get("focus", "").strip()
    matches = [name for name in result["variables"] if sought.casefold() in name.casefold()] if sought else []
    focus = sought if sought in matches else matches[0] if len(matches) == 1 else None
    asked = questions.of_job(g.tenant, job_id)
    job_request = jobs.request(g.tenant, job_id)
    degrees = Counter(edge[end] for edge in result["edges"] for end in ("from", "to"))
    if focus is None and len(result["edges"]) > MAX_EDGES:  # too many to draw at once
        [(focus, _)] = degrees.most_common(1)
    graph = picture(
        result,
        focus,
        [question for question in asked if question["status"] == "pending"],
        address_of=lambda name: url_for(".show", job_id=job_id, focus=name),
    )
    drawn = set(map(int, re.findall(r'id="edge-(\d+)"', graph)))
    return job_page(
        "graph.html",
        job_id,
        result=result,
        graph=graph,
        sought=sought,
        matches=matches[:MOST_MATCHES],
        focus=focus,
        hubs=degrees.most_common(MOST_HUBS) if is_large(result) else [],
        descriptions=job_request.get("descriptions") or {},
        edges=[
            (index, edge)
            for index, edge in enumerate(result["edges"])
            if focus in (None, edge["from"], edge["to"]) or index in drawn
        ],
        neighbours=_neighbours(result, focus) if focus else {},
        scales=scales_in(result.get("recipe")),
        testimony=_testimony(job_request.get("knowledge") or {}, asked),
    )


def _neighbours(result: Json, focus: str) -> dict[str, list[Json]]:
    """The variables that are linked to one, each with its lag, under a heading for each kind of link."""
    found: dict[str, list[Json]] = {heading: [] for heading in (_CAUSES, _EFFECTS, _UNDIRECTED, _HIDDEN)}
    for edge in result["edges"]:
        if focus in (edge["from"], edge["to"]):
            other, heading = (edge["from"], _CAUSES) if edge["to"] == focus else (edge["to"], _EFFECTS)
            if not edge["directed"]:
                heading = _HIDDEN if edge.get("hidden_cause") else _UNDIRECTED
            found[heading].append({"name": other, "lag": edge.get("lag", 0)})
    for factor in result.get("hidden_factors", ()):
        if focus in factor["variables"]:
            fellows = ({"name": name, "lag": 0} for name in factor["variables"] if name != focus)
            found[_HIDDEN] += [fellow for fellow in fellows if fellow not in found[_HIDDEN]]
    return {heading: others for heading, others in found.items() if others}


def _testimony(knowledge: Json, asked: list[Json]) -> dict[tuple[str, str], list[Json]]:
    """What experts said of each pair, under both orders of the pair."""
    said = [*knowledge.get("statements", []), *knowledge.get("answers", [])]
    said += [ban | {"banned": True} for ban in knowledge.get("forbidden", [])]
    said += [answer for question in asked for answer in question["answers"]]
    by_pair: dict[tuple[str, str], list[Json]] = {}
    for item in filter(lambda item: item.get("from"), said):
        for pair in ((item["from"], item["to"]), (item["to"], item["from"])):
            by_pair.setdefault(pair, []).append(item)
    return by_pair


@blueprint.get("/questions")
def asked(job_id: str) -> str:
    return job_page("questions.html", job_id, links=links.of_job(g.tenant, job_id))


@blueprint.post("/links")
def issue_link(job_id: str) -> ResponseReturnValue:
    wanted = {"expert": request.form["expert"].strip() or None, "show_graph": "show_graph" in request.form}
    links.issue(g.tenant, job_id, **links.LinkRequestSchema().load(wanted))
    return redirect(url_for(".asked", job_id=job_id), 303)


@blueprint.post("/links/<link_id>/revoke")
def revoke_link(job_id: str, link_id: str) -> ResponseReturnValue:
    links.revoke(g.tenant, job_id, link_id)
    return redirect(url_for(".asked", job_id=job_id), 303)


@blueprint.post("/<any(finish, cancel):ending>")
def end(job_id: str, ending: str) -> ResponseReturnValue:
    (jobs.finish if ending == "finish" else jobs.cancel)(g.tenant, job_id)
    return redirect(url_for(".show", job_id=job_id), 303)


@blueprint.post("/delete")
def delete(job_id: str) -> ResponseReturnValue:
    jobs.delete(g.tenant, job_id)
    return redirect(url_for("pages.datasets.home"), 303)
