"""Puts the API and the pages into one Flask app, and serves it."""
