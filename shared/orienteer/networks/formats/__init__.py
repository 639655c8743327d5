"""Graphs and models in other tools' formats, and as pictures."""
