"""The paper's method as a Learner."""

from dataclasses import dataclass, replace

import numpy as np

from orienteer.arrays import Floats, Mask
from orienteer.graphs.marks import LINE, NONE, Marks, Pair, pairs
from orienteer.learning.finding import Finding
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.paper.colliders import orient_colliders
from orienteer.learning.paper.conversion import convert_to_dag
from orienteer.learning.paper.interaction import apply_beliefs
from orienteer.learning.paper.readiness import make_ready
from orienteer.learning.paper.reversals import arc_gains, reverse_greedily
from orienteer.learning.paper.skeleton import learn_skeleton
from orienteer.learning.study import Study
from orienteer.progress import Progress


@dataclass(frozen=True)
class State:
    skeleton: Mask
    marks: Marks
    """The skeleton with its colliders, and what follows from them."""
    dag: Mask
    support: Floats
    """For each of the DAG's arcs, what the score would lose without it."""


def skeleton(study: Study, progress: Progress) -> State:
    make_ready(study)
    stated = study.knowledge.defined.copy()
    for claim in study.knowledge.claims:
        stated[claim.pair] |= claim.existence > 0.5
    found = learn_skeleton(study, stated | stated.T, study.options.max_depth, progress)
    return State(found, found * np.uint8(LINE), np.zeros_like(found), np.zeros(found.shape))


def orientation(study: Study, state: State, progress: Progress) -> State:
    return replace(state, marks=orient_colliders(study, state.skeleton, progress))


def scoring(study: Study, state: State, progress: Progress) -> State:
    dag = convert_to_dag(state.marks, study.knowledge)
    reverse_greedily(study, dag, progress)
    arcs, support = dag != NONE, np.zeros(dag.shape)
    support[arcs] = arc_gains(study, dag, pairs(arcs))
    return replace(state, dag=arcs, support=support)


def find(study: Study, state: State, answered: Knowledge, progress: Progress) -> Finding:
    dag, marks = state.dag, state.marks
    overruled: list[tuple[Pair, str]] = [
        (arc, f"It would close a cycle, so it was {'reversed' if dag[arc[::-1]] else 'left out'}.")
        for arc in pairs((marks > LINE) & (marks.T == NONE) & ~dag)
    ]
    return Finding(
        apply_beliefs(study, dag, state.support, answered), dag, state.support, overruled_data=overruled
    )
