"""Partially directed graphs as matrices of marks, Meek's rules and equivalence classes."""
