"""Measurements of accuracy and speed. Run them with `python -m benchmarks`."""
