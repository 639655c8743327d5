"""Learns a causal network from a table and what experts know. Start at `pipeline.learn`."""

from orienteer.graphs.result import Result
from orienteer.learning.answers import Answer, read_answers
from orienteer.learning.draft import Draft
from orienteer.learning.pipeline import (
    LEARNERS,
    PHASES,
    Conclusion,
    conclude,
    learn,
    resample,
    run_phase,
    run_phases,
)
from orienteer.learning.questions import Asking, Question
from orienteer.learning.study import Study, check_request
from orienteer.learning.warming import warm_up

__all__ = [
    "LEARNERS",
    "PHASES",
    "Answer",
    "Asking",
    "Conclusion",
    "Draft",
    "Question",
    "Result",
    "Study",
    "check_request",
    "conclude",
    "learn",
    "read_answers",
    "resample",
    "run_phase",
    "run_phases",
    "warm_up",
]
