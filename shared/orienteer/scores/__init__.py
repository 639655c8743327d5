"""How well a set of parents explains a variable: one module for each kind of family, and `dispatch` to
choose.

Every score is a gain in nats over the same variable with no parents, less the price of its parameters. So any
two kinds of family can be compared. `tuning` holds the constants that came from trials.
"""
