"""What a learned graph is good for: probabilities, interventions, exports, pictures and comparison.

Names load on first use, so that drawing a result does not wait for pyAgrum, nor a query for Graphviz.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
