"""Slow, obvious versions of the formulas, on lists of blocks."""

import math
from itertools import combinations

import networkx as nx


def all_partitions(n):
    if n == 0:
        return [[]]
    found = []
    for rest in all_partitions(n - 1):
        found.append([*rest, [n]])
        found += [[*rest[:i], [*rest[i], n], *rest[i + 1 :]] for i in range(len(rest))]
    return found


def entropy(blocks):
    n = sum(map(len, blocks))
    return -sum(len(block) / n * math.log2(len(block) / n) for block in blocks)


def rank(blocks):
    return sum(map(len, blocks)) - len(blocks)


def pairs_together(blocks):
    return sum(math.comb(len(block), 2) for block in blocks)


def is_below(lower, upper):
    return all(any(set(small) <= set(large) for large in upper) for small in lower)


def lightest_paths(partitions, function):
    hasse = nx.Graph()
    hasse.add_nodes_from(range(len(partitions)))
    for (i, a), (j, b) in combinations(enumerate(partitions), 2):
        if abs(len(a) - len(b)) == 1 and (is_below(a, b) or is_below(b, a)):
            hasse.add_edge(i, j, weight=abs(function(a) - function(b)))
    return dict(nx.all_pairs_dijkstra_path_length(hasse))


def distance(a, b, metric):
    function = {"vi": entropy, "binder": pairs_together}[metric]
    meet = [common for x in a for y in b if (common := set(x) & set(y))]
    return abs(function(a) + function(b) - 2 * function(meet)) if meet else 0


def rising(x, times):
    return math.prod(x + i for i in range(times))


def baseline_probability(baseline, blocks):
    sizes, a = [len(block) for block in blocks], baseline.concentration or 1
    n, k = sum(sizes), len(sizes)
    if baseline.name == "uniform":
        return 1 / len(all_partitions(n))
    if baseline.name == "dirichlet_process":
        return a**k * math.prod(math.factorial(size - 1) for size in sizes) / rising(a, n)
    if baseline.name == "pitman_yor":
        opened = math.prod(a + j * baseline.discount for j in range(1, k))
        return (
            opened
            * math.prod(rising(1 - baseline.discount, size - 1) for size in sizes)
            / rising(a + 1, n - 1)
        )
    each = a / baseline.parts
    return math.perm(baseline.parts, k) * math.prod(rising(each, size) for size in sizes) / rising(a, n)
