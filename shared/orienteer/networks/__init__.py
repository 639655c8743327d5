"""What a learned graph is good for: probabilities, interventions, exports, pictures and comparison.

Names load on first use, so that drawing a result does not wait for pyAgrum, nor a query for Graphviz.
"""

from typing import TYPE_CHECKING

from orienteer.lazy import lazy_exports

if TYPE_CHECKING:
    from orienteer.networks.agrum import to_pyagrum as to_pyagrum
    from orienteer.networks.comparison import compare as compare
    from orienteer.networks.formats.drawing import draw as draw
    from orienteer.networks.formats.exports import export as export
    from orienteer.networks.formats.references import read_graph as read_graph
    from orienteer.networks.formats.suffixes import FORMATS as FORMATS
    from orienteer.networks.formats.suffixes import format_for as format_for
    from orienteer.networks.graph import edge_frame as edge_frame
    from orienteer.networks.graph import to_networkx as to_networkx
    from orienteer.networks.model import Model as Model
    from orienteer.networks.model import fit as fit
    from orienteer.networks.queries import intervene as intervene
    from orienteer.networks.queries import query as query
else:
    __getattr__, __all__ = lazy_exports(__name__)
