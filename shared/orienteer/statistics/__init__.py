"""Counting, regression and independence tests, and the scales and features that they work on."""
