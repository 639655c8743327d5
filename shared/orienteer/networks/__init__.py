"""What a learned graph is good for: probabilities, interventions, exports, pictures and comparison.

Names load on first use, so that drawing a result does not wait for pyAgrum, nor a query for Graphviz.
"""

from typing import TYPE_CHECKING

from orienteer.lazy import on_first_use

if TYPE_CHECKING:
    from orienteer.networks.agrum import to_pyagrum
    from orienteer.networks.comparison import compare
    from orienteer.networks.formats.drawing import draw
    from orienteer.networks.formats.exports import export
    from orienteer.networks.formats.references import read_graph
    from orienteer.networks.formats.suffixes import FORMATS, format_for
    from orienteer.networks.graph import edge_frame, to_networkx
    from orienteer.networks.model import Model, fit
    from orienteer.networks.queries import intervene, query

__all__ = [
    "FORMATS",
    "Model",
    "compare",
    "draw",
    "edge_frame",
    "export",
    "fit",
    "format_for",
    "intervene",
    "query",
    "read_graph",
    "to_networkx",
    "to_pyagrum",
]

_MODULES = {
    "agrum": ("to_pyagrum",),
    "comparison": ("compare",),
    "formats.drawing": ("draw",),
    "formats.exports": ("export",),
    "formats.suffixes": ("FORMATS", "format_for"),
    "graph": ("edge_frame", "to_networkx"),
    "model": ("Model", "fit"),
    "queries": ("intervene", "query"),
    "formats.references": ("read_graph",),
}
__getattr__ = on_first_use(__name__, _MODULES)
