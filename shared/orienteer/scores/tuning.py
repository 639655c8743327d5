"""The constants of the scores that came from trials, on the networks and tables that docs/benchmarks.md
names."""

LEAST_BEND = 5e-4
"""In nats a row: the least that a curve must gain under the exact model. On a long table a scale that is a
hair off would otherwise pass for a shape, and shapes decide directions."""

MARKED_BEND, MARKED_SHARE = 0.03, 0.15
"""The same under the plain model, or if that is less, a share of what the family has gained so far. Lesser curves come from skew as often as from a mechanism, and with no
model of the noise to answer them they favour the wrong direction."""

SHAPE_NOISE = 30.0
"""The nats by which Gaussian noise can seem not to be Gaussian, in the histogram that measures it."""

FINE_ROUNDING = 0.07
"""Below this share of a Gaussian's variance lost to its cuts, which is from about seven even states on, an
ordered variable is as good as a number."""

GRAIN = 0.5
"""The share of that lost variance below which an ordered variable's noise cannot be told from none."""

EFFECT_SIZES = (0.6, 1.5, 4.5)
"""In log odds: the spreads of a logistic family's slopes under its three priors, for weak, plain and nearly
certain effects."""

LOGISTIC_HANDICAP, NOISY_OR_HANDICAP = 2.0, 1.5
"""In nats, the log prior odds against these families. A table that only happens to look like one would
otherwise turn arcs towards it."""

ORDINAL_REBATE = 1.0
"""In nats a slope. The BIC charges an ordered category more than a marginal likelihood, such as a table's,
would."""

MOST_LOGISTIC_CLASSES = 4
"""An ordered category with more states is not tried as a logistic one among categories: that is slow, and
seldom beats both its table and its ordinal family."""
