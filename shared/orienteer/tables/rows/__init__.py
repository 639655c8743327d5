"""Rows that are not independent cases: counts of cases, several rows of one unit, and steps in time."""
