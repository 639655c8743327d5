"""Counting kernels, independence tests and local scores."""
