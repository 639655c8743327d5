"""Recognises, from their values alone, the columns that were computed from others."""
