"""The Bayesian mixture under the centered prior (section 1 of the paper)."""
