"""The paper's method as phases."""

from collections.abc import Iterator

import numpy as np

from orienteer.graphs.marks import LINE, NONE, Graph, pairs
from orienteer.learning.finding import Finding, Pair
from orienteer.learning.knowledge import Knowledge
from orienteer.learning.paper.colliders import orient_colliders
from orienteer.learning.paper.conversion import convert_to_dag
from orienteer.learning.paper.interaction import apply_beliefs, by_maximin
from orienteer.learning.paper.reversals import arc_gain, reverse_greedily
from orienteer.learning.paper.skeleton import learn_skeleton
from orienteer.learning.study import Draft, Study
from orienteer.progress import Progress


def skeleton(study: Study, draft: Draft, progress: Progress) -> Draft:
    stated = np.zeros_like(study.knowledge.linked)
    for claim in study.knowledge.claims:
        stated[claim.pair] |= claim.existence > 0.5
    return {"skeleton": learn_skeleton(study, stated | stated.T, study.options.max_depth, progress)}


def orientation(study: Study, draft: Draft, progress: Progress) -> Draft:
    return {"marks": orient_colliders(study, draft["skeleton"], progress)}


def scoring(study: Study, draft: Draft, progress: Progress) -> Draft:
    dag = convert_to_dag(draft["marks"], study.knowledge)
    reverse_greedily(study, dag, progress)
    support = np.zeros(dag.shape, np.float32)
    for arc in pairs(dag != NONE):
        support[arc] = arc_gain(study.data, study.scratch(), dag, *arc)
    return {"dag": dag != NONE, "support": support}


def find(study: Study, draft: Draft, answered: Knowledge, progress: Progress) -> Finding:
    graph, dag = apply_beliefs(study, draft["dag"], answered), draft["dag"]
    marks: Graph = draft["marks"]
    overruled: list[tuple[Pair, str]] = [
        (arc, f"It would close a cycle, so it was {'reversed' if dag[arc[::-1]] else 'left out'}.")
        for arc in pairs((marks > LINE) & (marks.T == NONE) & ~dag)
    ]
    return Finding(graph, dag, draft["support"], overruled_data=overruled)


def questions(finding: Finding) -> Iterator[tuple[Pair, str]]:
    return by_maximin(finding.graph)
