"""Algorithm 2: conservative orientation of colliders, with temporary and definitive marks."""

from itertools import combinations

import numpy as np

from orienteer.compiled import kernel
from orienteer.graphs.links import links_of
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, Marks, Mask, Nodes, pairs
from orienteer.graphs.meek import apply_meek_rules, triple_keys
from orienteer.learning.paper.subsets import next_subset
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.statistics.independence import Criterion, criterion_for, independent, prepare_tests
from orienteer.statistics.observations import Observations, Scratch
from orienteer.threads import DONE, STOP, Signal, run_watched, thread_count

Triple = tuple[int, int, int]
WITHOUT, WITH = 0, 1


def orient_colliders(study: Study, skeleton: Mask, progress: Progress) -> Marks:
    """The skeleton with its colliders marked and the adapted Meek rules applied."""
    # Line 2. Tiers and bans leave some edges only one direction, which is then as good as certain.
    certain = skeleton & ~study.knowledge.allowed.T
    triples = [
        (x, y, z)
        for y, neighbours in enumerate(skeleton & ~certain)
        for x, z in combinations(np.flatnonzero(neighbours).tolist(), 2)
        if not skeleton[x, z]
    ]
    separable = _separability(study, skeleton, triples, progress)
    believed = set(pairs(skeleton & (study.knowledge.opinions.direction.pooled({}) > 1e-9)))
    graph = mark_colliders(skeleton, certain, believed, dict(zip(triples, separable, strict=True)))
    doubtful = [
        triple for triple, found in zip(triples, separable, strict=True) if found[WITHOUT] or not found[WITH]
    ]
    apply_meek_rules(
        graph, links_of(skeleton), triple_keys(len(graph), *np.array(doubtful, np.int64).reshape(-1, 3).T)
    )
    return graph


def mark_colliders(
    skeleton: Mask, certain: Mask, believed: set[tuple[int, int]], separable: dict[Triple, list[bool]]
) -> Marks:
    """Lines 3 to 17. `separable` says if a triple's ends are separated WITHOUT its middle, and WITH it."""
    candidates = [triple for triple, found in separable.items() if found[WITHOUT]]  # S
    wanted = {(end, y) for x, y, z in candidates for end in (x, z)}
    graph = np.zeros(skeleton.shape, np.uint8)
    for x, y, z in candidates:
        disputed = any((y, end) in believed or (y, end) in wanted for end in (x, z))  # in S_K or S_V
        unfaithful = separable[x, y, z][WITH]
        if not (disputed and unfaithful):
            for end in (x, z):
                graph[end, y] = max(graph[end, y], TEMPORARY if disputed or unfaithful else DEFINITIVE)
    for cause, effect in pairs(certain):
        graph[cause, effect], graph[effect, cause] = DEFINITIVE, NONE
    graph[skeleton & (graph == NONE) & (graph.T == NONE)] = LINE
    return graph


def _separability(
    study: Study, skeleton: Mask, triples: list[Triple], progress: Progress
) -> list[list[bool]]:
    found, parts = np.zeros((len(triples), 2), np.bool_), min(thread_count(), len(triples))
    data, criterion = study.data, criterion_for(study.options.test, study.options.alpha)
    depth = len(skeleton) if study.options.max_depth is None else study.options.max_depth
    listed, pools = np.array(triples, np.int64).reshape(-1, 3), skeleton & ~study.copies

    def search_share(part: int, signal: Signal) -> None:
        find_separators(
            data, study.scratch(part), criterion, pools, listed, depth, found, part, parts, signal
        )

    run_watched(search_share, parts, progress)
    return found.tolist()


@kernel
def find_separators(
    data: Observations,
    scratch: Scratch,
    criterion: Criterion,
    pools: Mask,
    triples: Nodes,
    max_depth: int,
    found: Mask,
    part: int,
    parts: int,
    signal: Signal,
) -> None:
    """For every `parts`-th triple, look among its ends' neighbours for separating sets of both kinds."""
    pool, places, subset = np.empty((3, len(pools) + 1), np.int64)
    for triple in range(part, len(triples), parts):
        x, y, z = triples[triple, 0], triples[triple, 1], triples[triple, 2]
        for kind in (WITHOUT, WITH):
            separated, subset[0] = False, y
            for end in (x, z):
                size = 0
                for variable in range(len(pools)):
                    pool[size] = variable
                    size += pools[end, variable] and variable != y
                neighbours, most = pool[:size], min(size, max_depth - kind)
                # Only existence matters, and it is the smallest and the largest sets that tend to separate.
                for step in range(most + 1):
                    depth = most - step // 2 if step % 2 else step // 2
                    others, given, first = subset[1 : depth + 1], subset[1 - kind : depth + 1], True
                    while (
                        not separated and not signal[STOP] and next_subset(neighbours, places, others, first)
                    ):
                        first, tried = False, end == z
                        for at in range(depth):
                            tried &= pools[x, others[at]]
                        if not tried:
                            prepare_tests(data, scratch, x, given)
                            separated = independent(data, scratch, criterion, x, z, given)
            found[triple, kind] = separated
        signal[DONE] = triple / len(triples)
