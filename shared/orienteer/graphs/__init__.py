"""The graph type, the result that carries one, and what can be worked out from a graph alone.

`graph`, `result`, `extension`, `difference` and `distance` are plain Python on named variables. `marks`,
`links`, `cycles`, `meek` and `equivalence` serve the learners, work on matrices, and load NumPy and numba.
"""

from orienteer.graphs.graph import Arc, Edge, EdgeKind, Graph

__all__ = ["Arc", "Edge", "EdgeKind", "Graph"]
