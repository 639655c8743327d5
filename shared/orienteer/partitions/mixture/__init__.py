"""Clustering a table around a guess, and describing the clusters."""
