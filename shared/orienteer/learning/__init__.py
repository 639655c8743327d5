"""Learns a causal network from a table and what experts know. Start at `pipeline.learn`."""

from orienteer.graphs.result import Result
from orienteer.learning.conclusion import Conclusion, Question
from orienteer.learning.pipeline import PHASES, conclude, learn, resample, run_phase, run_phases
from orienteer.learning.study import Draft, Study, check_request
from orienteer.learning.warming import warm_up

__all__ = [
    "PHASES",
    "Conclusion",
    "Draft",
    "Question",
    "Result",
    "Study",
    "check_request",
    "conclude",
    "learn",
    "resample",
    "run_phase",
    "run_phases",
    "warm_up",
]
