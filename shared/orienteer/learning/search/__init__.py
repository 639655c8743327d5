"""The default method: a search over orders of the variables, after BOSS (Andrews and others, 2023).

`families` scores parent sets, `parents` finds a variable's best ones among those before it, `orders` moves
variables, and `climbing` runs it all. `priors` turns knowledge into weights and `experts` decides whom to
trust.
"""
