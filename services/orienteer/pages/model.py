"""What the analyst takes from a finished job: "what if" answers and exports."""

from typing import Any

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from orienteer.effects import wording
from orienteer.errors import InputError
from orienteer.jobs import models
from orienteer.networks import FORMATS
from orienteer.pages import plots
from orienteer.pages.job import job_page
from orienteer.web.responses import attachment

blueprint = Blueprint("model", __name__, url_prefix="/app/jobs/<job_id>")


@blueprint.get("/what-if")
def what_if(job_id: str) -> ResponseReturnValue:
    """With a cause and an outcome, the effect of the one on the other. With an outcome alone, its drivers."""
    asked = {name: value for name, value in request.args.items() if value.strip()}
    cause, outcome, state = asked.get("cause"), asked.get("outcome"), asked.get("state")
    outline = models.outline(g.tenant, job_id, [name for name in (cause, outcome) if name])
    context: dict[str, Any] = {"outline": outline, "asked": asked, "wording": wording, "plots": plots}
    try:
        if cause and outcome:
            values = [asked[end] for end in ("before", "after") if end in asked] or None
            steps = request.args.get("steps", type=int)
            context["effect"] = models.effect(
                g.tenant, job_id, cause, outcome, values=values, state=state, steps=steps, curve=True
            )
        elif outcome:
            context["ranking"] = models.drivers(g.tenant, job_id, outcome, state)
    except InputError as error:
        return job_page("what_if.html", job_id, problem=str(error), **context), 422
    return job_page("what_if.html", job_id, **context)


@blueprint.get("/downloads")
def downloads(job_id: str, problem: str | None = None) -> str:
    stand_ins = models.needs_stand_ins(g.tenant, job_id)
    return job_page("downloads.html", job_id, formats=FORMATS, stand_ins=stand_ins, problem=problem)


@blueprint.get("/downloads/<format>")
def download(job_id: str, format: str) -> ResponseReturnValue:
    try:
        content = models.export(g.tenant, job_id, format)
    except InputError as error:
        return downloads(job_id, str(error)), 422
    return attachment(content, FORMATS[format].media_type, models.file_name(g.tenant, job_id, format))
