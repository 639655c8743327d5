"""Clusters a table's rows, by correcting a guess or with a mixture, and describes the clusters."""
