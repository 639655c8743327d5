"""The job that learns a causal network."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from marshmallow import fields

from orienteer import learning
from orienteer.jobs.experts.questioning import AskingSchema
from orienteer.jobs.kinds.work import Draft, Outcome, Work
from orienteer.json_types import Json
from orienteer.learning.schemas import KnowledgeSchema
from orienteer.options import OptionsSchema
from orienteer.progress import Progress
from orienteer.tables.names import require_known

PHASES = (*learning.PHASES, "resampling", "questions")
LEAST_RESAMPLES_A_PART = 10
MOST_PARTS = 32

_OPTIONS = frozenset(OptionsSchema().fields)
_latest_study: dict[str, learning.Study] = {}


class RequestSchema(OptionsSchema, AskingSchema):
    knowledge = fields.Nested(KnowledgeSchema, load_default=None)


def options_of(request: Json) -> Json:
    """The options of `learn` that a request stands for."""
    options = {name: value for name, value in request.items() if name in _OPTIONS}
    asking = request["questions"] or {}
    return options | {"threshold": asking["threshold"]} if "threshold" in asking else options


def check(request: Json, dataset: Json, answers: Sequence[learning.Answer | Json] = ()) -> None:
    variables = [column["name"] for column in dataset["columns"]]
    variables += {column["merged_into"] for column in dataset["columns"] if column.get("merged_into")}
    learning.check_request(variables, request["knowledge"], options_of(request), answers)
    if request.get("outcome") is not None:
        require_known(request["outcome"], request["columns"] or variables, "outcome")


def plan(request: Json) -> dict[str, int]:
    phases = dict.fromkeys(learning.PHASES, 1)
    if request["resamples"]:
        phases["resampling"] = min(math.ceil(request["resamples"] / LEAST_RESAMPLES_A_PART), MOST_PARTS)
    return phases | {"questions": 1}


def run(work: Work, progress: Progress) -> Draft | Outcome:
    study = _study(work)

    def draft_after(phase: str) -> learning.Draft[Any]:
        return learning.Draft.from_arrays(work.outputs(phase)[0], learning.LEARNERS[study.options.method])

    if work.phase in learning.PHASES:
        position = learning.PHASES.index(work.phase)
        earlier = draft_after(learning.PHASES[position - 1]) if position else None
        return learning.run_phase(study, earlier, progress).to_arrays()

    draft = draft_after(learning.PHASES[-1])
    if work.phase == "resampling":
        total, parts = study.options.resamples, len(work.files["resampling"])
        share = range(total * work.part // parts, total * (work.part + 1) // parts)
        return {"resamples": learning.resample(study, draft, share, progress)}

    if "resampling" in work.files:
        resamples = np.concatenate([part["resamples"] for part in work.outputs("resampling")])
        draft = replace(draft, resamples=resamples)
    conclusion = learning.conclude(study, draft, work.answers, work.asking, progress)
    return Outcome(conclusion.result.to_dict(), conclusion.questions)


def _study(work: Work) -> learning.Study:
    """A job's next step often comes to the same process, which then has its table prepared."""
    if work.job_id not in _latest_study:
        _latest_study.clear()
        request = work.request
        _latest_study[work.job_id] = learning.Study(work.table, request["knowledge"], options_of(request))
    return _latest_study[work.job_id]
