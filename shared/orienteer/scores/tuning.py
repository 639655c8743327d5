"""The constants of the scores and of `models`, that came from trials, on the networks and tables that
docs/benchmarks.md names."""

MARKED_SHARE = 0.15
"""Between a model's least and marked bends, a curve must gain this share of what its family has gained so
far, or as much as its parent's line would alone."""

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
