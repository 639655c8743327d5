"""The three ways in which a table that has numbers can be modelled. A table of categories alone is always
exact.

The exact model gives each family its own likelihood: curves, the shape of the noise, logistic odds. Where
that is how the table came about, it tells causes from effects. Where it is not, it is sure of wrong arrows
and adds links to defend them. The other two take numbers by rank and fit by least squares, which scores both
ways of an edge nearly alike. They differ in what they make of weak effects.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    name: str
    exact: bool
    least_bend: float
    """In nats a row: a curve that gains less is ignored, even where nothing else is known of the child."""
    marked_bend: float
    """The same where much is. Lesser curves come from skew as often as from a mechanism, and with no model of
    the noise to answer them they favour the wrong direction."""
    floor: float
    """In nats a row, the least that a link with a strong detour must gain..."""
    floor_share: float
    """...together with this share of the detour..."""
    most_of_detour: float
    """...but never over this share of it..."""
    most_of_known: float
    """...nor over this share of what their two strongest associations tell of either end. For a variable that
    little explains, a weak link is much of what there is to know."""
    rebate: float = 0.0
    """In nats, for a link between variables that are related anyway. The BIC expects effects as large as the
    noise."""


EXACT = Model(
    "exact", True, 5e-4, 5e-4, floor=0.001, floor_share=0.012, most_of_detour=0.1, most_of_known=0.02
)
"""On a long table a scale that is a hair off would pass for a curve, but for the least bend."""
SPARSE = Model(
    "sparse", False, 0.05, 0.1, floor=0.006, floor_share=0.03, most_of_detour=0.4, most_of_known=0.1
)
"""For a graph with few triangles, where a weak link that closes one is likelier a trace of misfit."""
CROWDED = Model(
    "crowded",
    False,
    5e-4,
    0.03,
    floor=0.002,
    floor_share=0.008,
    most_of_detour=0.2,
    most_of_known=0.015,
    rebate=1.5,
)
"""For a graph full of triangles, as most real tables have. There effects taper off, and weak ones are
real."""

MODELS = {model.name: model for model in (EXACT, SPARSE, CROWDED)}
