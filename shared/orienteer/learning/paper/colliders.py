"""Algorithm 2: conservative orientation of colliders, with temporary and definitive marks."""

from functools import partial
from itertools import combinations

import numpy as np

from orienteer.arrays import Mask, Nodes
from orienteer.compiled import bare_kernel
from orienteer.graphs.links import links_of
from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, TEMPORARY, Marks, Pair, pairs
from orienteer.graphs.meek import apply_meek_rules, triple_keys
from orienteer.learning.paper.subsets import next_subset
from orienteer.learning.paper.testing import run_tests
from orienteer.learning.study import Study
from orienteer.progress import Progress
from orienteer.statistics.sifting import Sieve, sift
from orienteer.threads import DONE, STOP, Signal, thread_count

Triple = tuple[int, int, int]
WITHOUT, WITH = 0, 1


def orient_colliders(study: Study, skeleton: Mask, progress: Progress) -> Marks:
    """The skeleton with its colliders marked and the adapted Meek rules applied."""
    # Line 2. Tiers and bans leave some edges only one direction, which is then as good as certain.
    certain = skeleton & ~study.knowledge.allowed.T
    arms: list[list[int]] = [[] for _ in skeleton]
    for middle, end in pairs(skeleton & ~certain):
        arms[middle].append(end)
    triples = [
        (x, y, z) for y, ends in enumerate(arms) for x, z in combinations(ends, 2) if not skeleton.item(x, z)
    ]
    listed, found = np.array(triples, np.int64).reshape(-1, 3), np.zeros((len(triples), 2), np.bool_)
    depth = len(skeleton) if study.options.max_depth is None else study.options.max_depth
    lists = np.empty((thread_count(), 4, len(skeleton) + 8), np.int64)
    run_tests(
        study,
        partial(find_separators, skeleton & ~study.copies, listed, depth, found, lists),
        len(found),
        progress,
    )
    believed = set(pairs(skeleton & (study.knowledge.opinions.direction.pooled({}) > 1e-9)))
    graph = mark_colliders(skeleton, certain, believed, dict(zip(triples, found.tolist(), strict=True)))
    doubtful = listed[found[:, WITHOUT] | ~found[:, WITH]]
    apply_meek_rules(graph, links_of(skeleton), triple_keys(len(graph), *doubtful.T))
    return graph


def mark_colliders(
    skeleton: Mask, certain: Mask, believed: set[Pair], separable: dict[Triple, list[bool]]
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
                graph[end, y] = max(graph.item(end, y), TEMPORARY if disputed or unfaithful else DEFINITIVE)
    for cause, effect in pairs(certain):
        graph[cause, effect], graph[effect, cause] = DEFINITIVE, NONE
    graph[skeleton & (graph == NONE) & (graph.T == NONE)] = LINE
    return graph


@bare_kernel
def find_separators(
    pools: Mask,
    triples: Nodes,
    max_depth: int,
    found: Mask,
    lists: Nodes,
    sieve: Sieve,
    start: int,
    part: int,
    parts: int,
    signal: Signal,
) -> int:
    """For every `parts`-th triple, look among its ends' neighbours for separating sets of both kinds."""
    pool, places, subset, tested = lists[part, 0], lists[part, 1], lists[part, 2], lists[part, 3, :1]
    for triple in range(start + part, len(triples), parts):
        x, y, z = triples[triple, 0], triples[triple, 1], triples[triple, 2]
        for side in range(4):
            kind, end, size, subset[0] = side // 2, z if side % 2 else x, 0, y
            for variable in range(0 if found[triple, kind] else len(pools)):
                pool[size] = variable
                size += pools[end, variable] and variable != y
            neighbours, most = pool[:size], size if size < max_depth - kind else max_depth - kind
            # Only existence matters, and it is the smallest and the largest sets that tend to separate.
            for step in range(most + 1):
                depth = most - step // 2 if step % 2 else step // 2
                others, given, first = subset[1 : depth + 1], subset[1 - kind : depth + 1], True
                while not found[triple, kind] and next_subset(neighbours, places, others, first):
                    if signal[STOP] or sieve.allowance[0] < 0:
                        return triple
                    first, tried, tested[0] = False, end == z, z
                    for variable in others:
                        tried &= pools[x, variable]
                    found[triple, kind] = not tried and sift(sieve, x, given, tested) > 0
        signal[DONE] = triple / len(triples)
    return len(triples)
