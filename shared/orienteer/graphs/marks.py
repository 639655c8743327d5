"""Inside the learners, a partially directed graph is a square matrix of marks.

`graph[a, b]` is the mark of the way from a to b. An undirected edge has LINE both ways. An arc has TEMPORARY
or DEFINITIVE along it and NONE against it. Only while colliders are being oriented may a pair hold two arcs.
"""

import numpy as np
from numpy.typing import NDArray

from orienteer.arrays import Integers, Mask, Nodes
from orienteer.compiled import borrowing_kernel

Marks = NDArray[np.uint8]
Pair = tuple[int, int]

NONE, LINE, TEMPORARY, DEFINITIVE = range(4)


@borrowing_kernel
def is_arc(graph: Marks, a: int, b: int, least: int) -> bool:
    """Whether a -> b holds one way only, with a mark at least as firm as `least`."""
    return graph[a, b] >= least and graph[b, a] == NONE


def orient(graph: Marks, a: int, b: int, mark: int) -> None:
    graph[a, b], graph[b, a] = mark, NONE


def link_of(a: int, b: int) -> Pair:
    """The pair with its lower number first."""
    return (a, b) if a < b else (b, a)


def marks_of(arcs: Mask) -> Marks:
    """The graph that has just these arcs, as definitive ones, in the layout that the kernels take."""
    return np.multiply(arcs, np.uint8(DEFINITIVE), order="C")


def ends_of(mask: Mask) -> tuple[Nodes, Nodes]:
    """The rows and the columns of a matrix's true cells, in reading order. It is quicker than `nonzero`."""
    return np.divmod(mask.ravel().nonzero()[0], mask.shape[1])


def pairs(mask: Mask) -> list[Pair]:
    """The true cells of a matrix, in reading order."""
    width = mask.shape[1]
    return [divmod(cell, width) for cell in mask.ravel().nonzero()[0].tolist()]


def triangles(dag: Mask, tails: Nodes, heads: Nodes) -> Integers:
    """For each of these pairs, how many variables the DAG links to both."""
    links = np.packbits(dag | dag.T, axis=1)
    return np.bitwise_count(links[tails] & links[heads]).sum(1, dtype=np.int64)
