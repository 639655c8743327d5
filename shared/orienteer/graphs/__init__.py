"""The graph type, the result that carries one, and what can be worked out from a graph alone.

`graph`, `result`, `extension`, `difference` and `distance` are plain Python. `marks`, `meek` and
`equivalence` hold the learners' kernels, which work on matrices, and importing them loads numba.
"""

from orienteer.graphs.graph import Arc, Edge, EdgeKind, Graph

__all__ = ["Arc", "Edge", "EdgeKind", "Graph"]
