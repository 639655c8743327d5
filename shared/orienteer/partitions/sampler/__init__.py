"""The Markov chains over the partitions of a table's rows."""
