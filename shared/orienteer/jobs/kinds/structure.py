"""The job that learns a causal network."""

import math

import numpy as np
from marshmallow import Schema, fields, validate

from orienteer import learning
from orienteer.jobs.kinds.work import Draft, Outcome, Work
from orienteer.json_types import Json
from orienteer.learning.schemas import KnowledgeSchema, OptionsSchema
from orienteer.progress import Progress
from orienteer.validation import about

LEAST_RESAMPLES_A_PART = 10
MOST_PARTS = 32

_OPTIONS = frozenset(OptionsSchema().fields)
_latest_study: dict[str, learning.Study] = {}


class QuestioningSchema(Schema):
    max = fields.Integer(load_default=10, validate=validate.Range(0, 1000), **about("Questions in all."))
    open = fields.Integer(load_default=1, validate=validate.Range(1, 100), **about("Questions open at once."))
    threshold = fields.Float(validate=validate.Range(0, 1), **about("The job's `threshold` option."))
    deadline = fields.Float(
        load_default=None,
        validate=validate.Range(0, 366 * 86400, min_inclusive=False),
        **about("Seconds after which an open question counts as answered `unknown`."),
    )


class RequestSchema(OptionsSchema):
    knowledge = fields.Nested(KnowledgeSchema, load_default=None)
    questions = fields.Nested(QuestioningSchema, load_default=None)


def options_of(request: Json) -> Json:
    """The options of `learn` that a request stands for."""
    given = request | (request["questions"] or {})
    return {name: value for name, value in given.items() if name in _OPTIONS}


def check(request: Json, dataset: Json, answers: list[Json] | None = None) -> None:
    variables = [column["name"] for column in dataset["columns"]]
    learning.check_request(variables, request["knowledge"], options_of(request), answers or ())


def plan(request: Json) -> dict[str, int]:
    phases = dict.fromkeys(learning.PHASES, 1)
    if request["resamples"]:
        phases["resampling"] = min(math.ceil(request["resamples"] / LEAST_RESAMPLES_A_PART), MOST_PARTS)
    return phases | {"questions": 1}


def run(work: Work, progress: Progress) -> Draft | Outcome:
    study = _study(work)
    if work.phase in learning.PHASES:
        position = learning.PHASES.index(work.phase)
        draft = work.outputs(learning.PHASES[position - 1])[0] if position else {}
        return learning.run_phase(work.phase, study, draft, progress)

    [draft] = work.outputs(learning.PHASES[-1])
    if work.phase == "resampling":
        total, parts = work.request["resamples"], len(work.files["resampling"])
        share = range(total * work.part // parts, total * (work.part + 1) // parts)
        return {"resamples": learning.resample(study, draft, share, progress)}

    if "resampling" in work.files:
        draft["resamples"] = np.concatenate([part["resamples"] for part in work.outputs("resampling")])
    conclusion = learning.conclude(study, draft, work.answers, work.ask, work.open_pairs, progress)
    questions = [
        {"variables": list(question.variables), "text": question.text, "reason": question.reason}
        for question in conclusion.questions
    ]
    return Outcome(conclusion.result.to_dict(), questions)


def _study(work: Work) -> learning.Study:
    """A job's next step often comes to the same process, which then has its table prepared."""
    if work.job_id not in _latest_study:
        _latest_study.clear()
        request = work.request
        _latest_study[work.job_id] = learning.Study(work.table, request["knowledge"], options_of(request))
    return _latest_study[work.job_id]
