"""Corrects a guess's groups, of any shape: learns what tells them apart, and how often it is wrong."""
